package limit

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"strconv"
	"time"

	"plaza/internal/infra/redis"
)

// count is the same algorithm for all nodes. ARGV, in microseconds: now, the change,
// the rule's period, and whether to keep the result. It returns the wait.
var count = redis.NewScript(`
	local now, by, per = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
	local full = math.max(tonumber(redis.pcall('GET', KEYS[1])) or 0, now) + by
	local wait = full - now - per
	if ARGV[4] == 'true' and (wait <= 0 or by < 0) then
		redis.call('SET', KEYS[1], string.format('%.0f', full), 'PX', math.max(math.ceil((full - now) / 1000), 1))
	end
	return {string.format('%.0f', wait)}`)

// Share makes the limiter count in Redis too, where the nodes' counts add up. Each
// node goes on counting what it sees itself, so no limit vanishes with Redis: at
// worst it holds for each node instead of for all together.
func (l *Limiter) Share(client *redis.Client) {
	if l != nil {
		l.redis = client
	}
}

// shared adds actions to the count of all nodes, or only asks, and returns how long to wait.
func (l *Limiter) shared(rule Rule, key string, actions int64, keep bool) time.Duration {
	if l.redis == nil {
		return 0
	}
	digest := sha256.Sum256([]byte(key)) // a key may be an address, of mail or of a machine
	micros := func(n int64) string { return strconv.FormatInt(n, 10) }
	replies, err := l.redis.Run(context.Background(), count, redis.Call{
		Keys: []string{l.redis.Key("limit:" + rule.Name + ":" + base64.RawURLEncoding.EncodeToString(digest[:15]))},
		Args: []string{
			micros(l.now().UnixMicro()), micros(actions * rule.interval().Microseconds()),
			micros(rule.Per.Microseconds()), strconv.FormatBool(keep),
		},
	})
	if err != nil {
		return 0
	}
	wait, _ := strconv.ParseInt(replies[0][0], 10, 64)
	return time.Duration(wait) * time.Microsecond
}
