-- The check and the claim, as one step. Package rule is the same rule in Go.
--
-- KEYS[5..] the data keys of the other people whom the caller sees
-- ARGV[5]   the window, in milliseconds
-- ARGV[6]   '1' to take the files even if they are held
-- ARGV[7]   '1' to only answer, which needs no session and is no sign of life
-- ARGV[8..] the touches to store if they are granted, each of a different file
-- Answers whether it is granted (1 or 0), the branch that it gave touches with none,
-- and {document, over (1 or 0), entries} for each other session that touched the files.
local TEAMMATES = 5
local since, force, check = now - tonumber(ARGV[5]), ARGV[6] == '1', ARGV[7] == '1'
local touches = {unpack(ARGV, 8)}

local me, outcome
if check then me = load(OWN, session_id) else me, outcome = enter() end
if not me then return {outcome, {}} end

local held, others = false, {}

-- note records who touched a file, from its entries in the data key KEYS[k].
local function note(k, entries, seen)
  for id, touch in string.gmatch(entries, '([^ ' .. BEFORE_ENTRY .. ']+) ([^' .. BEFORE_ENTRY .. ']+)') do
    if kind_of(touch) ~= RELEASED and time_of(touch) > since then
      if not seen[id] then
        local other = load(k, id)
        seen[id] = {alive = alive(other), entries = {}}
        others[#others + 1] = {document(other), seen[id].alive and 0 or 1, seen[id].entries}
      end
      table.insert(seen[id].entries, id .. ' ' .. touch)
      held = held or seen[id].alive and kind_of(touch) == EDITED
    end
  end
end

-- Nothing holds a file that this session has edited within the window too.
local mine, rest, asked, seen = {}, {}, {}, {}
for i, touch in ipairs(touches) do
  local file = file_of(touch)
  mine[i], rest[i] = pick(me, call('HGET', me.data, file))
  if not (mine[i] and kind_of(mine[i]) == EDITED and time_of(mine[i]) > since) then
    asked[#asked + 1] = file
    if rest[i] ~= '' then note(OWN, rest[i], seen) end
  end
end

for k = TEAMMATES, #asked > 0 and #KEYS or 0 do
  -- One file is the usual case, and HGET makes no table for it.
  if #asked == 1 then
    local entries = call('HGET', KEYS[k], asked[1])
    if entries then note(k, entries, {}) end
  else
    seen = {}
    for _, entries in ipairs(call('HMGET', KEYS[k], unpack(asked))) do
      if entries then note(k, entries, seen) end
    end
  end
end

-- default_branch is the session's, if the touch names none and is in the session's repo.
local function default_branch(touch)
  if sub(touch, BRANCH_AT, BRANCH_AT) ~= BEFORE_PATH then return '' end
  local repo = cjson.decode(document(me)).repo or {}
  return repo.key == sub(touch, REPO_AT, HASH_AT - 1) and repo.branch or ''
end

local granted, branch = force or not held, ''
if check then return {'checked', {}, granted and 1 or 0, branch, others} end
if granted then
  branch = default_branch(touches[1])
  for i, touch in ipairs(touches) do
    if branch ~= '' then touch = sub(touch, 1, BRANCH_AT - 1) .. branch .. sub(touch, BRANCH_AT) end
    replace(me, file_of(touch), touch, mine[i], rest[i])
  end
end
return leave(me, outcome, false, granted and 1 or 0, branch, others)
