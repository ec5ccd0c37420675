-- The merge rule. It reads Redis but changes only reviews in memory; merge.lua writes them.
-- Each step keeps a maximum or a minimum, so neither order nor repeats can change the result.

local reviews, touched, ballots_cast = {}, {}, {}

local function review(id)
  local r = reviews[id]
  if not r then
    r = load(id)
    r.waited = waiting_for(r)
    reviews[id], touched[#touched + 1] = r, r
  end
  return r
end

-- As `review`, for an event that may change more than the tally. Also returns the review's content.
local function review_to_edit(id)
  local r = review(id)
  if not r.content then
    local c = load_content(r)
    r.content, r.dirty = c, true
    if r.status == VISIBLE then
      r.was = {item = r.item, rating = c.rating, created = c.created, about = c.about, text = c.text}
    end
  end
  return r, r.content
end

-- Lua's own < on strings follows the server's locale.
local function sorts_after(a, b)
  for i = 1, math.min(#a, #b) do
    if a:byte(i) ~= b:byte(i) then return a:byte(i) > b:byte(i) end
  end
  return #a > #b
end

-- By time, then topic and partition, then offset.
local function newer(stamp, than)
  if than == NEVER then return true end
  local time, source, offset = unpack_struct(STAMP, stamp)
  local other_time, other_source, other_offset = unpack_struct(STAMP, than)
  if time ~= other_time then return time > other_time end
  if source == other_source then return offset > other_offset end
  local names = call('HMGET', STATE .. 'sources', source, other_source)
  return sorts_after(names[1], names[2])
end

-- `created` is false if the event gives none, and `text` if it leaves the stored one as it is.
local function merge_review(id, stamp, status, item, rating, created, about, text, predicted, text_score, critical, topics)
  local time, r, c = time_of(stamp), review_to_edit(id)
  c.earliest = math.min(c.earliest, time, created or time)
  local won = false
  if time > r.deleted then
    if newer(stamp, c.stamp) then
      r.status, r.item, r.prediction, won = status, item, {predicted, text_score, critical, topics}, true
      c.stamp, c.rating, c.about, c.dated, c.created = stamp, rating, about, created and 1 or 0, created
    end
    if text and newer(stamp, c.text_stamp) then c.text_stamp, c.text, won = stamp, text, true end
  end
  if c.dated == 0 then c.created = c.earliest end
  return won
end

local function merge_delete(id, stamp)
  local time, r, c = time_of(stamp), review_to_edit(id)
  if time <= r.deleted then return false end
  r.deleted, r.horizon_rose, r.purge = time, true, true
  if time >= time_of(c.stamp) then
    r.status, r.item = ABSENT, ''
    c.stamp, c.rating, c.about, c.dated, c.created = NEVER, NO_RATING, '', 0, c.earliest
  end
  if time >= time_of(c.text_stamp) then c.text_stamp, c.text = NEVER, '' end
  if time >= time_of(r.totals_stamp) then clear_totals(r) end
  return true
end

local function merge_totals(id, stamp, helpful, total, up_only)
  local r = review(id)
  if time_of(stamp) <= r.deleted or not newer(stamp, r.totals_stamp) then return false end
  r.totals_stamp, r.helpful, r.total, r.up_only = stamp, helpful, total, up_only
  r.dirty, r.voted, r.horizon_rose = true, true, true
  return true
end

-- After deletes and totals, and before votes: counts the stored ballots that are still past the horizon.
local function recount(r)
  local horizon, live = horizon_of(r), 0
  for _, mark in ipairs(MARKS) do
    local past = call('ZLEXCOUNT', BALLOTS .. r.id, boundary(mark, horizon), '(' .. mark .. '\255')
    if TALLY_OF[mark] then r[TALLY_OF[mark]] = past end
    live = live + past
  end
  if live == 0 then r.ballots, r.wipe = 0, true end
end

-- A voter's digest takes in the review's id, so it alone names a ballot within the batch.
local newest_ballot = {}

local function merge_vote(id, stamp, mark, voter)
  local r = review(id)
  local horizon = horizon_of(r)
  if time_of(stamp) <= horizon then return false end
  local old = newest_ballot[voter] or r.ballots > 0 and not r.wipe and stored_ballot(id, voter)
  if old then
    local old_mark, old_stamp = unpack_struct('c1c16', old)
    if not newer(stamp, old_stamp) then return false end
    local tally = time_of(old_stamp) > horizon and TALLY_OF[old_mark]
    if tally then r[tally] = r[tally] - 1 end
  else
    r.ballots = r.ballots + 1
  end
  local tally, ballot = TALLY_OF[mark], mark .. stamp
  if tally then r[tally] = r[tally] + 1 end
  newest_ballot[voter], ballots_cast[#ballots_cast + 1] = ballot, {id, voter, ballot, old}
  r.dirty, r.voted = true, true
  return true
end
