-- Counts one request in a sliding window.
-- KEYS[1]  a list of the times of the last admitted requests, newest first
-- ARGV     now (ms), the window (ms), the limit
-- Returns 0 when admitted, else the milliseconds until a request would be.
local now, window, last = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]) - 1

local oldest = redis.call('LINDEX', KEYS[1], last)
if oldest and tonumber(oldest) + window > now then
  return tonumber(oldest) + window - now
end
redis.call('LPUSH', KEYS[1], ARGV[1])
redis.call('LTRIM', KEYS[1], 0, last)
redis.call('PEXPIRE', KEYS[1], 2 * window)
return 0
