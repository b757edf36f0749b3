package app_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/traffic"
	"plaza/internal/infra/db/dbtest"
)

// documentedSQL returns the first block of SQL under a heading of the page on scaling.
func documentedSQL(t *testing.T, heading string) string {
	t.Helper()
	block := regexp.MustCompile("(?s)# " + heading + "\r?\n.*?```sql(.*?)```").
		FindSubmatch(apptest.File(t, "../../docs/operators/scaling.md"))
	if block == nil {
		t.Fatalf("found no SQL under %q", heading)
	}
	return string(block[1])
}

func TestArchivingAQuarterKeepsTheTotals(t *testing.T) {
	t.Parallel()
	if !dbtest.OnPostgres() {
		t.Skip("set PLAZA_DATABASE_URL to test PostgreSQL")
	}
	site := apptest.Start(t, apptest.WithoutWorkers)
	amy := site.Member("amy")
	link, post := amy.Shorten("https://example.com/"), amy.Publish("Title")
	visit := func(agents ...string) {
		for _, agent := range agents {
			site.Visitor().WithHeader("User-Agent", agent).At("GET", link.Short(), nil).Want(302)
			site.Visitor().WithHeader("User-Agent", agent).At("GET", post.URL, nil).Want(200)
		}
	}
	// For the link, and then the post: people, bots, and periods that are listed.
	wantStats := func(when string, want ...int) {
		t.Helper()
		l, p := amy.Stats(link), amy.PostStats(post)
		apptest.Are(t, when, []int{l.Clicks, l.Bots, len(l.ByDay) + len(l.ByMonth)}, want...)
		apptest.Are(t, when, []int{p.Views, p.Bots, len(p.ByDay)}, want...)
		apptest.Are(t, "clicks in the list, and visitors",
			[]int{apptest.All[apptest.Link](amy, "/links")[0].Clicks, l.Visitors}, want[0], 2)
	}
	repair := func() (found []string) {
		mismatches, err := site.Checks.Run(t.Context())
		apptest.Equal(t, "check", err, nil)
		for _, m := range mismatches {
			found = append(found, fmt.Sprint(m.Count, " ", m.Stored, " ", m.Actual))
			apptest.Equal(t, "repair", m.Repair(t.Context()), nil)
		}
		return found
	}

	visit(apptest.Person, apptest.Person, "Googlebot/2.1")
	amy.Stats(link)
	amy.PostStats(post)
	old := traffic.Day(time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC))
	site.Exec("UPDATE link_stats SET day = $1", old)
	site.Exec("UPDATE post_views SET day = $1", old)
	site.Exec("UPDATE post_referrers SET month = $1", old)
	visit(apptest.Person)
	wantStats("before any quarter has a part", 3, 1, 2)
	site.Restart(apptest.WithWorkers)
	site.Drain()
	wantStats("in parts", 3, 1, 2)

	site.Exec(documentedSQL(t, "Archive a quarter"))
	wantStats("after archiving", 3, 1, 1)
	apptest.Are(t, "findings", repair())
	apptest.Contains(t, amy.Exported("post_views.json"), `"views":3`, true)
	site.Exec("UPDATE links SET clicks = 40")
	apptest.Are(t, "findings", repair(), "clicks of link 40 3")
	wantStats("after a repair", 3, 1, 1)

	site.Exec("INSERT INTO post_views VALUES ($1, $2, 0, 1)", post.ID, old+1)
	apptest.Equal(t, "adding quarters", site.DB.AddQuarters(t.Context()), nil)
	apptest.Equal(t, "late rows that are kept", site.Rows("post_views_rest"), 1)

	amy.Delete(link.Path())
	amy.Delete(post.Path())
	site.Drain()
	for _, table := range []string{"link_stats", "link_totals", "post_views", "post_referrers", "post_totals"} {
		apptest.Equal(t, "left in "+table, site.Rows(table), 0)
	}
	apptest.Are(t, "archived rows", []int{
		site.Rows("link_stats_2026q1 WHERE clicks = 2"), site.Rows("post_views_2026q1 WHERE views = 2"),
		site.Rows("post_referrers_2026q1 WHERE views = 2"),
	}, 1, 1, 1)
}
