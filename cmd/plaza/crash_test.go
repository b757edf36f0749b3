//go:build unix && e2e

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/db/dbtest"
)

var (
	kills = flag.Int("kills", 5, "how often to kill the server")
	seed  = flag.Uint64("seed", 1, "decides what the members do and when the kills come; 0 picks one")
)

// embedded is a site on SQLite that makes the members, and then leaves its folder to real processes.
type embedded struct {
	*apptest.Site

	t      *testing.T
	config apptest.Config
}

func newEmbedded(t *testing.T, opts ...apptest.Option) *embedded {
	t.Helper()
	if os.Getenv("PLAZA_DATABASE_URL") != "" {
		t.Skip("this test is for SQLite")
	}
	e := &embedded{t: t}
	e.Site = apptest.Start(t,
		append(opts, func(c *apptest.Config) { c.BaseURL = "http://plaza.test"; e.config = *c })...)
	return e
}

// launch starts a process, which ends with the test at the latest.
func (e *embedded) launch() *server {
	e.t.Helper()
	must(e.t, e.Stop())
	s, err := startServer(e.config.Data, environment(e.config))
	must(e.t, err)
	e.t.Cleanup(s.kill)
	return s
}

// retire stops a process, which must have logged no error, and brings the site back.
func (e *embedded) retire(s *server) {
	e.t.Helper()
	must(e.t, s.terminate())
	must(e.t, s.wait())
	apptest.Contains(e.t, s.log.String(), "level=ERROR", false)
	e.Restart()
}

func plazaCheck(t *testing.T, config apptest.Config) {
	t.Helper()
	check := exec.Command("plaza", "check")
	check.Env = environment(config)
	if out, err := check.CombinedOutput(); err != nil {
		t.Errorf("plaza check: %v\n%s", err, out)
	}
}

// check asks both Plaza and SQLite whether the data is whole.
func (e *embedded) check() {
	e.t.Helper()
	plazaCheck(e.t, e.config)
	apptest.Equal(e.t, "damage to the file", e.Rows("pragma_integrity_check WHERE integrity_check <> 'ok'"), 0)
	apptest.Equal(e.t, "broken references", dbtest.Count(e.t, e.DB, "SELECT count(*) FROM pragma_foreign_key_check"), 0)
}

// killsPerSite keeps the checks as quick at the thousandth kill as at the first, and a site's life within its
// members' limits and logins.
const killsPerSite = 25

func TestKillsAtRandomMomentsLoseNothing(t *testing.T) {
	t.Parallel()
	chosen := *seed
	if chosen == 0 {
		chosen = rand.Uint64()
	}
	t.Logf("seed %d", chosen)
	for done := 0; done < *kills; done += killsPerSite {
		t.Run(fmt.Sprint("from kill ", done+1), func(t *testing.T) {
			t.Parallel()
			killRepeatedly(t, chosen+uint64(done), min(killsPerSite, *kills-done))
		})
	}
}

func killRepeatedly(t *testing.T, seed uint64, times int) {
	random := rand.New(rand.NewPCG(seed, 0))
	site := newEmbedded(t, func(c *apptest.Config) { c.FetchAllow = []string{"127.0.0.1/32"} })
	tr := newTraffic(t, site.Site, seed, 4*times)
	stories := addStories(tr, site.Site)
	for life := range times {
		s := site.launch()
		if tr.aim(s.address()); life == 0 {
			tr.start()
		}
		tr.pass(random.IntN(300))
		time.Sleep(time.Duration(random.Int64N(int64(10 * time.Millisecond)))) // or it would always follow a commit
		s.kill()
		apptest.Contains(t, s.wait().Error(), "level=ERROR", false)
	}
	last := site.launch()
	tr.aim(last.address())
	tr.pass(50)
	eventually(t, "every story to begin", func() bool { return int(stories.begun.Load()) >= len(allStories) })
	tr.stop()
	site.retire(last)

	abandoned := site.Rows("outbox WHERE id > 0 AND attempts > 0")
	site.Clock.Advance(3 * time.Minute) // past the leases of the killed servers
	site.Drain()
	tr.verify(site.Address)
	stories.hooks.verify(tr)
	stories.verify()
	site.check()
	t.Logf("%d kills, %d stories, %d requests answered, %d not, %d events left in a dead server's hands", times,
		stories.begun.Load(), tr.answered.Load(), tr.failed.Load(), abandoned)
}
