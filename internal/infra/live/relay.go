package live

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"plaza/internal/core/id"
	"plaza/internal/infra/redis"
)

const (
	channel = "live"
	// maxUnsent notices may wait to go to the other nodes, and maxPerMessage go at once.
	maxUnsent     = 10_000
	maxPerMessage = 500
)

// notice is a call on a hub, as it travels to the others.
type notice struct {
	Member id.ID   `json:"member,omitzero"` // 0 for the hint's watchers
	Hint   Hint    `json:"hint,omitzero"`
	Logins []id.ID `json:"logins,omitzero"` // that have ended
}

// relay sends notices in the background, so that Redis never holds up a write.
type relay struct {
	redis   *redis.Client
	unsent  chan notice
	sending atomic.Bool
}

// NewHub returns a hub that also reaches the connections of other nodes, unless client is nil.
func NewHub(client *redis.Client) *Hub {
	h := new(Hub)
	if client != nil {
		h.relay = &relay{redis: client, unsent: make(chan notice, maxUnsent)}
		client.Listen(channel, h.receive)
		client.OnReconnect(func() { h.endAll(Missed) })
	}
	return h
}

func (h *Hub) receive(message string) {
	var notices []notice
	if json.Unmarshal([]byte(message), &notices) == nil {
		for _, n := range notices {
			h.apply(n)
		}
	}
}

// announce applies a notice here, and passes it on.
func (h *Hub) announce(n notice) {
	h.apply(n)
	if h.relay == nil {
		return
	}
	select {
	case h.relay.unsent <- n:
	default: // it is only a hint
	}
	if h.relay.sending.CompareAndSwap(false, true) {
		go h.relay.send()
	}
}

func (r *relay) send() {
	for {
		notices := make([]notice, min(len(r.unsent), maxPerMessage))
		for i := range notices {
			notices[i] = <-r.unsent
		}
		if message, err := json.Marshal(notices); err == nil {
			_ = r.redis.Publish(context.Background(), channel, string(message)) // clients catch up once Redis is back
		}
		r.sending.Store(false)
		if len(r.unsent) == 0 || !r.sending.CompareAndSwap(false, true) {
			return
		}
	}
}
