-- Drops old touches and old sessions, and finds those whose ending is to be announced.
--
-- KEYS[2..] three for each session
-- ARGV[2]   '1' if the caller is ready to announce, so that no one else will
-- ARGV[3..] "person session" for each
-- Answers a document for each session to announce, and '' for the others.
local announcing, names = ARGV[2] == '1', {unpack(ARGV, 3)}

local oldest_kept = string.format('%d', now - MAX_WINDOW + 1)
local answers = {}
for n, name in ipairs(names) do
  local s = load(3 * n - 1, string.match(name, ' (.*)'))
  local untold = s.phase == ENDING or s.phase == LIVE and not alive(s)
  answers[n] = untold and document(s) or ''
  if untold and not announcing then
    call('ZADD', due, now + RETRY, name)
  elseif not s.phase or s.deadline + MAX_WINDOW <= now then
    forget(s)
    call('ZREM', due, name)
  else
    if untold then
      s.phase = s.phase == LIVE and EXPIRED or ENDED
      call('ZADD', s.roll, s.deadline, s.id)
    end
    for _, kind in ipairs(s.count > 0 and {RELEASED, NOTICED, EDITED} or {}) do
      drop(s, between(s, kind, kind .. oldest_kept))
    end
    save(s)
    keep(s)
    call('ZADD', due, alive(s) and s.deadline or s.deadline + MAX_WINDOW, name)
  end
end
return answers
