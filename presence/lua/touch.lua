-- Overwrites a session's touches.
--
-- ARGV[5..] touches
local TOUCHES = 5

local s, outcome = enter()
if not s then return {outcome, {}} end
for i = TOUCHES, #ARGV do put(s, file_of(ARGV[i]), ARGV[i]) end
return leave(s, outcome, false)
