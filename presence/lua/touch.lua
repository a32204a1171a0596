-- Overwrites a session's touches.
--
-- ARGV[5..] touches

local s, outcome = enter()
if not s then return {outcome, {}} end
for i = 5, #ARGV do put(s, file_of(ARGV[i]), ARGV[i]) end
return leave(s, outcome, false)
