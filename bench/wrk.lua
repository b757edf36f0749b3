-- Sends the requests of a plan (see wrk.go) in order, and prints a summary as one line of JSON.
--
-- wrk shares the cores with the server, so a request costs one concatenation of ready-made parts,
-- and there is no response function: with one, wrk would copy every reply into Lua.

local heads, tails, ends, first

local function read_parts(path)
  local file = assert(io.open(path, "rb"))
  local parts = {}
  for part in file:read("*a"):gmatch("%Z+") do
    parts[#parts + 1] = part
  end
  file:close()
  return parts
end

function init(args)
  heads, tails, ends, first = read_parts(args[1]), read_parts(args[2]), read_parts(args[3]), tonumber(args[4])
  sent = 0 -- global, so that done can read it
end

function request()
  local n = first + sent
  sent = sent + 1
  if #ends > 0 then -- a crowded plan
    n = n % #ends
    return heads[math.floor(n / #tails) + 1] .. tails[n % #tails + 1] .. ends[n + 1]
  end
  local lap, path = math.floor(n / #heads), n % #heads
  return heads[path + 1] .. tails[(path + lap) % #tails + 1]
end

local worker

function setup(thread)
  worker = thread
end

function done(summary, latency)
  local e = summary.errors
  print(string.format(
    'summary {"sent":%d,"answered":%d,"refused":%d,"broken":%d,"elapsed_us":%d,"p50_us":%d,"p99_us":%d}',
    worker:get("sent"), summary.requests, e.status, e.connect + e.read + e.write + e.timeout,
    summary.duration, latency:percentile(50), latency:percentile(99)))
end
