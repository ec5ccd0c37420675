-- Applies one batch of events and moves its partitions' offsets, all or nothing.
-- ARGV: a JSON header; the events in MessagePack, as batch.py lists them; each review event's record.

local header, events = cjson.decode(ARGV[1]), cmsgpack.unpack(ARGV[2])
local POSITIONS = STATE .. 'positions'

-- 1. Refuse a worker that lost its partitions, a repeated call, and a Redis that went back in time.
require_format()
for partition, move in pairs(header.moves) do
  if call('HGET', POSITIONS, partition) ~= move[1] then
    refuse('the stored position of ' .. partition .. ' changed: another worker took it, or Redis lost data')
  end
end

-- 2. Merge in memory. A review of which nothing else is known has nothing to merge with: it is a newcomer,
-- and the record that came is the one to store.
local function merge_all(kind, merge)
  local fields, width = events[kind], EVENT_WIDTHS[kind]
  for i = 1, #fields, width do merge(unpack(fields, i, i + width - 1)) end
end

local ids, newcomers = events.ids, {}
local stored, record_keys = get_all(RECORD, ids)
for i, id in ipairs(ids) do
  if events.standalone[i] and not stored[i] then
    newcomers[#newcomers + 1] = i
  else
    merge_review(id, stored[i], ARGV[i + 2], events.text_scores[i], events.topics[i])
  end
end
merge_all('deletes', merge_delete)
merge_all('totals', merge_totals)
for _, r in ipairs(touched) do
  if r.horizon_rose and r.ballots > 0 then recount(r) end
end
merge_all('votes', merge_vote)

-- 3. Write the public keys. They come first because only they can fail, if a stranger put another type
-- there. The records are then still as they were, and the same batch can be applied again.
local items, ratings, times = {}, {}, {}
for n, i in ipairs(newcomers) do
  local _, critical, up_only, predicted, helpful, total, _, _, _, _, _, totals_stamp, _, _, item, _, rating, _, created =
    unpack_struct(UP_TO_ABOUT, ARGV[i + 2])
  publish(ids[i], item, helpful, total, predicted, critical, header.model, events.text_scores[i], events.topics[i])
  items[n], ratings[n], times[n] = item, rating, created
  log_change(total > 0 and up_only == 0 and 'voted' or 'unvoted', ids[i])
  if totals_stamp ~= NEVER then won.totals = won.totals + 1 end
end
won.reviews = won.reviews + #newcomers

local function edited(r)
  local was, c = r.was, r.content
  if not was then return r.status == VISIBLE end
  return r.status ~= VISIBLE or r.item ~= was.item
    or c.text ~= was.text or c.about ~= was.about or c.rating ~= was.rating or c.created ~= was.created
end

for _, r in ipairs(touched) do
  local was = r.was
  if r.content then r.edited = edited(r) end
  if was and (r.status ~= VISIBLE or r.item ~= was.item) then unrank(r.id, was.item) end
  if r.status ~= VISIBLE then
    if was then call('DEL', HASH .. r.id) end
  elseif r.edited then
    if was then call('HSET', HASH .. r.id, 'item_id', r.item) end
    -- An event that left its text out was scored without it, so the stored prediction is the better one.
    local keep = not r.prediction or was and r.content.text_stamp ~= r.content.stamp
    if keep then publish_votes(r) else publish_prediction(r, header.model, unpack(r.prediction)) end
  elseif voted[r.id] or r.horizon_rose then
    publish_votes(r)
  end
end

-- 4. Write the records, the ballots and the items' statistics.
local clock, waiting = now(), 0
local records, active, redo = {}, {}, {}
for n, i in ipairs(newcomers) do
  records[2 * n - 1], records[2 * n] = record_keys[i], ARGV[i + 2]
  count_in(ids[i], items[n], ratings[n], times[n], 1)
end
set_all(records)

for _, r in ipairs(touched) do
  local id, c, was, shown = r.id, r.content, r.was, r.status == VISIBLE
  local recounted = voted[id] or r.horizon_rose
  if r.edited then
    r.revision = r.revision + 1
    if not shown then r.predicted, r.critical = 0, 0 end
    if was then count_in(id, was.item, was.rating, was.created, -1) end
    if shown then count_in(id, r.item, c.rating, c.created, 1) end
    -- Ingest scored the event as it stood, and as its item's newest review.
    if shown and (r.revision > 1 or c.text_stamp ~= c.stamp) then redo[#redo + 1] = id end
    log_change(shown and not (was and was.text == c.text) and 'texts' or 'other', id)
  elseif shown and recounted then
    log_change('other', id)
    active[#active + 1] = r.item
  end
  if r.wipe then
    drop_ballots(id)
  elseif r.purge and r.ballots > 0 then
    call('SADD', STATE .. 'purge', id)
  end
  local waits, waited_before = waiting_for(r), waited[id] or 0
  if waits > 0 and (voted[id] or waited_before == 0) then
    call('ZADD', WAITING, clock, id)
  elseif waits == 0 and waited_before > 0 then
    call('ZREM', WAITING, id)
  end
  waiting = waiting + waits - waited_before
  if c or recounted then save(r) end
end

for i = 1, #ballots_cast, 4 do
  local id, voter, ballot, old = unpack(ballots_cast, i, i + 3)
  if old then remove_ballot(id, voter, old) end
  store_ballot(id, voter, ballot)
end
save_census(header.epoch)

-- 5. Tell the refresh and the trainer.
call_for(active, 'SADD', ACTIVE)
call_for(redo, 'SADD', REDO)
save_changes(clock)
count('waiting', waiting)
count('dead_letters', header.dead_letters)

-- 6. Move the offsets.
for partition, move in pairs(header.moves) do
  if move[2] ~= move[1] then call('HSET', POSITIONS, partition, move[2]) end
end
return {site_number('waiting'), {won.reviews, won.deletes, won.totals, won.votes}}
