-- Single votes. A ballot is a mark and a stamp. A review keeps each voter's newest one twice in one sorted
-- set: after "v" and the voter, to find it, and before the voter, to count "how many since?" with no scan.

local BALLOTS, WAITING = STATE .. 'ballots:', STATE .. 'waiting'
local MARKS = {'u', 'd', 'U', 'D', 'r'}
local TALLY_OF = {u = 'up', d = 'down', U = 'muted_up', D = 'muted_down'} -- "r" is a retraction

local function time_of(stamp)
  return (unpack_struct('>d', stamp))
end

-- Votes up to this time never count: a delete removed them, or totals stand for them. It only rises.
local function horizon_of(r)
  local as_of = r.totals_stamp == NEVER and -1 or time_of(r.totals_stamp)
  return as_of > r.deleted and as_of or r.deleted
end

-- This sorts after a mark's ballots up to a time, and before the later ones.
local function boundary(mark, time)
  return '(' .. mark .. struct.pack('>d', time) .. string.rep('\255', 17)
end

local function stored_ballot(id, voter)
  local entry = call('ZRANGEBYLEX', BALLOTS .. id, '[v' .. voter, '(v' .. voter .. '\255')[1]
  return entry and string.sub(entry, 2 + #voter)
end

local function store_ballot(id, voter, ballot)
  call('ZADD', BALLOTS .. id, '0', ballot .. voter, '0', 'v' .. voter .. ballot)
end

local function remove_ballot(id, voter, ballot)
  call('ZREM', BALLOTS .. id, ballot .. voter, 'v' .. voter .. ballot)
end

local function drop_ballots(id)
  call('UNLINK', BALLOTS .. id)
end

local function clear_totals(r)
  r.helpful, r.total, r.up_only, r.totals_stamp = 0, 0, 0, NEVER
end

-- How many votes and totals wait for this review to come.
local function waiting_for(r)
  if r.status ~= ABSENT then return 0 end
  return r.ballots + (r.totals_stamp == NEVER and 0 or 1)
end
