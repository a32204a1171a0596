-- The head of every script. Go puts the limits above it.
--
-- KEYS[1]  sorted set: "person session" by when the sweeper should look at it
-- ARGV[1]  now, in milliseconds. Every time has 13 digits, so times sort as text.
--
-- Each person has three keys, passed side by side:
--   data   hash: a session's state and its document under its id, each with a prefix;
--          and under each file (repo key and hash), the entries of the sessions that touched it
--   index  sorted set of the same entries, read by their order as text
--   roll   sorted set of session ids: 0 while live, then the time it was over
--
--   state  "deadline phase touches writer"
--   entry  "id touch", so a session's entries sort by kind and then by time
--   touch  kind(1) time(13) repo(32) hash(16) branch BEFORE_PATH path

local call, sub, find = redis.call, string.sub, string.find
local due, now_text = KEYS[1], ARGV[1]
local now = tonumber(now_text)

local STATE, DOCUMENT = 's ', 'd '
-- UTF-8 has neither of these bytes.
local BEFORE_ENTRY, BEFORE_PATH = '\255', '\254'
local RELEASED, NOTICED, EDITED, PAST_KINDS = '0', '1', '2', '3'
-- ENDING is ENDED before the sweeper has announced it a second time.
local LIVE, EXPIRED, ENDING, ENDED = 'L', 'X', 'C', 'E'
local TIME_AT, REPO_AT, HASH_AT, BRANCH_AT = 2, 15, 47, 63

local function kind_of(touch) return sub(touch, 1, TIME_AT - 1) end
local function time_of(touch) return tonumber(sub(touch, TIME_AT, REPO_AT - 1)) end
local function file_of(touch) return sub(touch, REPO_AT, BRANCH_AT - 1) end
local function touch_of(s, entry) return sub(entry, #s.id + 2) end

-- load reads a session of the person whose keys start at KEYS[k]. An unknown one has no phase.
-- Given only a data key, the session can be read but has no index or roll of its own.
local function load(k, id)
  local state = call('HGET', KEYS[k], STATE .. id)
  local deadline, phase, count, writer = string.match(state or '', '^(%d+) (%a) (%d+) (.*)$')
  return {
    id = id, data = KEYS[k], index = KEYS[k + 1], roll = KEYS[k + 2],
    deadline = tonumber(deadline or 0), phase = phase, count = tonumber(count or 0), writer = writer or '',
  }
end

local function alive(s) return s.phase == LIVE and s.deadline > now end
local function document(s) return call('HGET', s.data, DOCUMENT .. s.id) or '{}' end

local function save(s)
  call('HSET', s.data, STATE .. s.id, string.format('%d %s %d %s', s.deadline, s.phase, s.count, s.writer))
end

-- keep renews the backstop for keys that no sweeper visits.
local function keep(s)
  for _, key in ipairs({s.data, s.index, s.roll}) do call('PEXPIRE', key, 2 * MAX_WINDOW) end
end

-- pick splits a file's entries into the session's own touch, if any, and the rest.
local function pick(s, entries)
  if not entries then return nil, '' end
  local first, last = find(entries, BEFORE_ENTRY .. s.id .. ' ', 1, true)
  if not first then return nil, entries end
  local after = find(entries, BEFORE_ENTRY, last, true) or #entries + 1
  return sub(entries, last + 1, after - 1), sub(entries, 1, first - 1) .. sub(entries, after)
end

-- replace stores a touch, or nil, in place of what pick found.
local function replace(s, file, touch, old, entries)
  if old == touch then return end
  if old then
    call('ZREM', s.index, s.id .. ' ' .. old)
    s.count = s.count - 1
  end
  if touch then
    local entry = s.id .. ' ' .. touch
    call('ZADD', s.index, '0', entry)
    if s.count == 0 then keep(s) end
    s.count, entries = s.count + 1, entries .. BEFORE_ENTRY .. entry
  end
  if entries == '' then call('HDEL', s.data, file) else call('HSET', s.data, file, entries) end
end

-- put sets the session's touch of a file, or removes it for nil. It returns the old one.
local function put(s, file, touch)
  local old, entries = pick(s, call('HGET', s.data, file))
  replace(s, file, touch, old, entries)
  return old
end

-- between lists up to limit of the session's entries whose touches sort from first to before last.
local function between(s, first, last, limit)
  return call('ZRANGEBYLEX', s.index, '[' .. s.id .. ' ' .. first, '(' .. s.id .. ' ' .. last, 'LIMIT', 0, limit or -1)
end

local function drop(s, entries)
  for _, entry in ipairs(entries) do put(s, file_of(touch_of(s, entry))) end
end

-- finish saves a session within its cap: releases go first, then noticed changes, then the oldest edits.
local function finish(s)
  if s.count > MAX_TOUCHES then drop(s, between(s, RELEASED, PAST_KINDS, s.count - MAX_TOUCHES)) end
  save(s)
end

local function forget(s)
  drop(s, between(s, RELEASED, PAST_KINDS))
  call('HDEL', s.data, STATE .. s.id, DOCUMENT .. s.id)
  call('ZREM', s.roll, s.id)
end

-- describe is a session as a roster lists it: its document and newest entries.
local function describe(s)
  local highest, lowest = '(' .. s.id .. ' ' .. PAST_KINDS, '[' .. s.id .. ' ' .. NOTICED
  return {document(s), s.count > 0 and call('ZREVRANGEBYLEX', s.index, highest, lowest, 'LIMIT', 0, LISTED) or {}}
end

-- living loads the live sessions of the person whose keys start at KEYS[k].
local function living(k)
  local sessions = {}
  for _, id in ipairs(call('ZRANGEBYSCORE', KEYS[k + 2], '0', '0')) do
    local s = load(k, id)
    if alive(s) then sessions[#sessions + 1] = s end
  end
  return sessions
end

-- A script about one session has its person's keys from KEYS[OWN], takes these
-- arguments before its own, and answers {outcome, description or {}, ...}.
local OWN = 2
local person_id, session_id, first_document = ARGV[2], ARGV[3], ARGV[4]

-- enter takes a sign of life. It returns the session and 'live', 'revived' or
-- 'started'; or nil and 'ended' or 'full', having changed nothing.
local function enter()
  local s, outcome = load(OWN, session_id), 'live'
  if s.phase == ENDING or s.phase == ENDED then return nil, 'ended' end
  if not alive(s) then
    if call('ZCOUNT', s.roll, '0', '0') >= MAX_SESSIONS and #living(OWN) >= MAX_SESSIONS then return nil, 'full' end
    outcome = s.phase and 'revived' or 'started'
    call('HSETNX', s.data, DOCUMENT .. s.id, first_document)
    call('ZADD', s.roll, '0', s.id)
    call('ZADD', due, now + TTL, person_id .. ' ' .. s.id)
    if call('ZCARD', s.roll) > MAX_REMEMBERED then
      local longest_over = call('ZRANGEBYSCORE', s.roll, '(0', '+inf', 'LIMIT', 0, 1)[1]
      if longest_over then forget(load(OWN, longest_over)) end
    end
    keep(s)
  end
  s.phase, s.deadline = LIVE, math.max(s.deadline, now + TTL)
  return s, outcome
end

-- leave saves an entered session and answers, describing it if teammates need all of it.
local function leave(s, outcome, changed, ...)
  finish(s)
  return {outcome, (changed or outcome ~= 'live') and describe(s) or {}, ...}
end
