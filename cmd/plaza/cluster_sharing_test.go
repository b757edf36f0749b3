//go:build unix && e2e

package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/db/dbtest"
	"plaza/internal/infra/picture/picturetest"
)

func TestClusterAChangeOnOneNodeHoldsOnTheOther(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	mod, reader, crowd := c.Moderator("mod"), c.Member("reader"), c.Crowd(12)
	c.launch()
	mod, reader = c.a.serving(mod), c.b.serving(reader)
	for i, trouble := range []struct {
		name   string
		begin  func()
		within time.Duration
	}{
		{"with all well", func() {}, time.Second},
		{"when the writer cannot reach Redis", c.a.redis.Cut, 5 * time.Second},
		{"when the reader's Redis falls silent", c.b.redis.Stall, 5 * time.Second},
		{"when the writer's Redis falls silent", c.a.redis.Stall, 5 * time.Second},
	} {
		c.a.redis.Mend()
		c.b.redis.Mend()
		c.awaitRedis("1")
		author, leaver, spammer := c.a.serving(crowd[3*i]), crowd[3*i+1], crowd[3*i+2]
		edited, hidden, link := author.Publish("Before"), author.Publish("Public"), author.Shorten(
			"https://example.com/")
		linkID := dbtest.Count(t, c.sql, "SELECT id FROM links WHERE code = $1", link.Code)
		changes := map[string]struct {
			make  func()
			holds func() bool
		}{
			"an edit": {
				func() { author.Edit(edited, apptest.JSON{"title": "After", "version": edited.Version}) },
				func() bool { return reader.Read(edited).Title == "After" },
			},
			"a switch to private": {
				func() { author.Edit(hidden, apptest.JSON{"visibility": "private", "version": hidden.Version}) },
				func() bool { return reader.Get(hidden.Path()).Status == http.StatusNotFound },
			},
			"a sign-out": {
				func() { c.a.serving(leaver).Do("POST", "/auth/logout", nil).Want(http.StatusNoContent) },
				func() bool { return c.b.serving(leaver).Get(edited.Path()).Status == http.StatusUnauthorized },
			},
			"a ban": {
				func() {
					mod.Do("PUT", "/admin"+spammer.Path()+"/ban", apptest.JSON{"reason": "Spam"}).
						Want(http.StatusNoContent)
				},
				func() bool { return c.b.serving(spammer).Get(edited.Path()).Status == http.StatusUnauthorized },
			},
			"a takedown": {
				func() {
					mod.Do("POST", fmt.Sprintf("/admin/content/%d/decision", linkID), apptest.JSON{
						"action": "remove", "reason": "Phishing",
					}).Want(http.StatusNoContent)
				},
				func() bool { return reader.At("GET", link.Short(), nil).Header.Get("Location") == "" },
			},
		}
		for name, change := range changes { // which also fills both levels of the cache
			apptest.Equal(t, name+" holds before it is made", change.holds(), false)
		}
		trouble.begin()
		made := map[string]time.Time{}
		for name, change := range changes {
			change.make()
			made[name] = time.Now()
		}
		// Only a request that began after the limit can break the promise, so a slow answer does not.
		for ; len(changes) > 0; time.Sleep(10 * time.Millisecond) {
			for name, change := range changes {
				if late := time.Since(made[name]) > trouble.within; change.holds() {
					delete(changes, name)
				} else if late {
					t.Fatalf("%s, %s did not hold within %v", trouble.name, name, trouble.within)
				}
			}
		}
	}
	c.a.redis.Mend()
}

func TestClusterNeedsNoStickyRouting(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	amy, bob := c.Member("amy"), c.Member("bob")
	c.launch()
	socket := c.b.serving(bob).Listen()
	sent := c.a.serving(amy).Say(bob, "你好")
	apptest.Equal(t, "the message at the other node", apptest.Next[apptest.Message](socket, "message").ID, sent.ID)
	c.a.serving(amy).Follow(bob)
	apptest.Equal(t, "what the worker made of it",
		apptest.Next[apptest.Notification](socket, "notification").Kind, "follow")

	apptest.Are(t, "the feed", c.b.serving(amy).Titles("/feed/following"))
	picture := picturetest.JPEG(t, 60, 40, 1)
	upload := c.a.serving(bob).Announce("image", len(picture))
	c.b.serving(bob).Transfer(upload, picture)
	c.b.serving(bob).Confirm(upload).Want(http.StatusOK)
	c.a.serving(bob).Publish("Lighthouses", apptest.JSON{"media_ids": []string{upload.ID}})
	for _, path := range []string{"/feed/following", "/search?q=lighthouses"} {
		eventually(t, "the post at "+path, func() bool { return len(c.b.serving(amy).Titles(path)) == 1 })
	}

	link := c.a.serving(amy).Shorten("https://example.com/")
	for _, n := range []*node{c.a, c.b, c.b} {
		n.serving(c.Visitor()).WithHeader("User-Agent", apptest.Person).At("GET", link.Short(), nil).
			Want(http.StatusFound)
	}
	eventually(t, "the clicks", func() bool { return c.rows("links WHERE clicks = 3") == 1 })

	c.worker.serving(amy).At("GET", "/readyz", nil).Want(http.StatusOK)
	c.worker.serving(amy).Get("/posts").Want(http.StatusNotFound)
}

func TestClusterSellsExactlyTheStockThroughBothNodes(t *testing.T) {
	t.Parallel()
	const stock, buyers = 40, 120
	c := newCluster(t)
	seller, crowd := c.Seller("sam"), c.Crowd(buyers)
	c.launch()
	d := c.a.serving(seller).Sell(stock)
	tally := apptest.Race(2*buyers, func(i int) *apptest.Response { // everyone tries both
		return []*node{c.a, c.b}[i%2].serving(crowd[i/2]).Bid(d)
	})
	apptest.Equal(t, "new orders", tally[http.StatusCreated], stock)
	apptest.Equal(t, "repeats and refusals", tally[http.StatusOK]+tally[http.StatusConflict], 2*buyers-stock)
	apptest.Equal(t, "buyers", c.rows("(SELECT DISTINCT buyer_id FROM orders) buyers"), stock)
	eventually(t, "the stock", func() bool {
		return c.b.serving(seller).Drop(d).Stock == apptest.Stock{Total: stock, Held: stock}
	})
}

func TestClusterAnswersAWriteAlikeWhicheverNodeGetsItsRepeat(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	amy := c.Member("amy")
	c.launch()
	p := c.a.serving(amy).Publish("Title")
	keyed := amy.WithHeader("Idempotency-Key", rand.Text())
	comment := func(n *node) *apptest.Response {
		return n.serving(keyed).Do("POST", p.Path()+"/comments", apptest.JSON{"body": "Once"})
	}

	answers := make([]*apptest.Response, 8)
	tally := apptest.Race(len(answers), func(i int) *apptest.Response {
		answers[i] = comment([]*node{c.a, c.b}[i%2])
		return answers[i]
	})
	apptest.Equal(t, "answers that say it was made", tally[http.StatusCreated], len(answers))
	c.a.crash()
	last := comment(c.b).Want(http.StatusCreated)
	for _, answer := range answers {
		apptest.Equal(t, "answer", answer.Body, last.Body)
	}
	apptest.Equal(t, "comments", c.rows("comments"), 1)
}
