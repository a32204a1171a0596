-- Stores what a session says about itself, and merges the touches that it lists.
--
-- ARGV[4]   the document
-- ARGV[5]   the writer: only batches that name it may change the document from now on
-- ARGV[6..] touches

-- merged is what a heartbeat, which may be late, makes of a stored touch.
local function merged(old, new)
  if not old then return new end
  if kind_of(old) == RELEASED then
    return time_of(new) > time_of(old) + TTL and new or old
  end
  if kind_of(new) ~= kind_of(old) then
    return (kind_of(new) == EDITED or now - time_of(old) >= MAX_WINDOW) and new or old
  end
  -- Ages are whole seconds, so one edit is reported at slightly different times.
  if time_of(new) >= time_of(old) + 1000 then return new end
  return sub(old, 1, (find(old, '\254', 1, true))) .. sub(new, find(new, '\254', 1, true) + 1)
end

local s, outcome = enter()
if not s then return {outcome, {}} end

local before = document(s)
local changed = before ~= ARGV[4]
call('HSET', s.data, 'd ' .. s.id, ARGV[4])
s.writer = ARGV[5]
for i = 6, #ARGV do
  local file = file_of(ARGV[i])
  local old = pick(s, call('HGET', s.data, file))
  local touch = merged(old, ARGV[i])
  if touch ~= old and now - time_of(touch) < MAX_WINDOW then
    put(s, file, touch)
    changed = true
  end
end
return leave(s, outcome, changed, before)
