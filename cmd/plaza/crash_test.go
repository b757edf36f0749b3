//go:build unix && e2e

package main

import (
	"flag"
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

func TestKillsAtRandomMomentsLoseNothing(t *testing.T) {
	t.Parallel()
	chosen := *seed
	if chosen == 0 {
		chosen = rand.Uint64()
	}
	t.Logf("seed %d", chosen)
	random, site := rand.New(rand.NewPCG(chosen, 0)), newEmbedded(t)
	tr := newTraffic(t, site.Site, chosen, 4**kills)
	for life := range *kills {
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
	tr.stop()
	site.retire(last)

	abandoned := site.Rows("outbox WHERE id > 0 AND attempts > 0")
	site.Clock.Advance(time.Minute) // past the leases of the killed servers
	site.Drain()
	tr.verify(site.Address)
	site.check()
	t.Logf("%d kills, %d requests answered, %d not, %d events left in a dead server's hands", *kills,
		tr.answered.Load(), tr.failed.Load(), abandoned)
}
