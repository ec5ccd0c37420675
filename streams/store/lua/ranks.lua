-- ARGV: items and times in MessagePack. Returns, for each pair, how many of the item's reviews are older.

local items, times = unpack(cmsgpack.unpack(ARGV[1]))
local ranks = {}
for i, item in ipairs(items) do
  ranks[i] = call('ZLEXCOUNT', ARRIVALS .. item, '-', pack_struct('>c1d', '(', times[i]))
end
return ranks
