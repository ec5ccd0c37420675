-- The merge rule. It reads Redis but changes only reviews in memory; merge.lua writes them.
-- Each step keeps a maximum or a minimum, so neither order nor repeats can change the result.

local reviews, touched = {}, {}
local voted, waited = {}, {} -- by id: whether it got a vote or totals; how many waited for it before
local ballots_cast = {} -- flat: the review, the voter, the ballot, and the one that it replaces or false
local won = {reviews = 0, deletes = 0, totals = 0, votes = 0} -- how many events were the newest of their kind

-- `stored` saves a read, if the caller has the review's record already.
local function review(id, stored)
  local r = reviews[id]
  if not r then
    r = stored and head_of(id, stored) or load(id)
    if r.status == ABSENT then waited[id] = waiting_for(r) end
    reviews[id], touched[#touched + 1] = r, r
  end
  return r
end

-- As `review`, for an event that may change more than the tally. Also returns the review's content.
local function review_to_edit(id, stored)
  local r = review(id, stored)
  if not r.content then
    local c = content_of(stored or call('GET', RECORD .. id))
    r.content = c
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

local function merge_totals(id, stamp, helpful, total, up_only)
  local r = review(id)
  if time_of(stamp) <= r.deleted or not newer(stamp, r.totals_stamp) then return end
  r.totals_stamp, r.helpful, r.total, r.up_only = stamp, helpful, total, up_only
  voted[id], r.horizon_rose, won.totals = true, true, won.totals + 1
end

-- The event is a record of its own. What it leaves out, its text or its totals, has the stamp NEVER.
local function merge_review(id, stored, record, text_score, topics)
  local event, said, r, c = head_of(id, record), content_of(record), review_to_edit(id, stored)
  c.earliest = math.min(c.earliest, said.earliest)
  if time_of(said.stamp) > r.deleted then
    local newest, newest_text = newer(said.stamp, c.stamp), said.text_stamp ~= NEVER and newer(said.stamp, c.text_stamp)
    if newest then
      r.status, r.item, r.prediction = event.status, event.item, {event.predicted, text_score, event.critical, topics}
      c.stamp, c.rating, c.about, c.dated, c.created = said.stamp, said.rating, said.about, said.dated, said.created
    end
    if newest_text then c.text_stamp, c.text = said.stamp, said.text end
    if newest or newest_text then won.reviews = won.reviews + 1 end
  end
  if c.dated == 0 then c.created = c.earliest end
  merge_totals(id, event.totals_stamp, event.helpful, event.total, event.up_only)
end

local function merge_delete(id, stamp)
  local time, r, c = time_of(stamp), review_to_edit(id)
  if time <= r.deleted then return end
  r.deleted, r.horizon_rose, r.purge, won.deletes = time, true, true, won.deletes + 1
  if time >= time_of(c.stamp) then
    r.status, r.item = ABSENT, ''
    c.stamp, c.rating, c.about, c.dated, c.created = NEVER, NO_RATING, '', 0, c.earliest
  end
  if time >= time_of(c.text_stamp) then c.text_stamp, c.text = NEVER, '' end
  if time >= time_of(r.totals_stamp) then clear_totals(r) end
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

local function merge_vote(id, voter, ballot)
  local r, mark, time = review(id), unpack_struct('>c1d', ballot)
  local horizon = horizon_of(r)
  if time <= horizon then return end
  local old = newest_ballot[voter] or r.ballots > 0 and not r.wipe and stored_ballot(id, voter)
  if old then
    local old_mark, old_stamp = unpack_struct('c1c16', old)
    if not newer(string.sub(ballot, 2), old_stamp) then return end
    local tally = time_of(old_stamp) > horizon and TALLY_OF[old_mark]
    if tally then r[tally] = r[tally] - 1 end
  else
    r.ballots = r.ballots + 1
  end
  local tally, n = TALLY_OF[mark], #ballots_cast
  if tally then r[tally] = r[tally] + 1 end
  ballots_cast[n + 1] = id
  ballots_cast[n + 2] = voter
  ballots_cast[n + 3] = ballot
  ballots_cast[n + 4] = old or false
  newest_ballot[voter], voted[id], won.votes = ballot, true, won.votes + 1
end
