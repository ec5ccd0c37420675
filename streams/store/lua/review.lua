-- A review's stored record, and the public keys that are derived from it. layout.py describes the record.

local ABSENT, HIDDEN, VISIBLE = 0, 1, 2
local NEVER = struct.pack('>dc8', -1, '\0\0\0\0\0\0\0\0')
local BLANK = struct.pack(TALLY .. FACTS, ABSENT, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, NEVER,
  0, 0, NO_RATING, -1, math.huge, 0, NEVER, NEVER, 0) .. '\0\0\0\0'
local HEAD = TALLY .. FACTS .. 'c0'
local HEAD_END = tostring(#BLANK + MAX_ID_BYTES)
local RECORD, HASH, ITEM = STATE .. 'review:', PUBLIC .. 'review:', PUBLIC .. 'item:'
local BURIED, CRITICAL = PUBLIC .. 'buried:', STATE .. 'critical:'
local floor, format, unpack_struct = math.floor, string.format, struct.unpack

-- All but the content, which most events never need.
local function load(id)
  local key = RECORD .. id
  local stored = call('GETRANGE', key, '0', HEAD_END)
  local new = stored == ''
  local status, critical, up_only, predicted, helpful, total, up, down, muted_up, muted_down, ballots,
    totals_stamp, dated, revision, rating, deleted, earliest, created, stamp, text_stamp, item, content_at =
    unpack_struct(HEAD, new and BLANK or stored)
  return {
    id = id, key = key, new = new, content_at = content_at,
    status = status, critical = critical, up_only = up_only, predicted = predicted,
    helpful = helpful, total = total, totals_stamp = totals_stamp,
    up = up, down = down, muted_up = muted_up, muted_down = muted_down, ballots = ballots,
    dated = dated, revision = revision, rating = rating, deleted = deleted, earliest = earliest,
    created = created, stamp = stamp, text_stamp = text_stamp, item = item,
  }
end

local function load_content(r)
  if r.new then
    r.about, r.text = '', ''
  else
    local stored = call('GET', r.key)
    local about, text_at = unpack_struct('<I4c0', stored, r.content_at)
    r.about, r.text = about, string.sub(stored, text_at)
  end
end

-- Without its content loaded, only a review's tally can have changed, and only that is written.
local function save(r)
  local tally = struct.pack(TALLY, r.status, r.critical, r.up_only, r.predicted, r.helpful, r.total,
    r.up, r.down, r.muted_up, r.muted_down, r.ballots, r.totals_stamp)
  if r.text or r.new then
    local about = r.about or ''
    call('SET', r.key, tally .. struct.pack(FACTS .. 'c0I4', r.dated, r.revision, r.rating, r.deleted,
      r.earliest, r.created, r.stamp, r.text_stamp, #r.item, r.item, #about) .. about .. (r.text or ''))
  else
    call('SETRANGE', r.key, '0', tally)
  end
end

local function votes_of(r)
  local up = r.up + r.muted_up
  return r.helpful + up, r.total + up + r.down + r.muted_down
end

-- Writes the hash and the rankings. `prediction` is packed as layout.py has it, or nil to keep the stored one.
-- streams/ranking.py holds the same formula, for files.
local function publish(r, model, prediction)
  local id, item, text_score, topics = r.id, r.item, nil, nil
  if prediction then
    local critical, topics_at
    r.predicted, text_score, critical, topics_at = unpack_struct(PREDICTION, prediction)
    topics = string.sub(prediction, topics_at)
    if critical < r.critical then call('ZREM', CRITICAL .. item, id) end
    r.critical = critical
  end
  local helpful, total = votes_of(r)
  local millionths = floor((KAPPA * (r.predicted / 1e6) + helpful) / (KAPPA + total) * 1e6 + 0.5)
  if millionths < 1 then millionths = 1 elseif millionths > 999999 then millionths = 999999 end
  local score, class = format('0.%06d', millionths), CLASSES[floor(millionths / 200000) + 1]
  local region = total < EXPLICIT_VOTES and 'buried' or 'explicit'
  if prediction then
    call('HSET', HASH .. id, 'score', score, 'class', class, 'region', region,
      'helpful_votes', format('%d', helpful), 'total_votes', format('%d', total),
      'predicted', format('0.%06d', r.predicted), 'text_score', format('0.%06d', text_score),
      'item_id', item, 'model', model, 'topics', topics)
  else
    call('HSET', HASH .. id, 'score', score, 'class', class, 'region', region,
      'helpful_votes', format('%d', helpful), 'total_votes', format('%d', total))
  end
  call('ZADD', ITEM .. item, score, id)
  if region == 'buried' then call('ZADD', BURIED .. item, score, id) else call('ZREM', BURIED .. item, id) end
  if r.critical == 1 then call('ZADD', CRITICAL .. item, score, id) end
end

local function unrank(id, item)
  for _, ranking in ipairs({ITEM, BURIED, CRITICAL, PUBLIC .. 'top:'}) do call('ZREM', ranking .. item, id) end
end
