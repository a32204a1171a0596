-- Drops old touches and old sessions, and finds those whose ending is to be announced.
--
-- KEYS[2..] three for each session
-- ARGV[2]   '1' if the caller is ready to announce, so that no one else will
-- ARGV[3..] "person session" for each
-- Answers a document for each session to announce, and '' for the others.

local oldest, answers = string.format('%013d', now - MAX_WINDOW + 1), {}
for i = 3, #ARGV do
  local s = load(3 * i - 7, string.match(ARGV[i], ' (.*)'))
  local untold = s.phase == ENDING or s.phase == LIVE and not alive(s)
  answers[i - 2] = untold and document(s) or ''
  if untold and ARGV[2] ~= '1' then
    call('ZADD', due, now + RETRY, ARGV[i])
  elseif not s.phase or s.deadline + MAX_WINDOW <= now then
    forget(s)
    call('ZREM', due, ARGV[i])
  else
    if untold then
      s.phase = s.phase == LIVE and EXPIRED or ENDED
      call('ZADD', roll(s), s.deadline, s.id)
    end
    for _, kind in ipairs(s.count > 0 and {RELEASED, NOTICED, EDITED} or {}) do
      drop(s, between(s, kind, kind .. oldest))
    end
    save(s)
    keep(s)
    call('ZADD', due, alive(s) and s.deadline or s.deadline + MAX_WINDOW, ARGV[i])
  end
end
return answers
