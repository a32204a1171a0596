-- The head of every script. Go puts the limits above it.
--
-- KEYS[1]  sorted set: "person session" by when the sweeper should look at it
-- ARGV[1]  now, in milliseconds
--
-- Each person has three keys, passed side by side:
--   data   hash: "s ID" is a session's state, "d ID" its document, and a file
--          (repo key and hash) has one "\255 entry" for each session that touched it
--   index  sorted set of the same entries, read by their order as text
--   roll   sorted set of session ids: 0 while live, then the time it was over
--
-- An entry is "ID touch", and a touch is kind(1) time(13) file(48) branch \254 path.
-- So a session's entries sort by kind and then by time. UTF-8 has neither separator.

local call, sub, find = redis.call, string.sub, string.find
local due, now = KEYS[1], tonumber(ARGV[1])

local RELEASED, NOTICED, EDITED = '0', '1', '2'
-- ENDING is ENDED before the sweeper has announced it a second time.
local LIVE, EXPIRED, ENDING, ENDED = 'L', 'X', 'C', 'E'

local function kind_of(touch) return sub(touch, 1, 1) end
local function time_of(touch) return tonumber(sub(touch, 2, 14)) end
local function file_of(touch) return sub(touch, 15, 62) end
local function touch_of(s, entry) return sub(entry, #s.id + 2) end

-- load reads a session of the person whose keys start at KEYS[k]. An unknown one has no phase.
local function load(k, id)
  local s = {k = k, data = KEYS[k], id = id, deadline = 0, count = 0, writer = ''}
  local state = call('HGET', s.data, 's ' .. id)
  if state then
    local deadline, phase, count, writer = string.match(state, '^(%d+) (%a) (%d+) (.*)$')
    s.deadline, s.phase, s.count, s.writer = tonumber(deadline), phase, tonumber(count), writer
  end
  return s
end

local function index(s) return KEYS[s.k + 1] end
local function roll(s) return KEYS[s.k + 2] end
local function alive(s) return s.phase == LIVE and s.deadline > now end
local function document(s) return call('HGET', s.data, 'd ' .. s.id) or '{}' end

local function save(s)
  call('HSET', s.data, 's ' .. s.id, string.format('%d %s %d %s', s.deadline, s.phase, s.count, s.writer))
end

-- keep renews the backstop for keys that no sweeper visits.
local function keep(s)
  for k = s.k, s.k + 2 do call('PEXPIRE', KEYS[k], 2 * MAX_WINDOW) end
end

-- pick splits a file's entries into the session's own touch, if any, and the rest.
local function pick(s, entries)
  local first, last = find(entries or '', '\255' .. s.id .. ' ', 1, true)
  if not first then return nil, entries or '' end
  local after = find(entries, '\255', last, true) or #entries + 1
  return sub(entries, last + 1, after - 1), sub(entries, 1, first - 1) .. sub(entries, after)
end

-- put replaces the session's touch of a file, or removes it for nil. It returns the old one.
local function put(s, file, touch)
  local old, entries = pick(s, call('HGET', s.data, file))
  if old == touch then return old end
  if old then
    call('ZREM', index(s), s.id .. ' ' .. old)
    s.count = s.count - 1
  end
  if touch then
    call('ZADD', index(s), '0', s.id .. ' ' .. touch)
    if s.count == 0 then keep(s) end
    s.count, entries = s.count + 1, entries .. '\255' .. s.id .. ' ' .. touch
  end
  if entries == '' then call('HDEL', s.data, file) else call('HSET', s.data, file, entries) end
  return old
end

-- between lists up to limit of the session's entries whose touches sort from first to before last.
local function between(s, first, last, limit)
  return call('ZRANGEBYLEX', index(s), '[' .. s.id .. ' ' .. first, '(' .. s.id .. ' ' .. last, 'LIMIT', 0, limit or -1)
end

local function drop(s, entries)
  for _, entry in ipairs(entries) do put(s, file_of(touch_of(s, entry))) end
end

-- finish saves a session within its cap: releases go first, then noticed changes, then the oldest edits.
local function finish(s)
  if s.count > MAX_TOUCHES then drop(s, between(s, RELEASED, '9', s.count - MAX_TOUCHES)) end
  save(s)
end

local function forget(s)
  drop(s, between(s, RELEASED, '9'))
  call('HDEL', s.data, 's ' .. s.id, 'd ' .. s.id)
  call('ZREM', roll(s), s.id)
end

-- describe is a session as a roster lists it: its document and newest entries.
local function describe(s)
  local newest = {}
  if s.count > 0 then
    newest = call('ZREVRANGEBYLEX', index(s), '(' .. s.id .. ' 9', '[' .. s.id .. ' ' .. NOTICED, 'LIMIT', 0, LISTED)
  end
  return {document(s), newest}
end

local function living(k)
  local sessions = {}
  for _, id in ipairs(call('ZRANGEBYSCORE', KEYS[k + 2], '0', '0')) do
    local s = load(k, id)
    if alive(s) then sessions[#sessions + 1] = s end
  end
  return sessions
end

-- A script about one session has its person's keys in KEYS[2..4], and
--   ARGV[2]  the person's id
--   ARGV[3]  the session's id
--   ARGV[4]  the document to start an unknown session with
-- It answers {outcome, description or {}, ...}.

-- enter takes a sign of life. It returns the session and 'live', 'revived' or
-- 'started'; or nil and 'ended' or 'full', having changed nothing.
local function enter()
  local s, outcome = load(2, ARGV[3]), 'live'
  if s.phase == ENDING or s.phase == ENDED then return nil, 'ended' end
  if not alive(s) then
    if call('ZCOUNT', roll(s), '0', '0') >= MAX_SESSIONS and #living(2) >= MAX_SESSIONS then return nil, 'full' end
    outcome = s.phase and 'revived' or 'started'
    call('HSETNX', s.data, 'd ' .. s.id, ARGV[4])
    call('ZADD', roll(s), '0', s.id)
    call('ZADD', due, now + TTL, ARGV[2] .. ' ' .. s.id)
    if call('ZCARD', roll(s)) > MAX_REMEMBERED then
      local oldest = call('ZRANGEBYSCORE', roll(s), '(0', '+inf', 'LIMIT', 0, 1)[1]
      if oldest then forget(load(2, oldest)) end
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
