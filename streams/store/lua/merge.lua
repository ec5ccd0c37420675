-- Applies one batch of events and moves its partitions' offsets, all or nothing.
-- ARGV: a JSON header, and in MessagePack a flat list for each kind of event: merge_rule.lua's arguments.

local header, events = cjson.decode(ARGV[1]), cmsgpack.unpack(ARGV[2])
local POSITIONS, CHANGES = STATE .. 'positions', STATE .. 'changes'

-- 1. Refuse a worker that lost its partitions, a repeated call, and a Redis that went back in time.
require_format()
for partition, move in pairs(header.moves) do
  if call('HGET', POSITIONS, partition) ~= move[1] then
    refuse('the stored position of ' .. partition .. ' changed: another worker took it, or Redis lost data')
  end
end

-- 2. Merge in memory.
local function merge_all(kind, merge)
  local fields, width, won = events[kind], EVENT_WIDTHS[kind], 0
  for i = 1, #fields, width do
    if merge(unpack(fields, i, i + width - 1)) then won = won + 1 end
  end
  return won
end

local won = {
  merge_all('reviews', merge_review),
  merge_all('deletes', merge_delete),
  merge_all('totals', merge_totals),
}
for _, r in ipairs(touched) do
  if r.horizon_rose and r.ballots > 0 then recount(r) end
end
won[4] = merge_all('votes', merge_vote)

-- 3. Write the public keys. They come first because only they can fail, if a stranger put another type
-- there. The records are then still as they were, and the same batch can be applied again.
local function edited(r)
  local was, c = r.was, r.content
  if not was then return c and r.status == VISIBLE end
  return r.status ~= VISIBLE or r.item ~= was.item
    or c.text ~= was.text or c.about ~= was.about or c.rating ~= was.rating or c.created ~= was.created
end

for _, r in ipairs(touched) do
  local was = r.was
  r.edited = edited(r)
  if was and (r.status ~= VISIBLE or r.item ~= was.item) then unrank(r.id, was.item) end
  if r.status ~= VISIBLE then
    if was then call('DEL', HASH .. r.id) end
  elseif r.edited then
    -- An event that left its text out was scored without it, so the stored prediction is the better one.
    local keep = was and r.content.text_stamp ~= r.content.stamp
    if was then call('HSET', HASH .. r.id, 'item_id', r.item) end
    publish(r, header.model, not keep and r.prediction or nil)
  elseif r.voted or r.horizon_rose then
    publish(r)
  end
end

-- 4. Write the records, the ballots and the items' statistics.
local clock, outdated = now(), #events.reviews > 0 and tonumber(header.epoch) < site_number('epoch')
local stats, listed, active, to_sweep, redo, new_texts, changed = {}, {}, {}, {}, {}, {}, {}
local waiting, visible = 0, 0

local function note_active(item)
  if not listed[item] then listed[item], active[#active + 1] = true, item end
end

local function count_in(id, item, content, sign)
  local s = stats[item] or load_item(item)
  local arrival = pack_struct('>d', content.created) .. id
  stats[item], s.size, visible = s, s.size + sign, visible + sign
  if content.rating ~= NO_RATING then
    s.rated, s.rating_sum = s.rated + sign, s.rating_sum + sign * content.rating
  end
  if sign > 0 then
    call('ZADD', ARRIVALS .. item, '0', arrival)
    if s.size == 1 or outdated then to_sweep[#to_sweep + 1] = item end
    if content.created < s.first then s.first = content.created end
  else
    call('ZREM', ARRIVALS .. item, arrival)
    local oldest = call('ZRANGE', ARRIVALS .. item, '0', '0')[1]
    s.first = oldest and time_of(oldest) or math.huge
  end
  note_active(item)
end

for _, r in ipairs(touched) do
  local id, c, was, shown = r.id, r.content, r.was, r.status == VISIBLE
  if r.edited then
    r.revision = r.revision + 1
    if not shown then r.predicted, r.critical = 0, 0 end
    if was then count_in(id, was.item, was, -1) end
    if shown then count_in(id, r.item, c, 1) end
    -- Ingest scored the event as it stood, and as its item's newest review.
    if shown and (r.revision > 1 or c.text_stamp ~= c.stamp) then redo[#redo + 1] = id end
  end
  if r.edited and shown and not (was and was.text == c.text) then
    new_texts[#new_texts + 1] = id
  elseif r.edited or shown and (r.voted or r.horizon_rose) then
    changed[#changed + 1] = id
    if shown then note_active(r.item) end
  end
  if r.wipe then
    drop_ballots(id)
  elseif r.purge and r.ballots > 0 then
    call('SADD', STATE .. 'purge', id)
  end
  local waits = waiting_for(r)
  if waits > 0 and (r.voted or r.waited == 0) then
    call('ZADD', WAITING, clock, id)
  elseif waits == 0 and r.waited > 0 then
    call('ZREM', WAITING, id)
  end
  waiting = waiting + waits - r.waited
  if r.dirty then save(r) end
end

for _, cast in ipairs(ballots_cast) do
  local id, voter, ballot, old = cast[1], cast[2], cast[3], cast[4]
  if old then remove_ballot(id, voter, old) end
  store_ballot(id, voter, ballot)
end

-- 5. Tell the refresh and the trainer.
note_scored(to_sweep, header.epoch)
for item, s in pairs(stats) do
  if s.size == 0 then
    call('DEL', STATS .. item)
    call('ZREM', SWEEP, item)
    call('ZREM', URGENT, item)
  else
    save_item(item, s)
  end
end
call_for(active, 'SADD', ACTIVE)
call_for(redo, 'SADD', REDO)

if #new_texts + #changed > 0 then
  -- An entry's id is the number of changes so far, which lets the log be bounded by changes.
  local changes = call('HINCRBY', SITE, 'changes', #new_texts + #changed)
  call('XADD', CHANGES, 'MINID', format('%d', math.max(0, changes - MAX_CHANGES)), format('%d', changes),
    'texts', table.concat(new_texts, '\255'), 'other', table.concat(changed, '\255'))
  call('HSET', STATUS, 'updated_at', format('%d', clock))
end
count('reviews', visible)
count('waiting', waiting)
count('dead_letters', header.dead_letters)

-- 6. Move the offsets.
for partition, move in pairs(header.moves) do
  if move[2] ~= move[1] then call('HSET', POSITIONS, partition, move[2]) end
end
return {site_number('waiting'), won}
