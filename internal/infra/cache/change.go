package cache

import (
	"context"
	"encoding/json"

	"plaza/internal/infra/db"
	"plaza/internal/infra/redis"
)

const channel = "forget"

// change is what one transaction outdates on a site with Redis.
type change struct {
	redis  *redis.Client
	shared []redis.Call
	drops  []func()
	keys   map[string][]json.RawMessage // by cache
}

// changeIn returns the transaction's change. It is applied even if the transaction
// fails, since a commit whose answer was lost may have happened.
func (g *Group) changeIn(tx *db.Tx) *change {
	return tx.Once(g.redis, func() any {
		c := &change{redis: g.redis, keys: map[string][]json.RawMessage{}}
		tx.AfterEnd(c.apply)
		return c
	}).(*change)
}

func (c *change) deleteShared(cache, key string) {
	c.shared = append(c.shared, redis.Call{Keys: []string{sharedKey(c.redis, cache, key)}})
}

// apply empties Redis first, or a node could fill its memory from there again.
func (c *change) apply() {
	ctx := context.Background()
	c.redis.Update(ctx, remove, c.shared...)
	for _, drop := range c.drops {
		drop()
	}
	message, err := json.Marshal(c.keys)
	if err != nil || c.redis.Publish(ctx, channel, string(message)) != nil {
		c.redis.InvalidateAll()
	}
}

// receive applies another node's change to this one's memory.
func (g *Group) receive(message string) {
	var keys map[string][]json.RawMessage
	if json.Unmarshal([]byte(message), &keys) != nil {
		g.flushMutable()
	}
	for _, m := range g.members {
		for _, key := range keys[m.cacheName()] {
			m.dropEncoded(key)
		}
	}
}
