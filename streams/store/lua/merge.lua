-- Applies one batch of events and moves its partitions' offsets, all or nothing.
-- ARGV: a JSON header, then the fields of the review events, deletes, totals and votes that it counts.

local header = cjson.decode(ARGV[1])
local POSITIONS, CHANGES = STATE .. 'positions', STATE .. 'changes'

-- 1. Refuse a worker that lost its partitions, a repeated call, and a Redis that went back in time.
require_format()
for partition, move in pairs(header.moves) do
  if call('HGET', POSITIONS, partition) ~= move[1] then
    refuse('the stored position of ' .. partition .. ' changed: another worker took it, or Redis lost data')
  end
end

-- 2. Merge in memory.
local at = 2
local function merge_all(events, width, merge)
  local won = 0
  for _ = 1, events do
    if merge(unpack(ARGV, at, at + width - 1)) then won = won + 1 end
    at = at + width
  end
  return won
end

local won = {
  merge_all(header.reviews, 6, merge_review),
  merge_all(header.deletes, 2, merge_delete),
  merge_all(header.totals, 2, merge_totals),
}
for _, r in ipairs(touched) do
  if r.horizon_rose and r.ballots > 0 then recount(r) end
end
won[4] = merge_all(header.votes, 2, merge_vote)

-- 3. Write the public keys. They come first because only they can fail, if a stranger put another type
-- there. The records are then still as they were, and the same batch can be applied again.
local function edited(r)
  local was = r.was
  if not was then return r.text and r.status == VISIBLE end
  return r.status ~= VISIBLE or r.text ~= was.text or r.about ~= was.about
    or r.item ~= was.item or r.rating ~= was.rating or r.created ~= was.created
end

for _, r in ipairs(touched) do
  local was = r.was
  r.edited = edited(r)
  if was and (r.status ~= VISIBLE or r.item ~= was.item) then unrank(r.id, was.item) end
  if r.status ~= VISIBLE then
    if was then call('DEL', HASH .. r.id) end
  elseif r.edited then
    -- An event that left its text out was scored without it, so the stored prediction is the better one.
    local keep = was and r.text_stamp ~= r.stamp
    if was then call('HSET', HASH .. r.id, 'item_id', r.item) end
    publish(r, header.model, not keep and r.prediction or nil)
  elseif r.voted or r.horizon_rose then
    publish(r)
  end
end

-- 4. Write the records, the ballots and the items' statistics.
local clock = now()
local stats, listed, active, redo, new_texts, changed = {}, {}, {}, {}, {}, {}
local waiting, visible = 0, 0

local function note_active(item)
  if not listed[item] then listed[item], active[#active + 1] = true, item end
end

local function count_in(id, r, sign)
  local s = stats[r.item] or load_item(r.item)
  local arrival = struct.pack('>d', r.created) .. id
  stats[r.item], s.size, visible = s, s.size + sign, visible + sign
  if r.rating ~= NO_RATING then s.rated, s.rating_sum = s.rated + sign, s.rating_sum + sign * r.rating end
  if sign > 0 then
    call('ZADD', ARRIVALS .. r.item, '0', arrival)
    s.first = math.min(s.first, r.created)
  else
    call('ZREM', ARRIVALS .. r.item, arrival)
    local oldest = call('ZRANGE', ARRIVALS .. r.item, '0', '0')[1]
    s.first = oldest and time_of(oldest) or math.huge
  end
  note_active(r.item)
end

for _, r in ipairs(touched) do
  local id, was, shown = r.id, r.was, r.status == VISIBLE
  if r.edited then
    r.revision = r.revision + 1
    if was then count_in(id, was, -1) end
    if shown then count_in(id, r, 1) end
    -- Ingest scored the event as it stood, and as its item's newest review.
    if shown and (r.revision > 1 or r.text_stamp ~= r.stamp) then redo[#redo + 1] = id end
  end
  if r.edited and shown and not (was and was.text == r.text) then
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
  local index = BALLOT_INDEX .. id
  if old then call('ZREM', index, old .. voter) end
  call('ZADD', index, '0', ballot .. voter)
  call('HSET', BALLOTS .. id, voter, ballot)
end

-- 5. Tell the refresh and the trainer.
local scored, urgent, queued_at = {}, {}, format('%.3f', clock)
for item, s in pairs(stats) do
  if s.size == 0 then
    call('DEL', STATS .. item)
    call('ZREM', SWEEP, item)
    call('ZREM', URGENT, item)
  else
    save_item(item, s)
    scored[#scored + 1] = item
    if moved_since_sweep(s) then urgent[#urgent + 1], urgent[#urgent + 2] = queued_at, item end
  end
end
note_scored(scored, header.epoch)
if #urgent > 0 then call('ZADD', URGENT, 'NX', unpack(urgent)) end
add_all(PAGES, active)
add_all(REDO, redo)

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
