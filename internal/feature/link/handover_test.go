package link_test

import (
	"strconv"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/link"
	"plaza/internal/infra/broker/brokertest"
)

func TestAWebNodesClicksAreCountedOnceByWorkersWhateverNATSDoes(t *testing.T) {
	t.Parallel()
	server := brokertest.Start(t)
	site := apptest.Start(t, apptest.WebNode(t), func(c *apptest.Config) { c.NATSURL = server.URL })
	atNoon(site)
	amy := site.Member("amy")
	links := make([]apptest.Link, 20)
	for i := range links {
		links[i] = amy.Shorten(target + strconv.Itoa(i))
	}
	want := 0
	for _, round := range []struct {
		each   int // 100 make the site busy
		mishap func()
	}{{1, func() {}}, {100, func() {}}, {100, server.Wipe}, {1, server.Kill}} {
		for _, l := range links {
			visit(t, site, l, round.each, func(int) link.Visit { return link.Visit{UserAgent: apptest.Person} })
		}
		apptest.Equal(t, "handing over", site.Links.HandOverClicks(t.Context()), nil)
		apptest.Equal(t, "links that the web node left alone", site.Rows("links WHERE clicks = $1", want), len(links))
		round.mishap()
		site.Clock.Advance(11 * time.Second)
		site.Drain()
		want += round.each
		apptest.Equal(t, "links with the right count", site.Rows("links WHERE clicks = $1", want), len(links))
		apptest.Equal(t, "batches left", site.Rows("click_batches"), 0)
	}
}
