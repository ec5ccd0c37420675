-- A review's stored record. layout.py describes it.

local NEVER = struct.pack('>dc8', -1, '\0\0\0\0\0\0\0\0')
local HEAD = TALLY .. 'c0'
local UP_TO_ABOUT = HEAD .. FACTS
local UP_TO_TEXT = UP_TO_ABOUT .. 'c0'
-- Lua hashes every byte that it is given, so a first read takes only as much as most items' names need.
local ITEM_AT, USUAL_ITEM_BYTES = struct.size(TALLY), 40
local USUAL_END = tostring(ITEM_AT + USUAL_ITEM_BYTES - 1)
local BLANK = struct.pack(UP_TO_ABOUT, ABSENT, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, NEVER, 0, -1, 0, '',
  0, NO_RATING, math.huge, 0, NEVER, NEVER, 0)
local RECORD = STATE .. 'review:'

-- The tally and the item: all that a vote or a new prediction needs.
local function read_head(record, r)
  r.status, r.critical, r.up_only, r.predicted, r.helpful, r.total, r.up, r.down, r.muted_up, r.muted_down,
    r.ballots, r.totals_stamp, r.revision, r.deleted, r.item = unpack_struct(HEAD, record)
  return r
end

local function content_of(record)
  local dated, rating, earliest, created, stamp, text_stamp, about, text_at =
    select(16, unpack_struct(UP_TO_TEXT, record))
  return {
    dated = dated, rating = rating, earliest = earliest, created = created,
    stamp = stamp, text_stamp = text_stamp, about = about, text = string.sub(record, text_at),
  }
end

-- Every load fills this one table anew, since a table for each review would be half of a script's garbage.
local loaded = {}

-- `stored` is the review's record, or false if it has none yet.
local function load_whole(id, stored)
  loaded.id, loaded.content = id, content_of(stored or BLANK)
  return read_head(stored or BLANK, loaded)
end

-- With no `content`, unless the record is yet to be made.
local function load(id)
  local stored = call('GETRANGE', RECORD .. id, '0', USUAL_END)
  if stored == '' then return load_whole(id, false) end
  local item_bytes = unpack_struct('<H', stored, ITEM_AT - 1)
  if item_bytes > USUAL_ITEM_BYTES then stored = call('GETRANGE', RECORD .. id, '0', ITEM_AT + item_bytes - 1) end
  loaded.id, loaded.content = id, false
  return read_head(stored, loaded)
end

local function save(r)
  local head = pack_struct(HEAD, r.status, r.critical, r.up_only, r.predicted, r.helpful, r.total, r.up, r.down,
    r.muted_up, r.muted_down, r.ballots, r.totals_stamp, r.revision, r.deleted, #r.item, r.item)
  local c = r.content
  if c then
    local facts = pack_struct(FACTS, c.dated, c.rating, c.earliest, c.created, c.stamp, c.text_stamp, #c.about)
    call('SET', RECORD .. r.id, head .. facts .. c.about .. c.text)
  else
    call('SETRANGE', RECORD .. r.id, '0', head)
  end
end

local function votes_of(r)
  local up = r.up + r.muted_up
  return r.helpful + up, r.total + up + r.down + r.muted_down
end
