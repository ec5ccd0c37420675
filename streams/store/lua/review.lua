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

-- The tally and the item: all that a vote or a new prediction needs. One more field would double the
-- table's size, so what is true of most reviews in a batch is noted beside it.
local function head_of(id, record)
  local status, critical, up_only, predicted, helpful, total, up, down, muted_up, muted_down, ballots,
    totals_stamp, revision, deleted, item = unpack_struct(HEAD, record)
  return {
    id = id, status = status, critical = critical, up_only = up_only, predicted = predicted,
    helpful = helpful, total = total, totals_stamp = totals_stamp,
    up = up, down = down, muted_up = muted_up, muted_down = muted_down, ballots = ballots,
    revision = revision, deleted = deleted, item = item,
  }
end

local function content_of(record)
  local dated, rating, earliest, created, stamp, text_stamp, about, text_at =
    select(16, unpack_struct(UP_TO_TEXT, record))
  return {
    dated = dated, rating = rating, earliest = earliest, created = created,
    stamp = stamp, text_stamp = text_stamp, about = about, text = string.sub(record, text_at),
  }
end

-- With no `content`, unless the record is yet to be made.
local function load(id)
  local stored = call('GETRANGE', RECORD .. id, '0', USUAL_END)
  if stored == '' then
    local r = head_of(id, BLANK)
    r.content = content_of(BLANK)
    return r
  end
  local item_bytes = unpack_struct('<H', stored, ITEM_AT - 1)
  if item_bytes > USUAL_ITEM_BYTES then stored = call('GETRANGE', RECORD .. id, '0', ITEM_AT + item_bytes - 1) end
  return head_of(id, stored)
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
