//go:build unix && e2e

package main

import (
	"flag"
	"log/slog"
	"os/exec"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/lottery"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

var entries = flag.Int("entries", 6000, "how many have entered the draw that is killed")

// addEntries makes members with one entry each, in two variants.
func addEntries(site *apptest.Site, d apptest.Drop, n int) {
	site.Exec(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < CAST($1 AS BIGINT))
		INSERT INTO members (id, username, username_key, role, display_name, created_at)
		SELECT i, 'e' || CAST(i AS TEXT), 'e' || CAST(i AS TEXT), 'member', 'Entrant', 1 FROM n`, n)
	site.Exec(`INSERT INTO drop_entries (id, drop_id, member_id, ticket, variant_id, quantity, address)
		SELECT id, CAST($1 AS BIGINT), id, username, CASE WHEN id % 2 = 0 THEN CAST($2 AS BIGINT)
		       ELSE CAST($3 AS BIGINT) END, 1, '' FROM members WHERE created_at = 1`,
		d.ID, d.Variants[0].ID, d.Variants[1].ID)
	site.Exec("UPDATE drops SET entries = $1", n)
}

func TestADrawFinishesOnceThoughItsServerIsKilledAtEachStep(t *testing.T) {
	t.Parallel()
	var config apptest.Config
	site := apptest.Start(t, apptest.WithoutWorkers, func(c *apptest.Config) {
		c.BaseURL = "http://plaza.test"
		config = *c
	})
	n, stock, seller := *entries, *entries/8, site.Seller("sam")
	d := seller.Sell(2*stock, apptest.Sizes(stock, stock), apptest.JSON{"mode": "draw", "pay_within_seconds": 86400})
	addEntries(site, d, n)
	seller.Do("POST", d.Path()+"/end", nil).Want(200)
	must(t, site.Stop())

	stored := dbtest.Open(t, db.Options{
		Folder: config.Data, URL: config.DatabaseURL, Now: time.Now, Log: slog.New(slog.DiscardHandler),
	})
	count := func(from string) int { return dbtest.Count(t, stored, "SELECT count(*) FROM "+from) }
	const told = "notifications WHERE kind = 'not_drawn'"
	for _, step := range []struct {
		rows    string
		killAt  int
		inTotal int
	}{
		{"drop_entries WHERE rank > 0", n / 10, n}, {"orders", 1, 2 * stock}, {told, 1, n - 2*stock},
		{told, n - 2*stock, 0},
	} {
		s, err := startServer(t.TempDir(), environment(config))
		must(t, err)
		t.Cleanup(s.kill)
		deadline := time.Now().Add(patience + time.Duration(n)*2*time.Millisecond)
		for count(step.rows) < step.killAt {
			if time.Sleep(time.Millisecond); time.Now().After(deadline) {
				t.Fatalf("only %d of %s: %s", count(step.rows), step.rows, s.log.String())
			}
		}
		s.kill()
		apptest.Contains(t, s.wait().Error(), "level=ERROR", false)
		t.Logf("killed at %d of %d %s", count(step.rows), max(step.inTotal, step.killAt), step.rows)
		// The dead server's jobs would otherwise wait out their leases.
		dbtest.Exec(t, stored, "UPDATE outbox SET run_at = 1 WHERE attempts > 0")
	}

	site.Restart()
	answer := site.Visitor().Get(d.Path() + "/draw").Want(200)
	verify := exec.Command("plaza", "verify-draw", "-", "--commitment", d.Commitment)
	verify.Stdin = strings.NewReader(answer.Body)
	must(t, verify.Run())
	order := apptest.As[lottery.Record](answer).Order
	apptest.Are(t, "entries, orders, those in line, and those told so",
		[]int{len(order), count("orders"), count("drop_waiters"), count(told)}, n, 2*stock, n-2*stock, n-2*stock)
	apptest.Equal(t, "winners who stand behind someone in line", count(`orders o
		JOIN drop_entries e ON e.member_id = o.buyer_id AND e.drop_id = o.drop_id
		WHERE e.rank > (SELECT min(w.position) FROM drop_waiters w
		                WHERE w.drop_id = o.drop_id AND w.variant_id = o.variant_id)`), 0)
	plazaCheck(t, config)
}
