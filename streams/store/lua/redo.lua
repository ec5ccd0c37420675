-- Returns some of the edited reviews that wait to be scored in their true context. ARGV: how many.

local ids = {}
for _, id in ipairs(call('SRANDMEMBER', REDO, ARGV[1])) do
  if load(id).status == VISIBLE then ids[#ids + 1] = id else call('SREM', REDO, id) end
end
return ids
