-- For each item and packed time in ARGV, how many of the item's reviews are older.

local ranks = {}
for i = 1, #ARGV, 2 do
  ranks[#ranks + 1] = call('ZLEXCOUNT', ARRIVALS .. ARGV[i], '-', '(' .. ARGV[i + 1])
end
return ranks
