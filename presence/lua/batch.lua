-- Takes many signs of life, some with a new document. It starts and revives nothing.
--
-- KEYS[2..] each session's data key
-- ARGV[2..] four for each: id, new deadline, writer, and document or ''
-- Answers one letter for each: y (stored), e (ended) or n (send it again).

local answers = {}
for k = 2, #KEYS do
  local a = 4 * k - 6
  local id, deadline, writer, doc = ARGV[a], ARGV[a + 1], ARGV[a + 2], ARGV[a + 3]
  -- This is the busiest loop there is, so it edits the state as text: times have 13 digits.
  local field = 's ' .. id
  local state = call('HGET', KEYS[k], field) or ''
  local phase, stored, answer = sub(state, 15, 15), sub(state, 1, 13), 'y'
  if stored < deadline then state = deadline .. sub(state, 14) end
  if phase == ENDING or phase == ENDED then
    answer = 'e'
  elseif phase ~= LIVE or stored <= ARGV[1] then
    answer = 'n'
  elseif doc == '' then
    call('HSET', KEYS[k], field, state)
  elseif sub(state, -#writer) == writer then
    call('HSET', KEYS[k], field, state, 'd ' .. id, doc)
  else
    answer = 'n'
  end
  answers[k - 1] = answer
end
return table.concat(answers)
