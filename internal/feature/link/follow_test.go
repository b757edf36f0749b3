package link_test

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"plaza/internal/apptest"
)

func loads(site *apptest.Site) uint64 {
	for _, c := range site.Caches.Stats() {
		if c.Name == "links" {
			return c.Loads
		}
	}
	return 0
}

func TestEditsExpiryAndTakedownApplyAtOnce(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	l := amy.Shorten(target, JSON{"expires_at": site.Clock.Now().Add(time.Minute)})
	leadsTo(t, site.Click(l), target)
	amy.Do("PATCH", l.Path(), JSON{"url": "https://moved.example/"}).Want(200)
	leadsTo(t, site.Click(l), "https://moved.example/")
	amy.Do("PATCH", l.Path(), JSON{"disabled": true}).Want(200)
	apptest.Contains(t, site.Click(l).Want(410).Body, "moved.example", false)
	amy.Do("PATCH", l.Path(), JSON{"disabled": false}).Want(200)
	site.Click(l).Want(302)
	site.Clock.Advance(time.Minute)
	apptest.Contains(t, site.Click(l).Want(410).Body, "has expired", true)
	amy.Do("PATCH", l.Path(), JSON{"title": "Still editable"}).Want(200)
	amy.Do("PATCH", l.Path(), JSON{"expires_at": nil}).Want(200)
	site.Click(l).Want(302)

	site.Restart(func(c *apptest.Config) { c.BlockedDomains = []string{"moved.example"} })
	site.Click(l).Want(410)
	apptest.Equal(t, "state", apptest.As[apptest.Link](amy.SignIn().Get(l.Path())).State, "blocked")
}

func TestAQueryIsForwardedUnchangedOnlyIfAskedFor(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	for address, want := range map[string]string{
		target: target + "?my%20key=1&a+b", target + "?x=1#top": target + "?x=1&my%20key=1&a+b#top",
		target + "#a?b": target + "?my%20key=1&a+b#a?b",
	} {
		leadsTo(t,
			site.Visitor().At("GET", amy.Shorten(address, JSON{"forward_query": true}).Short()+"?my%20key=1&a+b", nil),
			want)
		leadsTo(t, site.Visitor().At("GET", amy.Shorten(address).Short()+"?my%20key=1", nil), address)
	}
}

func TestBotsAndHEADSpendNothingOfACap(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, person := site.Member("amy"), site.Visitor().WithHeader("User-Agent", apptest.Person)
	l := amy.Shorten(target, JSON{"max_clicks": 1})
	for _, answer := range []*apptest.Response{
		site.Visitor().WithHeader("User-Agent", "Twitterbot/1.0").At("GET", l.Short(), nil),
		site.Visitor().WithHeader("User-Agent", "facebookexternalhit/1.1").At("GET", l.Short(), nil),
		person.At("HEAD", l.Short(), nil),
	} {
		apptest.Contains(t, fmt.Sprint(answer.Want(200).Header, answer.Body), "example.com", false)
	}
	leadsTo(t, site.Click(l), target)
	site.Click(l).Want(410)
	stats := amy.Stats(l)
	apptest.Are(t, "clicks and bots", []int{stats.Clicks, stats.Bots}, 1, 2)

	amy.Do("PATCH", l.Path(), JSON{"max_clicks": 2}).Want(200)
	apptest.Equal(t, "a misjudged person",
		site.Visitor().At("POST", l.Short(), url.Values{}).Want(303).Header.Get("Location"), target)
	site.Click(l).Want(410)
}

func TestConcurrentClicksSpendExactlyTheCapAlsoAcrossARestart(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	l := site.Member("amy").Shorten(target, JSON{"max_clicks": 10})
	click := func(int) *apptest.Response { return site.Click(l) }
	apptest.Race(3, click)
	site.Restart()
	apptest.Equal(t, "answers", apptest.Race(60, click), map[int]int{302: 7, 410: 53})
}

func TestAPasswordGuardsTheTarget(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits)
	amy := site.Member("amy")
	l := amy.Shorten(target, JSON{"password": "芝麻开门", "max_clicks": 2})
	try := func(password string) *apptest.Response {
		return site.Visitor().At("POST", l.Short(), url.Values{"password": {password}, "from": {"https://weibo.com/x"}})
	}
	apptest.Contains(t, site.Click(l).Want(200).Body+try("wrong").Want(403).Body+try("").Want(403).Body,
		"example.com", false)
	apptest.Contains(t, amy.Get(l.Path()).Body, "argon", false)
	apptest.Equal(t, "Location", try("芝麻开门").Want(303).Header.Get("Location"), target)
	apptest.Are(t, "referrers", amy.Stats(l).Referrers, apptest.Share{Name: "weibo.com", Clicks: 1})
	apptest.Equal(t, "guesses", apptest.Race(12, func(int) *apptest.Response { return try("wrong") }),
		map[int]int{403: 8, 429: 4})

	amy.Do("PATCH", l.Path(), JSON{"password": nil}).Want(200)
	leadsTo(t, site.Click(l), target)
}

func TestAScanDoesNotLoadTheDatabase(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits)
	l := site.Member("amy").Shorten(target)
	for range 10 {
		site.Click(apptest.Link{Code: "unknown"}).Want(404)
	}
	apptest.Equal(t, "loads of one unknown code", loads(site), 1)
	site.Click(l).Want(302)
	answers := map[int]int{}
	for i := range 500 {
		answers[site.Click(apptest.Link{Code: fmt.Sprint("scan", i)}).Status]++
	}
	if answers[429] < 400 || loads(site) > 400 {
		t.Errorf("answers %v after %d loads", answers, loads(site))
	}
	// A cluster's cache forgets in seconds, unless other visitors use the link.
	site.Visitor().WithHeader("X-Forwarded-For", "203.0.113.7").At("GET", l.Short(), nil).Want(302)
	leadsTo(t, site.Click(l), target)
}
