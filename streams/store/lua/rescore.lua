-- Writes new predictions, and moves or ends the claims that they were made under. Returns how many it wrote.
-- ARGV: model, epoch, lane, deadline, and in MessagePack the claimed items, their cursors, and columns of
-- the reviews' ids, the revisions that were scored, and the predictions.

local model, epoch, lane, deadline = unpack(ARGV, 1, 4)
local items, cursors, ids, revisions, predicted, text_scores, critical, topics = unpack(cmsgpack.unpack(ARGV[5]))
local CLAIMS, CURSORS = STATE .. 'claims:' .. lane, STATE .. 'cursors'

require_format()
for _, claimed_until in ipairs(call_for(items, 'ZMSCORE', CLAIMS) or {}) do
  if tonumber(claimed_until) ~= tonumber(deadline) then return 0 end
end

local listed, scored, written = {}, {}, 0
local function note(item)
  if not listed[item] then listed[item], scored[#scored + 1] = true, item end
end

for i, id in ipairs(ids) do
  local r = load(id)
  -- An edit or delete since the read moves the revision. A vote does not, and its counts are used here.
  if r.status == VISIBLE and r.revision == revisions[i] then
    publish_prediction(r, model, predicted[i], text_scores[i], critical[i], topics[i])
    save(r)
    if lane == 'redo' then call('SREM', REDO, r.id) end
    note(r.item)
    written = written + 1
  end
end
if tonumber(epoch) < site_number('epoch') then note_scored(scored, epoch) end

local finished = {}
for i, item in ipairs(items) do
  note(item)
  if cursors[i] == '' then
    finished[#finished + 1] = item
  else
    call('ZADD', CLAIMS, '0', item)
    call('HSET', CURSORS, item, cursors[i])
  end
end
call_for(finished, 'ZREM', CLAIMS)
call_for(finished, 'HDEL', CURSORS)
for _, item in ipairs(scored) do rebuild_page(item) end
return written
