-- Takes many signs of life, some with a new document. It starts and revives nothing.
--
-- KEYS[2..] each session's data key
-- ARGV[2..] four for each: id, new deadline, writer, and document or ''
-- Answers one letter for each.
local STORED, OVER, SEND_AGAIN = 'y', 'e', 'n'

-- This is the busiest loop there is, so it edits the state as text.
local DEADLINE_END, PHASE_AT = 13, 15

local answers = {}
for n = 1, #KEYS - 1 do
  local data = KEYS[n + 1]
  local id, deadline, writer, new_document = unpack(ARGV, 4 * n - 2, 4 * n + 1)
  local field = STATE .. id
  local state = call('HGET', data, field) or ''
  local phase, old_deadline = sub(state, PHASE_AT, PHASE_AT), sub(state, 1, DEADLINE_END)
  if old_deadline < deadline then state = deadline .. sub(state, DEADLINE_END + 1) end
  answers[n] = STORED
  if phase == ENDING or phase == ENDED then
    answers[n] = OVER
  elseif phase ~= LIVE or old_deadline <= now_text then
    answers[n] = SEND_AGAIN
  elseif new_document == '' then
    call('HSET', data, field, state)
  elseif sub(state, -#writer) == writer then
    call('HSET', data, field, state, DOCUMENT .. id, new_document)
  else
    answers[n] = SEND_AGAIN
  end
end
return table.concat(answers)
