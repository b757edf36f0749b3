-- Sends the requests of a plan (see plan.go) in order, and prints a summary as one line of JSON.
--
-- wrk shares the cores with the server, so a request costs one concatenation of ready-made halves,
-- and there is no response function: with one, wrk would copy every reply into Lua.

local heads, tails, first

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
  heads, tails, first = read_parts(args[1]), read_parts(args[2]), tonumber(args[3])
  sent = 0 -- global, so that done can read it
end

function request()
  local n = first + sent
  local lap, path = math.floor(n / #heads), n % #heads
  sent = sent + 1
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
