package link

import (
	"net/netip"
	"strings"
	"sync"

	"plaza/internal/core/agent"
	"plaza/internal/core/id"
)

const (
	// MaxBuffered clicks may wait to be saved, which is some seconds of a full load.
	MaxBuffered = 100_000
	maxHost     = 253
)

// click is a visit as it waits in memory, the only place that its address ever is.
type click struct {
	link                         id.ID
	day                          int64
	address                      netip.Addr
	userAgent, referrer, country string
	bot, person                  bool // whatever its agent says
}

// buffer holds clicks until they are saved. It drops what it has no room for.
type buffer struct {
	mu      sync.Mutex
	clicks  []click
	dropped int64
}

func (s *Service) record(link id.ID, v *Visit) {
	if v.Peek {
		return
	}
	c := click{
		link: link, day: dayOf(s.db.Now()), address: v.Address, userAgent: v.UserAgent, referrer: hostIn(v.Referrer),
		bot: v.Prefetch, person: v.Confirmed,
	}
	if len(c.userAgent) > agent.MaxLength {
		c.userAgent = strings.Clone(c.userAgent[:agent.MaxLength])
	}
	if len(v.Country) == len("CN") {
		c.country = v.Country
	}
	s.clicks.add(c)
}

// hostIn copies the host out of an address, so that the rest need not be kept.
func hostIn(address string) string {
	_, host, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(host, "/?#:"); end >= 0 {
		host = host[:end]
	}
	if len(host) > maxHost {
		return ""
	}
	return strings.Clone(host)
}

func (b *buffer) add(clicks ...click) {
	b.mu.Lock()
	defer b.mu.Unlock()
	room := min(len(clicks), MaxBuffered-len(b.clicks))
	b.clicks = append(b.clicks, clicks[:room]...)
	b.dropped += int64(len(clicks) - room)
}

func (b *buffer) take() []click {
	b.mu.Lock()
	defer b.mu.Unlock()
	clicks := b.clicks
	b.clicks = make([]click, 0, len(clicks))
	return clicks
}

// Dropped returns how many clicks this process has had no room for.
func (s *Service) Dropped() int64 {
	s.clicks.mu.Lock()
	defer s.clicks.mu.Unlock()
	return s.clicks.dropped
}
