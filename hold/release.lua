-- Turns touches into marks that a late heartbeat cannot undo. It is no sign of life.
--
-- ARGV[5]   a repo key, or '' for every repo
-- ARGV[6..] file hashes, or none for every file
-- Answers the entries that it released.

local s = load(2, ARGV[3])
if not s.phase then return {'unknown', {}} end

local repo, files, released = ARGV[5], {}, {}
for i = 6, #ARGV do files[#files + 1] = repo .. ARGV[i] end
if #files == 0 then
  for _, entry in ipairs(between(s, NOTICED, '9')) do
    local file = file_of(touch_of(s, entry))
    if sub(file, 1, #repo) == repo then files[#files + 1] = file end
  end
end
for _, file in ipairs(files) do
  local old = put(s, file, RELEASED .. ARGV[1] .. file .. '\254')
  if old and kind_of(old) ~= RELEASED and now - time_of(old) < MAX_WINDOW then
    released[#released + 1] = s.id .. ' ' .. old
  end
end
finish(s)
return {'released', {}, released}
