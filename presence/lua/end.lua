-- Ends a session for good. Its touches stay, as warnings.

local s = load(OWN, session_id)
if not s.phase then return {'unknown', {}} end
if s.phase == LIVE or s.phase == EXPIRED then
  s.phase, s.deadline = ENDING, now
  save(s)
  call('ZADD', s.roll, now, s.id)
  call('ZADD', due, now + RETRY, person_id .. ' ' .. s.id)
end
return {'over', {}}
