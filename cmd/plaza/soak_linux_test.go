//go:build e2e

package main

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/db"
)

var (
	soak  = flag.Duration("soak", 0, "how long the soak lasts; without it there is none")
	pause = flag.Duration("pause", 500*time.Millisecond, "how long a member rests between writes in the soak")
	shelf = flag.Int("shelf", 10_000, "how many posts the site has before the soak")
)

// megabytes reads one figure of the process's memory, such as RssAnon.
func (s *server) megabytes(t *testing.T, name string) float64 {
	t.Helper()
	status := apptest.File(t, fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	kilobytes, err := strconv.ParseFloat(string(regexp.MustCompile(name + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	must(t, err)
	return kilobytes / 1024
}

func (s *server) number(t *testing.T, series string) float64 {
	t.Helper()
	n, err := strconv.ParseFloat(s.metric(t, series), 64)
	must(t, err)
	return n
}

// gauge is something that must not grow with time.
type gauge struct {
	name    string
	noise   float64
	read    func() float64
	samples []float64
}

// judge compares the last quarter with the second: in the first, the caches and the WAL fill.
func (g *gauge) judge(t *testing.T) {
	t.Helper()
	var medians []float64
	for quarter := range slices.Chunk(g.samples, len(g.samples)/4) {
		medians = append(medians, slices.Sorted(slices.Values(quarter))[len(quarter)/2])
	}
	t.Logf("%s: %.1f by quarter, %.1f at most", g.name, medians, slices.Max(g.samples))
	if medians[3] > 1.2*medians[1]+g.noise {
		t.Errorf("%s grew from %.1f to %.1f", g.name, medians[1], medians[3])
	}
}

// publishShelf publishes the posts that a soak begins with, each of 1 KB, and returns their pages' addresses.
func publishShelf(site *apptest.Site) []string {
	const writers = 8
	pages, authors := make([]string, *shelf), make([]*apptest.Client, writers)
	for w := range authors {
		authors[w] = site.Member(fmt.Sprint("author", w))
	}
	apptest.Together(writers, func(w int) {
		for i := w; i < len(pages); i += writers {
			body := strings.Repeat(fmt.Sprintf("Some words on topic%d, 关于第 %d 个话题。", i%500, i%300), 20)
			pages[i] = "/p/" + authors[w].Publish(fmt.Sprint("Old post ", i), apptest.JSON{"body": body}).ID
		}
	})
	site.Drain()
	return pages
}

// browse is what a member does between two writes of a soak.
func (a *actor) browse(link apptest.Link, pages []string) {
	me := a.Via((*a.traffic.nodes.Load())[0])
	me.WithTokens(apptest.Tokens{}).At("GET", pages[a.random.IntN(len(pages))], nil).Want(http.StatusOK)
	switch a.random.IntN(8) {
	case 0:
		me.Get("/search?q=words").Want(http.StatusOK)
	case 1:
		me.WithTokens(apptest.Tokens{}).At("GET", "/", nil).Want(http.StatusOK)
	case 2:
		me.WithHeader("User-Agent", apptest.Person).At("GET", link.Short(), nil).Want(http.StatusFound)
	case 3:
		socket, r := me.Dial()
		if r.Want(http.StatusSwitchingProtocols); socket != nil {
			_ = socket.Conn.CloseNow() // as a phone that loses its network
		}
	case 4:
		me.Get("/feed/following").Want(http.StatusOK)
	default:
		me.Read(apptest.Page[apptest.Post](me, "/posts", nil).Items[0])
	}
	if a.serial%200 == 0 { // long before the access token runs out
		a.Client = a.WithTokens(apptest.As[apptest.Tokens](
			me.Do("POST", "/auth/refresh", apptest.JSON{"refresh_token": a.Tokens.Refresh}).Want(http.StatusOK)))
	}
	time.Sleep(*pause)
}

func TestSoakLeavesMemoryGoroutinesWALAndOutboxFlat(t *testing.T) {
	if *soak == 0 {
		t.Skip("make test-soak runs this")
	}
	const samples = 240
	site := newEmbedded(t)
	pages := publishShelf(site.Site)
	tr := newTraffic(t, site.Site, *seed, int(*soak/(4*time.Second)))
	link := tr.creator.Shorten("https://example.com/")
	tr.between = func(a *actor) { a.browse(link, pages) }
	s := site.launch()
	gauges := []*gauge{
		{name: "private memory (MB)", noise: 2, read: func() float64 { return s.megabytes(t, "RssAnon") }},
		{
			name: "Go's heap (MB)", noise: 2,
			read: func() float64 { return s.number(t, "go_memstats_heap_inuse_bytes") / (1 << 20) },
		},
		{name: "goroutines", noise: 2, read: func() float64 { return s.number(t, "go_goroutines") }},
		{name: "open files", noise: 2, read: func() float64 { return s.number(t, "process_open_fds") }},
		{name: "pending events", noise: 20, read: func() float64 { return s.number(t, "plaza_outbox_pending") }},
		{name: "WAL (MB)", read: func() float64 {
			info, err := os.Stat(filepath.Join(site.config.Data, db.FileName+"-wal"))
			must(t, err)
			return float64(info.Size()) / (1 << 20)
		}},
	}
	started := s.number(t, "process_cpu_seconds_total")
	tr.aim(s.address())
	tr.start()
	for tick := time.Tick(*soak / samples); len(gauges[0].samples) < samples; {
		<-tick
		for _, g := range gauges {
			g.samples = append(g.samples, g.read())
		}
	}
	tr.stop()
	t.Logf("%d writes, and %.1f s of the server's CPU time", tr.answered.Load(),
		s.number(t, "process_cpu_seconds_total")-started)
	for _, g := range gauges {
		g.judge(t)
	}
	apptest.Equal(t, "failed requests", tr.failed.Load(), 0)
	site.retire(s)
	site.Drain()
	tr.creator = tr.creator.SignIn()
	tr.verify(site.Address)
	site.check()
}
