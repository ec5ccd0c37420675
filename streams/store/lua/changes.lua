-- The trainer's log. changes.py reads it.

-- By review id. New reviews, with votes (not up-votes only) and without; other new texts; any other change.
local changes = {voted = {}, unvoted = {}, texts = {}, other = {}}

local function log_change(kind, id)
  local ids = changes[kind]
  ids[#ids + 1] = id
end

-- An entry's id is the number of changes so far, which lets the log be bounded by changes. It also says how
-- many new reviews have come so far, so that a trainer that is far behind can tell how many follow it.
local function save_changes(clock)
  local new, concat = #changes.voted + #changes.unvoted, table.concat
  local size = new + #changes.texts + #changes.other
  if size == 0 then return end
  local so_far = call('HINCRBY', SITE, 'changes', size)
  call('XADD', STATE .. 'changes', 'MINID', format('%d', math.max(0, so_far - MAX_CHANGES)), format('%d', so_far),
    'voted', concat(changes.voted, '\255'), 'unvoted', concat(changes.unvoted, '\255'),
    'texts', concat(changes.texts, '\255'), 'other', concat(changes.other, '\255'),
    'new', call('HINCRBY', SITE, 'new', new), 'new_voted', call('HINCRBY', SITE, 'new_voted', #changes.voted))
  call('HSET', STATUS, 'updated_at', format('%d', clock))
end
