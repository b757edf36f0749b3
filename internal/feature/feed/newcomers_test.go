package feed_test

import (
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/account"
	"plaza/internal/feature/feed"
)

func TestANewcomerRanksLastUntilAnEstablishedMemberEngages(t *testing.T) {
	t.Parallel()
	type cast struct {
		site          *apptest.Site
		old, newcomer *apptest.Client
		post          apptest.Post
	}
	for name, promote := range map[string]func(cast){
		"a like":    func(c cast) { c.old.Put(c.post.Path() + "/like") },
		"a comment": func(c cast) { c.old.Comment(c.post, "Welcome") },
		"a follow":  func(c cast) { c.old.Follow(c.newcomer) },
		"a day":     func(c cast) { c.site.Clock.Advance(account.NewcomerFor) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := apptest.Start(t, apptest.RateLimits)
			old, reader := site.Member("old"), site.Member("reader")
			tagged := apptest.JSON{"tags": []string{"go"}}
			established := old.Publish("Established", tagged)
			site.Clock.Advance(account.NewcomerFor + time.Hour)
			old, reader = old.SignIn(), reader.SignIn()
			reader.Read(established)

			newcomer, puppet := site.Member("newcomer"), site.Member("puppet")
			p := newcomer.Publish("Fresh", apptest.JSON{"tags": []string{"go", "spam"}})
			puppet.Put(p.Path() + "/like")
			puppet.Follow(newcomer)
			site.Admin("root").Block(newcomer)
			leads := func(want bool) {
				t.Helper()
				site.Drain()
				site.Clock.Advance(feed.PromotionPeriod)
				site.Drain()
				reader = reader.SignIn()
				for _, path := range []string{"/", "/api/v1/posts?sort=hot", "/api/v1/feed/for-you"} {
					who := reader
					if path == "/" {
						who = site.Visitor()
					}
					body := who.At("GET", path, nil).Want(200).Body
					apptest.Contains(t, body, "Fresh", true)
					first := strings.Index(body, "Fresh") < strings.Index(body, "Established")
					apptest.Equal(t, "it leads "+path, first, want)
				}
				apptest.Contains(t, reader.Get("/feed/people").Want(200).Body, "newcomer", want)
				apptest.Contains(t, reader.Get(established.Path()+"/related").Want(200).Body, "Fresh", want)
				apptest.Contains(t, reader.Get("/tags/hot").Want(200).Body, "spam", want)
			}
			leads(false)
			promote(cast{site, old, newcomer, p})
			leads(true)
		})
	}
}
