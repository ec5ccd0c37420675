-- A review's stored record, and the public keys that are derived from it. layout.py describes the record.

local NEVER = struct.pack('>dc8', -1, '\0\0\0\0\0\0\0\0')
local HEAD = TALLY .. 'c0'
local HEAD_END = tostring(struct.size(TALLY) + MAX_ID_BYTES)
local BLANK = struct.pack(HEAD, ABSENT, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, NEVER, 0, -1, 0, '')
local RECORD, HASH, ITEM = STATE .. 'review:', PUBLIC .. 'review:', PUBLIC .. 'item:'
local BURIED, CRITICAL, TOP = PUBLIC .. 'buried:', STATE .. 'critical:', PUBLIC .. 'top:'
local floor, format, pack_struct, unpack_struct = math.floor, string.format, struct.pack, struct.unpack

-- The tally and the item: all that a vote or a new prediction needs.
local function load(id)
  local key = RECORD .. id
  local stored = call('GETRANGE', key, '0', HEAD_END)
  local status, critical, up_only, predicted, helpful, total, up, down, muted_up, muted_down, ballots,
    totals_stamp, revision, deleted, item, content_at = unpack_struct(HEAD, stored == '' and BLANK or stored)
  return {
    id = id, key = key, content_at = stored ~= '' and content_at,
    status = status, critical = critical, up_only = up_only, predicted = predicted,
    helpful = helpful, total = total, totals_stamp = totals_stamp,
    up = up, down = down, muted_up = muted_up, muted_down = muted_down, ballots = ballots,
    revision = revision, deleted = deleted, item = item,
  }
end

local function load_content(r)
  local dated, rating, earliest, created, stamp, text_stamp, about, text = 0, NO_RATING, math.huge, 0, NEVER, NEVER, '', ''
  if r.content_at then
    local stored, text_at = call('GET', r.key), nil
    dated, rating, earliest, created, stamp, text_stamp, about, text_at = unpack_struct(FACTS .. 'c0', stored, r.content_at)
    text = string.sub(stored, text_at)
  end
  return {
    dated = dated, rating = rating, earliest = earliest, created = created,
    stamp = stamp, text_stamp = text_stamp, about = about, text = text,
  }
end

local function save(r)
  local head = pack_struct(HEAD, r.status, r.critical, r.up_only, r.predicted, r.helpful, r.total, r.up, r.down,
    r.muted_up, r.muted_down, r.ballots, r.totals_stamp, r.revision, r.deleted, #r.item, r.item)
  local c = r.content or not r.content_at and load_content(r)
  if c then
    local facts = pack_struct(FACTS, c.dated, c.rating, c.earliest, c.created, c.stamp, c.text_stamp, #c.about)
    call('SET', r.key, head .. facts .. c.about .. c.text)
  else
    call('SETRANGE', r.key, '0', head)
  end
end

local function votes_of(r)
  local up = r.up + r.muted_up
  return r.helpful + up, r.total + up + r.down + r.muted_down
end

-- Formatting a number costs as much as a call, and most counts are small.
local count_text = setmetatable({}, {__index = function(known, n)
  known[n] = format('%d', n)
  return known[n]
end})

-- Writes the hash and the rankings. A prediction is {predicted, text_score, critical, topics}, with the
-- first two in millionths; with none, the stored one stays.
-- streams/ranking.py holds the same formula, for files.
local function publish(r, model, prediction)
  local id, item = r.id, r.item
  if prediction then
    if prediction[3] < r.critical then call('ZREM', CRITICAL .. item, id) end
    r.predicted, r.critical = prediction[1], prediction[3]
  end
  local helpful, total = votes_of(r)
  local millionths = floor((KAPPA * (r.predicted / 1e6) + helpful) / (KAPPA + total) * 1e6 + 0.5)
  if millionths < 1 then millionths = 1 elseif millionths > 999999 then millionths = 999999 end
  local score, class = format('0.%06d', millionths), CLASSES[floor(millionths / 200000) + 1]
  local region = total < EXPLICIT_VOTES and 'buried' or 'explicit'
  if prediction then
    call('HSET', HASH .. id, 'score', score, 'class', class, 'region', region,
      'helpful_votes', count_text[helpful], 'total_votes', count_text[total],
      'predicted', format('0.%06d', r.predicted), 'text_score', format('0.%06d', prediction[2]),
      'item_id', item, 'model', model, 'topics', prediction[4])
  else
    call('HSET', HASH .. id, 'score', score, 'class', class, 'region', region,
      'helpful_votes', count_text[helpful], 'total_votes', count_text[total])
  end
  call('ZADD', ITEM .. item, score, id)
  if region == 'buried' then call('ZADD', BURIED .. item, score, id) else call('ZREM', BURIED .. item, id) end
  if r.critical == 1 then call('ZADD', CRITICAL .. item, score, id) end
end

local function unrank(id, item)
  for _, ranking in ipairs({ITEM, BURIED, CRITICAL, TOP}) do call('ZREM', ranking .. item, id) end
end
