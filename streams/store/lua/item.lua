-- An item's statistics, and its place in the queues of the refresh.

local STATS, ARRIVALS = STATE .. 'item:', STATE .. 'arrivals:'
local SWEEP, URGENT, ACTIVE, REDO = STATE .. 'sweep', STATE .. 'urgent', STATE .. 'active', STATE .. 'redo'
local NO_REVIEWS = pack_struct(ITEM_STATS, 0, 0, 0, math.huge, 0, 0)

-- size, rated, rating_sum, first, swept_size, swept_mean
local function stats_of(stored)
  return unpack_struct(ITEM_STATS, stored or NO_REVIEWS)
end

local function mean_of(rated, rating_sum)
  return rated > 0 and rating_sum / rated or 0
end

local function moved_since_sweep(item)
  local size, rated, rating_sum, _, swept_size, swept_mean = stats_of(call('GET', STATS .. item))
  return math.abs(size - swept_size) > 0.1 * swept_size
    or math.abs(mean_of(rated, rating_sum) - swept_mean) > 0.02 * math.abs(swept_mean)
end

local function note_swept(items)
  local stored, keys = get_all(STATS, items)
  local entries = {}
  for i = 1, #items do
    local size, rated, rating_sum, first, swept_size, swept_mean = stats_of(stored[i])
    local mean, n = mean_of(rated, rating_sum), #entries
    if swept_size ~= size or swept_mean ~= mean then
      entries[n + 1], entries[n + 2] = keys[i], pack_struct(ITEM_STATS, size, rated, rating_sum, first, size, mean)
    end
  end
  set_all(entries)
end

-- The sweep holds each item by the oldest model epoch that any of its scores may come from.
local function note_scored(items, epoch)
  if #items > 0 then call('ZADD', SWEEP, 'LT', unpack(with_score(epoch, items))) end
end
