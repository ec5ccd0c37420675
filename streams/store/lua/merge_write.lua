-- Writes what an event changed. The public keys come first, because only they can fail: the review's record
-- is then still as it was, and the event can be applied again.

local clock, waiting, active, redo = now(), 0, {}, {}
local recounted = {} -- by id, so that a flood of votes on one review does not fill the trainer's log
local unpublished = false -- the key of a newcomer's record, until its public keys are written too

-- The first that is known of a review has nothing to merge with, so the record that came is the one to store.
-- Returns false if the review is known, is hidden, or came without its text.
local function write_newcomer(id, record, model, text_score, topics)
  local status, critical, up_only, predicted, helpful, total, _, _, _, _, _, totals_stamp, _, _, item,
    _, rating, _, created, _, text_stamp = unpack_struct(UP_TO_ABOUT, record)
  local key = RECORD .. id
  if status ~= VISIBLE or text_stamp == NEVER or call('SETNX', key, record) == 0 then return false end
  unpublished = key
  publish(id, item, helpful, total, predicted, critical, model, text_score, topics)
  unpublished = false
  count_in(id, item, rating, created, 1)
  log_change(total > 0 and up_only == 0 and 'voted' or 'unvoted', id)
  won.reviews = won.reviews + 1
  if totals_stamp ~= NEVER then won.totals = won.totals + 1 end
  return true
end

local function is_edited(r)
  local was, c = r.was, r.content
  if not was then return r.status == VISIBLE end
  return r.status ~= VISIBLE or r.item ~= was.item
    or c.text ~= was.text or c.about ~= was.about or c.rating ~= was.rating or c.created ~= was.created
end

local function write_edit(r)
  local id, c, was, shown = r.id, r.content, r.was, r.status == VISIBLE
  if was and (not shown or r.item ~= was.item) then unrank(id, was.item) end
  if shown then
    if was then call('HSET', HASH .. id, 'item_id', r.item) end
    -- An event that left its text out was scored without it, so the stored prediction is the better one.
    local keep = not r.prediction or was and c.text_stamp ~= c.stamp
    if keep then publish_votes(r) else publish_prediction(r, unpack(r.prediction)) end
  else
    call('DEL', HASH .. id)
    r.predicted, r.critical = 0, 0
  end
  r.revision = r.revision + 1
  if was then count_in(id, was.item, was.rating, was.created, -1) end
  if shown then count_in(id, r.item, c.rating, c.created, 1) end
  -- Ingest scored the event as it stood, and as its item's newest review.
  if shown and (r.revision > 1 or c.text_stamp ~= c.stamp) then redo[#redo + 1] = id end
  log_change(shown and not (was and was.text == c.text) and 'texts' or 'other', id)
end

local function write_ballots(r)
  if r.wipe then
    drop_ballots(r.id)
  elseif r.purge and r.ballots > 0 then
    call('SADD', STATE .. 'purge', r.id)
  end
  if r.replaced then remove_ballot(r.id, r.voter, r.replaced) end
  if r.ballot then store_ballot(r.id, r.voter, r.ballot) end
  local waits = waiting_for(r)
  if waits > 0 and (r.voted or r.waited == 0) then
    call('ZADD', WAITING, clock, r.id)
  elseif waits == 0 and r.waited > 0 then
    call('ZREM', WAITING, r.id)
  end
  waiting = waiting + waits - r.waited
end

local function write(r)
  if r.content and is_edited(r) then
    write_edit(r)
  elseif r.status == VISIBLE and (r.voted or r.purge) then
    publish_votes(r)
    if not recounted[r.id] then
      recounted[r.id], active[#active + 1] = true, r.item
      log_change('other', r.id)
    end
  end
  write_ballots(r)
  save(r)
end

local function finish_writing()
  if unpublished then call('DEL', unpublished) end
  call_for(active, 'SADD', ACTIVE)
  call_for(redo, 'SADD', REDO)
  save_changes(clock)
  count('waiting', waiting)
end
