-- Single votes. A ballot is a mark and a stamp. Each review keeps its voters' newest ballots twice: in a
-- hash by voter, and in a sorted set by mark and time, so that "how many since then?" never needs a scan.

local BALLOTS, BALLOT_INDEX, WAITING = STATE .. 'ballots:', STATE .. 'ballot-index:', STATE .. 'waiting'
local MARKS = {'u', 'd', 'U', 'D', 'r'}
local TALLY_OF = {u = 'up', d = 'down', U = 'muted_up', D = 'muted_down'} -- "r" is a retraction

local function time_of(stamp)
  return (unpack_struct('>d', stamp))
end

-- Votes up to this time never count: a delete removed them, or totals stand for them. It only rises.
local function horizon_of(r)
  return math.max(r.deleted, (unpack_struct('>d', r.totals_stamp)))
end

-- In the index, this sorts after a mark's ballots up to a time and before the later ones.
local function boundary(mark, time)
  return '(' .. mark .. struct.pack('>d', time) .. string.rep('\255', 17)
end

local function drop_ballots(id)
  call('UNLINK', BALLOTS .. id, BALLOT_INDEX .. id)
end

local function clear_totals(r)
  r.helpful, r.total, r.up_only, r.totals_stamp = 0, 0, 0, NEVER
end

-- How many votes and totals wait for this review to come.
local function waiting_for(r)
  if r.status ~= ABSENT then return 0 end
  return r.ballots + (r.totals_stamp == NEVER and 0 or 1)
end
