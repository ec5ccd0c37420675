-- Writes new predictions, and moves or ends the claims that they were made under. Returns how many it wrote.
-- ARGV: model, epoch, lane, deadline, the number of items, each item and its cursor, then for each
-- review its id, the revision that was scored, and the prediction.

local model, epoch, lane, deadline = unpack(ARGV, 1, 4)
local CLAIMS, CURSORS = STATE .. 'claims:' .. lane, STATE .. 'cursors'
local reviews_at = 6 + 2 * ARGV[5]

require_format()
for i = 6, reviews_at - 1, 2 do
  if tonumber(call('ZSCORE', CLAIMS, ARGV[i])) ~= tonumber(deadline) then return 0 end
end

local listed, items, written = {}, {}, 0
for i = reviews_at, #ARGV, 3 do
  local r = load(ARGV[i])
  -- An edit or delete since the read moves the revision. A vote does not, and its counts are used here.
  if r.status == VISIBLE and r.revision == tonumber(ARGV[i + 1]) then
    publish(r, model, ARGV[i + 2])
    save(r)
    if lane == 'redo' then call('SREM', REDO, r.id) end
    if not listed[r.item] then listed[r.item], items[#items + 1] = true, r.item end
    written = written + 1
  end
end
note_scored(items, epoch)
add_all(PAGES, items)

for i = 6, reviews_at - 1, 2 do
  local item, cursor = ARGV[i], ARGV[i + 1]
  if cursor == '' then
    call('ZREM', CLAIMS, item)
    call('HDEL', CURSORS, item)
  else
    call('ZADD', CLAIMS, 0, item)
    call('HSET', CURSORS, item, cursor)
  end
end
return written
