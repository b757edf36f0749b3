// Package live passes hints to the connections that a member has open. A hint
// names what changed and holds no content: each connection loads that as its
// own viewer, and a client that misses one catches up from the API.
package live

import (
	"slices"
	"sync"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
)

// The limits on connections.
const (
	MaxPerMember = 20
	MaxTotal     = 50_000
	// MaxWaiting hints may wait for one connection; a reader so slow is dropped.
	MaxWaiting = 1000
)

var errTooMany = fault.New(fault.TooMany, "too_many_connections",
	"You have {max} live connections open already. Close one first.").
	With("max", MaxPerMember).After(30 * time.Second)

// Topic is what a hint is about.
type Topic string

// The topics. Every hint but Stock also says that the badges may have changed.
const (
	Badges       Topic = "badges"
	Message      Topic = "message"
	Conversation Topic = "conversation" // something was read or deleted in the one with member ID
	Notification Topic = "notification"
	Order        Topic = "order"
	Subscription Topic = "subscription"
	Stock        Topic = "stock" // of the drop with ID, for those who watch it
)

// Hint says that something has changed.
type Hint struct {
	Topic Topic
	ID    id.ID
}

// CloseReason is why the hub drops a connection.
type CloseReason int

// The reasons to drop a connection.
const (
	LoginEnded CloseReason = iota + 1
	TooSlow
	ShuttingDown
	Missed // hints from other nodes may not have arrived
)

// Connection is one member's open socket.
type Connection struct {
	Member, Login id.ID
	// Deliver is called with the hints that have gathered, never twice at once.
	Deliver func([]Hint)
	// End is called at most once, on a goroutine of its own.
	End func(CloseReason)

	watching   id.ID
	waiting    []Hint
	delivering bool
}

// Hub knows this process's connections. Sending never waits for one of them, and
// an idle connection has no goroutine here.
type Hub struct {
	relay *relay // nil if there are no other nodes

	mu       sync.Mutex
	members  map[id.ID][]*Connection
	watchers map[id.ID]map[*Connection]struct{}
	total    int
	closed   bool
	busy     sync.WaitGroup
}

// Join adds a connection.
func (h *Hub) Join(c *Connection) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.closed || h.total >= MaxTotal:
		return fault.ErrBusy
	case len(h.members[c.Member]) >= MaxPerMember:
		return errTooMany
	case h.members == nil:
		h.members, h.watchers = map[id.ID][]*Connection{}, map[id.ID]map[*Connection]struct{}{}
	}
	h.members[c.Member] = append(h.members[c.Member], c)
	h.total++
	return nil
}

// Leave removes a connection that has closed by itself.
func (h *Hub) Leave(c *Connection) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.remove(c)
}

// Send passes a hint to all of a member's connections. Call it after the commit.
func (h *Hub) Send(member id.ID, hint Hint) { h.announce(notice{Member: member, Hint: hint}) }

func (h *Hub) apply(n notice) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if n.Member == 0 {
		for c := range h.watchers[n.Hint.ID] {
			h.offer(c, n.Hint)
		}
	}
	for _, c := range slices.Clone(h.members[n.Member]) {
		if n.Hint.Topic != "" {
			h.offer(c, n.Hint)
		} else if slices.Contains(n.Logins, c.Login) {
			h.end(c, LoginEnded)
		}
	}
}

// SendTo passes a hint to one connection.
func (h *Hub) SendTo(c *Connection, hint Hint) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if slices.Contains(h.members[c.Member], c) {
		h.offer(c, hint)
	}
}

// Watch subscribes a connection to what is broadcast about one thing, instead of the
// last that it watched. 0 is nothing.
func (h *Hub) Watch(c *Connection, thing id.ID) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unwatch(c)
	if thing == 0 || !slices.Contains(h.members[c.Member], c) {
		return
	}
	if h.watchers[thing] == nil {
		h.watchers[thing] = map[*Connection]struct{}{}
	}
	c.watching, h.watchers[thing][c] = thing, struct{}{}
}

// Broadcast passes a hint to the connections that watch its ID.
func (h *Hub) Broadcast(hint Hint) { h.announce(notice{Hint: hint}) }

func (h *Hub) unwatch(c *Connection) {
	delete(h.watchers[c.watching], c)
	if len(h.watchers[c.watching]) == 0 {
		delete(h.watchers, c.watching)
	}
	c.watching = 0
}

// EndLogins drops the connections that some of a member's logins opened.
func (h *Hub) EndLogins(member id.ID, logins ...id.ID) {
	h.announce(notice{Member: member, Logins: logins})
}

// Len returns the number of connections.
func (h *Hub) Len() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.total
}

// Close drops every connection, and returns when none is being served.
func (h *Hub) Close() {
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	h.endAll(ShuttingDown)
	h.busy.Wait()
}

func (h *Hub) endAll(why CloseReason) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, connections := range h.members {
		for _, c := range slices.Clone(connections) {
			h.end(c, why)
		}
	}
}

func (h *Hub) offer(c *Connection, hint Hint) {
	switch {
	case slices.Contains(c.waiting, hint):
	case len(c.waiting) == MaxWaiting:
		h.end(c, TooSlow)
	default:
		c.waiting = append(c.waiting, hint)
		if !c.delivering {
			c.delivering = true
			h.busy.Go(func() { h.deliver(c) })
		}
	}
}

func (h *Hub) deliver(c *Connection) {
	for {
		h.mu.Lock()
		hints := c.waiting
		c.waiting, c.delivering = nil, len(hints) > 0
		h.mu.Unlock()
		if len(hints) == 0 {
			return
		}
		c.Deliver(hints)
	}
}

func (h *Hub) end(c *Connection, why CloseReason) {
	h.remove(c)
	h.busy.Go(func() { c.End(why) })
}

func (h *Hub) remove(c *Connection) {
	h.unwatch(c)
	before := h.members[c.Member]
	rest := slices.DeleteFunc(before, func(other *Connection) bool { return other == c })
	h.total -= len(before) - len(rest)
	c.waiting = nil
	if len(rest) == 0 {
		delete(h.members, c.Member)
	} else {
		h.members[c.Member] = rest
	}
}
