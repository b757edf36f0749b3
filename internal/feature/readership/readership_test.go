package readership_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/traffic"
)

const firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"

func open(c *apptest.Client, p apptest.Post, referrer string) {
	c.WithHeader("User-Agent", firefox).WithHeader("Referer", referrer).At("GET", "/p/"+p.ID, nil).Want(http.StatusOK)
}

func TestViewsCountPeopleApartFromBotsByDayAndReferrer(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor()
	p, other := amy.Publish("Title"), amy.Publish("Other")
	site.Clock.Advance(time.Until(time.Now().Add(24 * time.Hour).Truncate(24 * time.Hour).Add(time.Hour)))
	amy = amy.SignIn()
	first := site.Clock.Now().UTC()

	open(visitor, p, "https://www.Zhihu.com/question/1?token=secret")
	open(site.Member("bob").Browser(), p, "https://zhihu.com/")
	open(amy.Browser(), p, "")
	visitor.WithHeader("User-Agent", "Googlebot/2.1").At("GET", p.URL, nil)
	person := visitor.WithHeader("User-Agent", firefox)
	person.WithHeader("Sec-Purpose", "prefetch").At("GET", p.URL, nil)
	person.At("HEAD", p.URL, nil)
	person.At("GET", p.URL+"?sort=new", nil)
	site.Clock.Advance(24 * time.Hour)
	open(visitor, p, "")
	site.Restart() // which saves what is buffered

	amy = amy.SignIn()
	apptest.Equal(t, "statistics", amy.PostStats(p), apptest.PostStats{
		Views: 3, Bots: 2,
		ByDay: []apptest.Views{
			{Date: first.Format(time.DateOnly), Views: 2, Bots: 2},
			{Date: first.AddDate(0, 0, 1).Format(time.DateOnly), Views: 1},
		},
		Referrers: []apptest.Views{{Name: "zhihu.com", Views: 2}, {Name: "direct", Views: 1}},
	})
	apptest.Equal(t, "another post's", amy.PostStats(other).Views, 0)
	apptest.Contains(t, amy.Browser().Get("/p/"+p.ID+"/stats").Want(http.StatusOK).Body, "zhihu.com", true)
	apptest.Contains(t, amy.Exported("post_views.json"), `"zhihu.com":2`, true)
	site.Admin("root").Get(p.Path()+"/stats").Problem(403, "not_author_of_stats")

	open(visitor, p, "")
	amy.Delete(p.Path())
	amy.PostStats(other)
	site.Drain()
	apptest.Equal(t, "left after deletion", site.Rows("post_views")+site.Rows("post_referrers"), 0)
}

func TestConcurrentViewsAllCountAndMadeUpReferrersAreBounded(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Title")
	const readers, each = 8, 20
	apptest.Together(readers, func(i int) {
		for j := range each {
			open(site.Visitor(), p, "https://spam"+strconv.Itoa(i*each+j)+".example/")
		}
		amy.PostStats(p)
	})
	stats, sum := amy.PostStats(p), 0
	for _, share := range stats.Referrers {
		sum += share.Views
	}
	apptest.Are(t, "views, and those of all referrers", []int{stats.Views, sum}, readers*each, readers*each)
	apptest.Equal(t, "rows", site.Rows("post_referrers"), traffic.MaxNames+1)
}
