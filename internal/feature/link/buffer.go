package link

import (
	"net/netip"

	"plaza/internal/core/agent"
	"plaza/internal/core/id"
	"plaza/internal/core/traffic"
)

// click is a visit as it waits in memory, the only place that its address ever is.
type click struct {
	link                         id.ID
	day                          int64
	address                      netip.Addr
	userAgent, referrer, country string
	bot, person                  bool // whatever its agent says
}

func (s *Service) record(link id.ID, v *Visit) {
	if v.Peek {
		return
	}
	c := click{
		link: link, day: traffic.Day(s.db.Now()), address: v.Address, userAgent: agent.Shorten(v.UserAgent),
		referrer: traffic.Host(v.Referrer), bot: v.Prefetch, person: v.Confirmed,
	}
	if len(v.Country) == len("CN") {
		c.country = v.Country
	}
	s.clicks.Add(c)
}

// Dropped returns how many clicks this process has had no room for.
func (s *Service) Dropped() int64 { return s.clicks.Dropped() }
