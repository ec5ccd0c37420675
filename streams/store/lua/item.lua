-- An item's statistics, and its place in the queues of the refresh.

local STATS, ARRIVALS = STATE .. 'item:', STATE .. 'arrivals:'
local SWEEP, URGENT, ACTIVE, REDO = STATE .. 'sweep', STATE .. 'urgent', STATE .. 'active', STATE .. 'redo'

local function load_item(item)
  local stored = call('GET', STATS .. item)
  if not stored then
    return {size = 0, rated = 0, rating_sum = 0, first = math.huge, swept_size = 0, swept_mean = 0}
  end
  local size, rated, rating_sum, first, swept_size, swept_mean = struct.unpack(ITEM_STATS, stored)
  return {
    size = size, rated = rated, rating_sum = rating_sum, first = first,
    swept_size = swept_size, swept_mean = swept_mean,
  }
end

local function save_item(item, s)
  call('SET', STATS .. item,
    struct.pack(ITEM_STATS, s.size, s.rated, s.rating_sum, s.first, s.swept_size, s.swept_mean))
end

local function mean_of(s)
  return s.rated > 0 and s.rating_sum / s.rated or 0
end

local function moved_since_sweep(s)
  return math.abs(s.size - s.swept_size) > 0.1 * s.swept_size
    or math.abs(mean_of(s) - s.swept_mean) > 0.02 * math.abs(s.swept_mean)
end

-- The sweep holds each item by the oldest model epoch that any of its scores may come from.
local function note_scored(items, epoch)
  if #items > 0 then call('ZADD', SWEEP, 'LT', unpack(with_score(epoch, items))) end
end
