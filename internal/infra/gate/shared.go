package gate

import (
	"context"
	"errors"
	"strconv"

	"plaza/internal/core/id"
	"plaza/internal/infra/redis"
)

// holdersPerCall keeps the filling of a huge drop from blocking Redis.
const holdersPerCall = 2000

// The mirror is one hash, so that its parts cannot be lost separately: four numbers,
// and a field for each holder. One that has become anything else counts as empty.
const readState = `
	local state = redis.pcall('HMGET', KEYS[1], 'version', 'free', 'base', 'known')
	local version, free, base, known = tonumber(state[1]), tonumber(state[2]), tonumber(state[3]), tonumber(state[4])
	if not (version and free and base and known) then
		redis.call('DEL', KEYS[1])
		version, free, base, known = 0, 0, -1, 0
	end
`

var (
	// ARGV: buyers.
	readMirror = redis.NewScript(readState + `
		local reply = {tostring(version), tostring(free), tostring(base), tostring(known)}
		for _, buyer in ipairs(ARGV) do
			reply[#reply + 1] = tostring(redis.call('HEXISTS', KEYS[1], buyer))
		end
		return reply`)
	// ARGV: reset, kind, version, free, and holders.
	applyUpdate = redis.NewScript(`if ARGV[1] == 'true' then redis.call('DEL', KEYS[1]) end` + readState + `
		local kind, to = ARGV[2], tonumber(ARGV[3])
		if kind == 'commit' and to > base then known = known + 1 end
		if kind == 'everything' and to >= base then base, known = to, to end
		if to >= version then version, free = to, tonumber(ARGV[4]) end
		redis.call('HSET', KEYS[1], 'version', version, 'free', free, 'base', base, 'known', known)
		redis.call('EXPIRE', KEYS[1], 3600)
		for i = 5, #ARGV do redis.call('HSET', KEYS[1], ARGV[i], '') end`)
)

// shared is the mirror that all nodes use.
type shared struct {
	redis *redis.Client
	keys  []string
}

func newShared(client *redis.Client, drop id.ID) shared {
	return shared{redis: client, keys: []string{client.Key("gate:" + drop.String())}}
}

func (s shared) read(ctx context.Context, buyers []id.ID) (r reading, err error) {
	replies, err := s.redis.Run(ctx, readMirror, redis.Call{Keys: s.keys, Args: appendIDs(nil, buyers)})
	if err != nil {
		return r, errors.Join(errMirror, err)
	}
	numbers := []*int64{&r.Version, &r.Free, &r.base, &r.known}
	for i, number := range numbers {
		*number, err = strconv.ParseInt(replies[0][i], 10, 64)
		if err != nil {
			return reading{}, errors.Join(errMirror, err)
		}
	}
	for _, holds := range replies[0][len(numbers):] {
		r.holders = append(r.holders, holds == "1")
	}
	return r, nil
}

// apply says what kind of update it is only with the last of its holders.
func (s shared) apply(ctx context.Context, u update) error {
	for rest := u.holders; ; u.reset = false {
		some, kind := rest[:min(len(rest), holdersPerCall)], u.kind
		rest = rest[len(some):]
		if len(rest) > 0 {
			kind = ""
		}
		args := []string{
			strconv.FormatBool(u.reset), string(kind), strconv.FormatInt(u.Version, 10), strconv.FormatInt(u.Free, 10),
		}
		if _, err := s.redis.Run(ctx, applyUpdate, redis.Call{Keys: s.keys, Args: appendIDs(args, some)}); err != nil {
			return errors.Join(errMirror, err)
		}
		if len(rest) == 0 {
			return nil
		}
	}
}

func appendIDs(args []string, ids []id.ID) []string {
	for _, each := range ids {
		args = append(args, each.String())
	}
	return args
}
