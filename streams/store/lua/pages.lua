-- Rebuilds the first pages of some active items, and queues those whose scores are out of date.
-- ARGV: at most how many. Returns how many.

local epoch, items, urgent = site_number('epoch'), call('SRANDMEMBER', ACTIVE, ARGV[1]), {}
for _, item in ipairs(items) do
  rebuild_page(item)
  local scored_at = tonumber(call('ZSCORE', SWEEP, item))
  if scored_at and (scored_at < epoch or moved_since_sweep(item)) then urgent[#urgent + 1] = item end
end
if #urgent > 0 then call('ZADD', URGENT, 'NX', unpack(with_score(format('%d', now() * 1e3), urgent))) end
call_for(items, 'SREM', ACTIVE)
return #items
