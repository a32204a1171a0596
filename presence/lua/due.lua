-- Lists sessions that the sweeper should look at, after the name of this life of Redis's data.
--
-- KEYS[2] the epoch
-- ARGV[2] a name for it, if it has none
-- ARGV[3] the most sessions to list

call('SETNX', KEYS[2], ARGV[2])
local answer = call('ZRANGEBYSCORE', due, '-inf', ARGV[1], 'LIMIT', 0, ARGV[3])
table.insert(answer, 1, call('GET', KEYS[2]))
return answer
