-- Turns touches into marks that a late heartbeat cannot undo. It is no sign of life.
--
-- ARGV[5]   a repo key, or '' for every repo
-- ARGV[6..] file hashes, or none for every file
-- Answers the entries that it released.
local repo, hashes = ARGV[5], {unpack(ARGV, 6)}

local s = load(OWN, session_id)
if not s.phase then return {'unknown', {}} end

local files, released = {}, {}
for i, hash in ipairs(hashes) do files[i] = repo .. hash end
if #hashes == 0 then
  for _, entry in ipairs(between(s, NOTICED, PAST_KINDS)) do
    local file = file_of(touch_of(s, entry))
    if sub(file, 1, #repo) == repo then files[#files + 1] = file end
  end
end
for _, file in ipairs(files) do
  local old = put(s, file, RELEASED .. now_text .. file .. BEFORE_PATH)
  if old and kind_of(old) ~= RELEASED and now - time_of(old) < MAX_WINDOW then
    released[#released + 1] = s.id .. ' ' .. old
  end
end
finish(s)
return {'released', {}, released}
