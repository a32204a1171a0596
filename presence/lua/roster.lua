-- Describes the live sessions of some people.
--
-- KEYS[2..] three for each person

local roster = {}
for k = 2, #KEYS, 3 do
  for _, s in ipairs(living(k)) do roster[#roster + 1] = describe(s) end
end
return roster
