package link_test

import (
	"fmt"
	"math"
	"net/netip"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/traffic"
	"plaza/internal/feature/link"
)

type Share = apptest.Share

// atNoon moves the clock away from midnight, and returns that day.
func atNoon(site *apptest.Site) time.Time {
	noon := site.Clock.Now().UTC().Truncate(24 * time.Hour).Add(36 * time.Hour)
	site.Clock.Advance(noon.Sub(site.Clock.Now()))
	return noon
}

func visit(t *testing.T, site *apptest.Site, l apptest.Link, n int, by func(i int) link.Visit) {
	t.Helper()
	for i := range n {
		if _, err := site.Links.Follow(t.Context(), l.Code, new(by(i))); err != nil {
			t.Fatal(err)
		}
	}
}

func TestClicksAreBrokenDownWithoutKeepingAnAddress(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, func(c *apptest.Config) {
		c.TrustedProxies, c.CountryHeader = []string{"127.0.0.1"}, "CF-IPCountry"
	})
	today := atNoon(site)
	amy := site.Member("amy")
	l := amy.Shorten(target)
	const weChat = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 " +
		"MicroMessenger/8.0.49"
	from := func(address, agent string) *apptest.Client {
		return site.Visitor().WithHeader("X-Forwarded-For", address).WithHeader("User-Agent", agent)
	}
	for range 2 {
		from("203.0.113.7", weChat).WithHeader("CF-IPCountry", "cn").WithHeader("Referer",
			"https://www.Zhihu.com/q/1?token=SECRET").At("GET", l.Short(), nil)
	}
	from("203.0.113.8", apptest.Person).WithHeader("CF-IPCountry", "<b").At("GET", l.Short(), nil)
	from("203.0.113.9", apptest.Person).At("HEAD", l.Short(), nil).Want(302)
	from("203.0.113.9", "Googlebot/2.1").At("GET", l.Short(), nil).Want(302)
	apptest.Equal(t, "stats", amy.Stats(l), apptest.LinkStats{
		Clicks: 3, Bots: 1, Visitors: 2,
		ByDay:   []apptest.Clicks{{Date: today.Format(time.DateOnly), Clicks: 3, Bots: 1, Visitors: 2}},
		ByMonth: []apptest.Clicks{}, Referrers: []Share{{Name: "zhihu.com", Clicks: 2}, {Name: "direct", Clicks: 1}},
		Devices:   []Share{{Name: "mobile", Clicks: 2}, {Name: "desktop", Clicks: 1}},
		Browsers:  []Share{{Name: "WeChat", Clicks: 2}, {Name: "Chrome", Clicks: 1}},
		Countries: []Share{{Name: "CN", Clicks: 2}},
	})
	apptest.Equal(t, "the link's clicks", apptest.As[apptest.Link](amy.Get(l.Path())).Clicks, 3)

	// The same visitor is still one after a restart, whose shutdown saves the click. Now no proxy is trusted.
	from("203.0.113.7", weChat).At("GET", l.Short(), nil)
	site.Restart(func(c *apptest.Config) { c.TrustedProxies = []string{"10.0.0.1"} })
	from("203.0.113.7", "curl/8").At("GET", l.Short(), nil)
	site.Visitor().WithHeader("User-Agent", apptest.Person).WithHeader("CF-IPCountry", "US").At("GET", l.Short(), nil)
	stats := amy.SignIn().Stats(l)
	apptest.Are(t, "clicks, visitors, countries", []int{stats.Clicks, stats.Visitors, len(stats.Countries)}, 5, 3, 1)
}

func TestOldDaysAreRolledUpAndTheirVisitorsForgotten(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Clock.Advance(time.Until(time.Date(time.Now().Year()+1, time.March, 10, 12, 0, 0, 0, time.UTC)))
	amy := site.Member("amy")
	l := amy.Shorten(target)
	for range 3 {
		site.Click(l)
		site.Click(l)
		amy.SignIn().Stats(l)
		site.Drain()
		site.Clock.Advance(24 * time.Hour)
	}
	site.Drain()
	apptest.Are(t, "salts and hashes",
		[]int{site.Rows("click_salts"), site.Rows("link_stats WHERE sketch IS NOT NULL")}, 0, 0)
	before := amy.SignIn().Stats(l)
	apptest.Are(t, "days and visitors", []int{len(before.ByDay), before.Visitors}, 3, 3)

	site.Clock.Advance(93 * 24 * time.Hour)
	site.Drain()
	amy = amy.SignIn()
	before.ByDay, before.ByMonth = []apptest.Clicks{}, []apptest.Clicks{
		{Date: before.ByDay[0].Date[:7], Clicks: 6, Visitors: 3},
	}
	apptest.Equal(t, "stats", amy.Stats(l), before)
	apptest.Equal(t, "rows", site.Rows("link_stats"), 1)
	amy.Delete(l.Path())
	site.Drain()
	apptest.Equal(t, "rows", site.Rows("link_stats"), 0)
}

func TestACrowdIsCountedInBoundedRoom(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	atNoon(site)
	amy := site.Member("amy")
	l := amy.Shorten(target)
	const people = 20_000
	for range 2 {
		visit(t, site, l, people, func(i int) link.Visit {
			return link.Visit{
				Address: netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)}), UserAgent: apptest.Person,
				Referrer: fmt.Sprintf("https://r%d.example/", i),
			}
		})
		amy.Stats(l)
	}
	stats, referred := amy.Stats(l), 0
	for _, share := range stats.Referrers {
		referred += share.Clicks
	}
	apptest.Are(t, "clicks, and by referrer", []int{stats.Clicks, referred}, 2*people, 2*people)
	if math.Abs(float64(stats.Visitors)/people-1) > 0.12 ||
		site.Rows("link_stats WHERE length(detail) + length(sketch) > 12000") > 0 { // over five standard errors
		t.Errorf("%d visitors, %d referrers", stats.Visitors, len(stats.Referrers))
	}
}

func TestAFullBufferDropsClicksAndCountsThem(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Damaged)
	amy := site.Member("amy")
	l := amy.Shorten(target)
	site.Exec("ALTER TABLE click_batches RENAME TO broken") // so that nothing can be saved
	const clicks = 3 * traffic.MaxBuffered
	visit(t, site, l, clicks, func(int) link.Visit { return link.Visit{} })
	site.Exec("ALTER TABLE broken RENAME TO click_batches")
	bots, dropped := amy.Stats(l).Bots, int(site.Links.Dropped())
	if bots < traffic.MaxBuffered || dropped == 0 || bots+dropped != clicks {
		t.Errorf("%d counted and %d dropped", bots, dropped)
	}
}

func TestAnAuthorSeesWhoseSharesBroughtReaders(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, cat := site.Member("amy"), site.Member("bob"), site.Member("cat")
	p := amy.Publish("Post")
	cat.Shorten(p.URL)
	l := bob.Shorten(p.URL + "?from=weibo")
	site.Click(l)
	bob.Stats(l)
	type sharer struct {
		User   struct{ Username string }
		Clicks int
	}
	apptest.Equal(t, "shares", fmt.Sprint(apptest.All[sharer](amy, p.Path()+"/shares")), "[{{bob} 1}]")
	bob.Get(p.Path() + "/shares").Want(404)
}
