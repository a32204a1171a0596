-- Ends a session for good. Its touches stay, as warnings.

local s = load(2, ARGV[3])
if not s.phase then return {'unknown', {}} end
if s.phase == LIVE or s.phase == EXPIRED then
  s.phase, s.deadline = ENDING, now
  save(s)
  call('ZADD', roll(s), now, s.id)
  call('ZADD', due, now + RETRY, ARGV[2] .. ' ' .. s.id)
end
return {'over', {}}
