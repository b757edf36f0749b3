//go:build unix && e2e

package main

import (
	"net/http"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"plaza/internal/apptest"
)

// readsBy counts the node's queries that a "standby" or the "primary" answered.
func (n *node) readsBy(t *testing.T, server string) int {
	t.Helper()
	reads, err := strconv.Atoi(n.metric(t, `plaza_standby_reads_total{server="`+server+`"}`))
	must(t, err)
	return reads
}

func TestClusterShowsNothingOldWhileItsStandbyLagsOrIsDown(t *testing.T) {
	t.Parallel()
	skipWithoutCluster(t)
	primary := startPostgres(t)
	standby := startStandby(t, primary.url)
	c := newCluster(t, func(c *apptest.Config) {
		c.DatabaseURL, c.DatabaseReplicaURL, c.OpenSearchURL = primary.url, standby.url, ""
	})
	amy, reader, pest := c.Member("amy"), c.Member("reader"), c.Member("pest")
	reader.Follow(amy)
	first, secret := amy.Publish("Aardvark"), amy.Publish("Badger")
	amy.Comment(first, "One")
	c.Drain()
	c.launch()
	label := `{standby="127.0.0.1:` + standby.port + `"}`
	awaitStandbyAnswers := func(path string) {
		t.Helper()
		eventually(t, "the standby alone to answer "+path, func() bool {
			byStandby, byPrimary := c.a.readsBy(t, "standby"), c.a.readsBy(t, "primary")
			c.a.serving(amy).Get(path).Want(http.StatusOK)
			return c.a.readsBy(t, "standby") > byStandby && c.a.readsBy(t, "primary") == byPrimary
		})
	}
	comments := first.Path() + "/comments?order=oldest"
	link := c.a.serving(amy).Shorten("https://example.com/")
	for _, path := range []string{
		comments, amy.Path() + "/followers", "/search?q=Aardvark", first.Path() + "/stats",
		"/links/" + link.Code + "/stats",
	} {
		awaitStandbyAnswers(path)
	}
	c.a.serving(pest).Read(first) // which puts the post and the relation into Redis
	c.a.serving(pest).Read(secret)

	standby.pauseReplay()
	writer := c.a.serving(amy)
	writer.Publish("Civet")
	writer.Comment(first, "Two")
	writer.Edit(secret, apptest.JSON{"visibility": "private", "version": secret.Version})
	writer.Block(pest)
	c.settle()
	showsAll := func() {
		t.Helper()
		for _, n := range []*node{c.a, c.b} {
			apptest.Are(t, "her comments", n.serving(amy).Bodies(comments), "One", "Two")
			apptest.Equal(t, "her new post is listed",
				slices.Contains(n.serving(amy).Titles(amy.Path()+"/posts"), "Civet"), true)
			apptest.Are(t, "a search for it", n.serving(amy).Titles("/search?q=Civet"), "Civet")
			apptest.Are(t, "the feed", n.serving(reader).Titles("/feed/following"), "Civet", "Aardvark")
			apptest.Are(t, "a search for the private post", n.serving(reader).Titles("/search?q=Badger"))
			n.serving(reader).Get(secret.Path()).Want(http.StatusNotFound)
			n.serving(pest).Get(first.Path()).Want(http.StatusNotFound)
		}
	}
	showsAll()
	eventually(t, "one node to read the timeline that the other has put into Redis", func() bool {
		c.a.serving(reader).Get("/feed/following")
		before := c.b.readsBy(t, "primary")
		apptest.Are(t, "the feed", c.b.serving(reader).Titles("/feed/following"), "Civet", "Aardvark")
		return c.b.readsBy(t, "primary") == before
	})
	standby.await("(SELECT count(*) FROM posts) = 2") // it does lack the new one
	eventually(t, "the lag to show", func() bool {
		lag := c.a.metric(t, "plaza_standby_lag_bytes"+label)
		return lag != "" && lag != "0" && c.a.metric(t, "plaza_standby_up"+label) == "0"
	})

	standby.exec("SELECT pg_wal_replay_resume()")
	awaitStandbyAnswers(comments)
	standby.stop(syscall.SIGQUIT)
	showsAll()
	standby.start()
	awaitStandbyAnswers(comments)
	showsAll()
}
