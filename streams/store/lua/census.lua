-- Keeps the items' statistics and orders of arrival in step with the reviews that a call shows or hides.

local counted_items, growth_of = {}, {}

-- `sign` is 1 for a review that enters the item, and -1 for one that leaves it.
local function count_in(id, item, rating, created, sign)
  local growth = growth_of[item]
  if not growth then
    growth = {size = 0, rated = 0, rating_sum = 0, first = math.huge}
    growth_of[item], counted_items[#counted_items + 1] = growth, item
  end
  growth.size = growth.size + sign
  if rating ~= NO_RATING then growth.rated, growth.rating_sum = growth.rated + sign, growth.rating_sum + sign * rating end
  local arrival = pack_struct('>dc0', created, id)
  if sign > 0 then
    call('ZADD', ARRIVALS .. item, '0', arrival)
    if created < growth.first then growth.first = created end
  else
    call('ZREM', ARRIVALS .. item, arrival)
    growth.lost_one = true
  end
end

local function drop_item(item)
  call('DEL', STATS .. item)
  call('ZREM', SWEEP, item)
  call('ZREM', URGENT, item)
end

-- `epoch` is that of the model that scored the reviews.
local function save_census(epoch)
  if #counted_items == 0 then return end
  local stored, keys = get_all(STATS, counted_items)
  local outdated, entries, to_sweep, reviews = tonumber(epoch) < site_number('epoch'), {}, {}, 0
  for i, item in ipairs(counted_items) do
    local growth, size, rated, rating_sum, first, swept_size, swept_mean = growth_of[item], stats_of(stored[i])
    reviews = reviews + growth.size
    if size + growth.size == 0 then
      drop_item(item)
    else
      if growth.lost_one then
        first = unpack_struct('>d', call('ZRANGE', ARRIVALS .. item, '0', '0')[1])
      elseif growth.first < first then
        first = growth.first
      end
      local entered, n = growth.first < math.huge, #entries
      if size == 0 or outdated and entered then to_sweep[#to_sweep + 1] = item end
      entries[n + 1], entries[n + 2] = keys[i], pack_struct(ITEM_STATS,
        size + growth.size, rated + growth.rated, rating_sum + growth.rating_sum, first, swept_size, swept_mean)
    end
  end
  set_all(entries)
  note_scored(to_sweep, epoch)
  call_for(counted_items, 'SADD', ACTIVE)
  count('reviews', reviews)
end
