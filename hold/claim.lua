-- The check and the claim, as one step. Package rule is the same rule in Go.
--
-- KEYS[5..] the data keys of the other people whom the caller sees
-- ARGV[5]   the window, in milliseconds
-- ARGV[6]   '1' to take the files even if they are held
-- ARGV[7]   '1' to touch nothing
-- ARGV[8..] the touches to store if they are granted, each of a different file
-- Answers whether it is granted (1 or 0), the touches' branch if they named none, and
-- {document, over (1 or 0), entries} for each other session that touched the files.

local s, outcome = enter()
if not s then return {outcome, {}} end
local since = now - tonumber(ARGV[5])

local asked = {}
for i = 8, #ARGV do
  local file = file_of(ARGV[i])
  local mine = pick(s, call('HGET', s.data, file))
  if not (mine and kind_of(mine) == EDITED and time_of(mine) > since) then asked[#asked + 1] = file end
end

local held, others = false, {}

local function look(k)
  local seen
  for _, entries in ipairs(call('HMGET', KEYS[k], unpack(asked))) do
    if entries then
      seen = seen or {}
      for id, touch in string.gmatch(entries, '\255([^ ]+) ([^\255]+)') do
        if kind_of(touch) ~= RELEASED and time_of(touch) > since and (k ~= s.k or id ~= s.id) then
          if not seen[id] then
            local other = load(k, id)
            seen[id] = {document(other), alive(other) and 0 or 1, {}}
            others[#others + 1] = seen[id]
          end
          table.insert(seen[id][3], id .. ' ' .. touch)
          held = held or seen[id][2] == 0 and kind_of(touch) == EDITED
        end
      end
    end
  end
end

if #asked > 0 then
  look(s.k)
  for k = 5, #KEYS do look(k) end
end

local granted, branch = not held or ARGV[6] == '1', ''
if granted and ARGV[7] ~= '1' then
  if sub(ARGV[8], 63, 63) == '\254' then
    local repo = cjson.decode(document(s)).repo or {}
    branch = repo.key == sub(ARGV[8], 15, 46) and repo.branch or ''
  end
  for i = 8, #ARGV do put(s, file_of(ARGV[i]), sub(ARGV[i], 1, 62) .. branch .. sub(ARGV[i], 63)) end
end
return leave(s, outcome, false, granted and 1 or 0, branch, others)
