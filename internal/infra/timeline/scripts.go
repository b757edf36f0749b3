package timeline

import "plaza/internal/infra/redis"

// In Redis a timeline is a hash that describes it and a sorted set of its entries,
// which also holds "~" so that it exists while empty. An audience is a sorted set of
// the members whose timelines want someone's acts, by when they joined.

const (
	// intact ends a script unless both keys are there.
	intact = `
		if redis.call('TYPE', KEYS[1]).ok ~= 'hash' or redis.call('TYPE', KEYS[2]).ok ~= 'zset' then return end`
	// follows ends it unless the timeline wants the acts of ARGV[2]. Audiences keep those who have unfollowed.
	follows = intact + `
		if not string.find(redis.call('HGET', KEYS[1], 'pushed') or '', ARGV[2], 1, true) then return end`
	// trim keeps ARGV[1] entries. Nothing is known of acts from the floor down.
	trim = `
		local floor = redis.call('HGET', KEYS[1], 'floor')
		if floor then redis.call('ZREMRANGEBYLEX', KEYS[2], '-', '[' .. floor) end
		local over = redis.call('ZCARD', KEYS[2]) - 1 - ARGV[1]
		if over > 0 then
			redis.call('HSET', KEYS[1], 'floor', redis.call('ZRANGE', KEYS[2], over - 1, over - 1)[1])
			redis.call('ZREMRANGEBYRANK', KEYS[2], 0, over - 1)
		end`
)

var (
	// ARGV: the stamp, the entry to start below, and how many.
	read = redis.NewScript(intact + `
		local about = redis.call('HMGET', KEYS[1], 'stamp', 'floor', 'pulled')
		if about[1] ~= ARGV[1] or not about[3] then return end
		local entries = redis.call('ZREVRANGEBYLEX', KEYS[2], '(' .. ARGV[2], '-', 'LIMIT', 0, ARGV[3])
		if about[2] and #entries < tonumber(ARGV[3]) then
			return {'short', redis.call('HGET', KEYS[1], 'pushed') or '', about[3], unpack(entries)}
		end
		return {'', '', about[3], unpack(entries)}`)
	// ARGV: the builder, and the pushed and the pulled sources.
	begin = redis.NewScript(`
		redis.call('DEL', KEYS[1], KEYS[2])
		redis.call('HSET', KEYS[1], 'builder', ARGV[1], 'pushed', ARGV[2], 'pulled', ARGV[3])
		redis.call('ZADD', KEYS[2], 0, '~')
		for _, key in ipairs(KEYS) do redis.call('EXPIRE', key, 30) end`)
	// ARGV: the length, the builder, the stamp, the life, and the entries.
	finish = redis.NewScript(intact + `
		if redis.call('HGET', KEYS[1], 'builder') ~= ARGV[2] then return end
		for i = 5, #ARGV do redis.call('ZADD', KEYS[2], 0, ARGV[i]) end` + trim + `
		redis.call('HSET', KEYS[1], 'stamp', ARGV[3])
		for _, key in ipairs(KEYS) do redis.call('PEXPIRE', key, ARGV[4]) end`)

	// ARGV: the length, the actor, and the entry.
	push = redis.NewScript(follows + `
		redis.call('ZADD', KEYS[2], 0, ARGV[3])` + trim)
	// ARGV: likewise, with the entry's end. A builder may have read the act already, so it must fail.
	retract = redis.NewScript(follows + `
		if redis.call('HEXISTS', KEYS[1], 'stamp') == 0 then
			redis.call('DEL', KEYS[1], KEYS[2])
			return
		end
		for _, entry in ipairs(redis.call('ZRANGE', KEYS[2], 0, -1)) do
			if string.sub(entry, -#ARGV[3]) == ARGV[3] then redis.call('ZREM', KEYS[2], entry) end
		end`)
	discard = redis.NewScript(follows + `
		redis.call('DEL', KEYS[1], KEYS[2])`)

	// ARGV: the reader, the time, and how long they stay.
	join = redis.NewScript(`
		if redis.call('TYPE', KEYS[1]).ok ~= 'zset' then redis.call('DEL', KEYS[1]) end
		redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', string.format('%.0f', ARGV[2] - ARGV[3]))
		redis.call('ZADD', KEYS[1], ARGV[2], ARGV[1])
		redis.call('PEXPIRE', KEYS[1], ARGV[3])`)
	// ARGV: the rank of the last reader to list. A damaged audience fails once, which ends the epoch.
	listAudience = redis.NewScript(`
		local readers = redis.pcall('ZRANGE', KEYS[1], 0, ARGV[1])
		if readers.err then redis.call('DEL', KEYS[1]) end
		return readers`)
)
