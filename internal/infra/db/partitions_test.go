package db_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

// The last day of the first quarter of 2020 and the first of the second are 18352 and 18353.
const rowsOfSchema29 = `
INSERT INTO members (id, username, username_key, role, display_name, created_at)
VALUES (1, 'amy', 'amy', 'member', '', 0);
INSERT INTO posts (id, author_id, kind, state, visibility, section, comments_closed, published_at, updated_at)
VALUES (1, 1, 'article', 'published', 'public', '', FALSE, 0, 0);
INSERT INTO links (id, code, owner_id, state, custom, digest, subject_id, created_at, expires_at, max_clicks, spent,
                   imported, forward_query, password_hash, url, title, tags, search)
SELECT n, 'code' || n, 1, 'active', FALSE, int4send(n), 0, 0, 0, 0, 0, 0, FALSE, '', 'https://example.com/' || n,
       '', '', '' FROM generate_series(1, 100) n;
INSERT INTO link_stats VALUES (1, 18352, FALSE, 5, 1, 3, '{}'), (1, 18353, TRUE, 7, 2, 4, '{}');
INSERT INTO post_views VALUES (1, 18352, 10, 1), (1, 18353, 20, 2);
INSERT INTO post_referrers VALUES (1, 18353, 'direct', 20)`

// partitioned is a database that was upgraded with rows in it, and a connection of the test's own.
type partitioned struct {
	*db.DB

	t     *testing.T
	conn  *pgx.Conn
	clock *dbtest.Clock
}

// upgradeToParts calls before while the schema is still 29.
func upgradeToParts(t *testing.T, before func(p partitioned)) partitioned {
	t.Helper()
	if !dbtest.OnPostgres() {
		t.Skip("set PLAZA_DATABASE_URL to test PostgreSQL")
	}
	p := partitioned{t: t, clock: new(dbtest.Clock)}
	opts := dbtest.Options(t, p.clock)
	err := db.MigratePostgresTo(t.Context(), opts.URL, 29)
	if err != nil {
		t.Fatal(err)
	}
	p.conn, err = dbtest.Connect(t.Context(), opts.URL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.conn.Close(context.Background()) }) // nothing is left to send
	p.exec(rowsOfSchema29)
	before(p)
	p.DB = dbtest.Open(t, opts)
	return p
}

func (p partitioned) exec(statements string) (rows int64) {
	p.t.Helper()
	tag, err := p.conn.Exec(p.t.Context(), statements)
	if err != nil {
		p.t.Fatalf("%s: %v", statements, err)
	}
	return tag.RowsAffected()
}

// lines joins the one column of text that a query selects.
func (p partitioned) lines(query string) string {
	p.t.Helper()
	rows, _ := p.conn.Query(p.t.Context(), query, pgx.QueryExecModeSimpleProtocol) // CollectRows gets the error
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		p.t.Fatalf("%s: %v", query, err)
	}
	return strings.Join(lines, " ")
}

func (p partitioned) want(query, want string) {
	p.t.Helper()
	if got := p.lines(query); got != want {
		p.t.Errorf("%s\ngives %s\n want %s", query, got, want)
	}
}

func (p partitioned) wantRowsIn(table, parts string) {
	p.t.Helper()
	p.want("SELECT DISTINCT tableoid::regclass::text FROM "+table+" ORDER BY 1", parts)
}

func TestAnUpgradePutsEveryRowInItsPart(t *testing.T) {
	t.Parallel()
	rows := map[string]string{}
	p := upgradeToParts(t, func(p partitioned) {
		for _, table := range []string{"links", "link_stats", "post_views", "post_referrers"} {
			query := "SELECT r::text FROM " + table + " r ORDER BY 1"
			rows[query] = p.lines(query)
		}
	})
	for query, before := range rows {
		p.want(query, before)
	}
	p.wantRowsIn("links", "links_0 links_1 links_2 links_3")
	p.wantRowsIn("link_stats", "link_stats_2020q1 link_stats_2020q2")
	p.wantRowsIn("post_views", "post_views_2020q1 post_views_2020q2")
	p.wantRowsIn("post_referrers", "post_referrers_2020q2")
	p.want("SELECT r::text FROM link_totals r", "(1,12,3,7)")
	p.want("SELECT r::text FROM post_totals r", "(1,30,3)")
}

func TestARedirectTouchesOnePart(t *testing.T) {
	t.Parallel()
	p := upgradeToParts(t, func(partitioned) {})
	queries, err := os.ReadFile("../../feature/link/queries.sql")
	if err != nil {
		t.Fatal(err)
	}
	for name, args := range map[string]string{"Target": "'code7'", "Spend": "'code7', 7"} {
		query := regexp.MustCompile(`-- name: ` + name + ` :one([^;]+)`).FindSubmatch(queries)[1]
		p.exec(fmt.Sprintf("PREPARE %s AS %s", name, query))
		home := p.lines("SELECT tableoid::regclass::text FROM links WHERE code = 'code7'")
		for _, mode := range []string{"force_custom_plan", "force_generic_plan"} {
			p.exec("SET plan_cache_mode = " + mode)
			plan := p.lines(fmt.Sprintf("EXPLAIN ANALYZE EXECUTE %s (%s)", name, args))
			scans := regexp.MustCompile(`Scan (?:using \w+ )?on (\w+)`).FindAllStringSubmatch(plan, -1)
			scans = slices.DeleteFunc(scans, func(scan []string) bool { return strings.Contains(scan[1], "_pkey") })
			if len(scans) != 1 || scans[0][1] != home || strings.Contains(plan, "Trigger") {
				t.Errorf("%s with %s should read only %s: %s", name, mode, home, plan)
			}
		}
	}
}

func TestLinksStayUniqueAcrossParts(t *testing.T) {
	t.Parallel()
	p := upgradeToParts(t, func(partitioned) {})
	wantInserted := func(what string, want int64, id, code, digest string) {
		t.Helper()
		got := p.exec(fmt.Sprintf(`INSERT INTO links SELECT %s, %s, 1, 'active', FALSE, int4send(%s), 0, 0, 0, 0, 0, 0,
			0, 1, FALSE, '', '', '', '', '' FROM generate_series(1, 20) n ON CONFLICT DO NOTHING`, id, code, digest))
		if got != want {
			t.Errorf("%s: %d of 20 links went in, want %d", what, got, want)
		}
	}
	wantInserted("taken ids", 0, "n", "'new' || n", "200 + n")
	wantInserted("taken codes", 0, "200 + n", "'code' || n", "200 + n")
	wantInserted("taken digests", 0, "200 + n", "'new' || n", "n")
	wantInserted("the same links", 0, "n", "'code' || n", "n")
	if _, err := p.conn.Exec(t.Context(), "UPDATE links SET digest = int4send(100) WHERE id = 1"); err == nil {
		t.Error("an update gave two links one digest")
	}

	p.exec("UPDATE links SET digest = NULL WHERE id <= 5")
	wantInserted("five digests given up", 5, "200 + n", "'new' || n", "n")
	p.exec("DELETE FROM links WHERE id <= 3")
	wantInserted("three codes given up", 3, "300 + n", "'code' || n", "300 + n")
	p.exec("TRUNCATE links")
	wantInserted("all given up", 20, "n", "'code' || n", "50 + n")
}

func TestConcurrentRowsOfAQuarterWithoutAPartAreAllKept(t *testing.T) {
	t.Parallel()
	p := upgradeToParts(t, func(partitioned) {})
	p.exec("TRUNCATE link_stats, post_referrers")
	const firstOf2100 = 47482
	p.exec(fmt.Sprintf("INSERT INTO post_views VALUES (1, %d, 0, 0), (1, 0, 0, 0)", firstOf2100))
	p.wantRowsIn("post_views WHERE views = 0", "post_views_rest")

	var writers, writing sync.WaitGroup
	var written atomic.Int64
	var stop atomic.Bool
	for range 4 {
		writing.Add(1)
		started := sync.OnceFunc(writing.Done)
		writers.Go(func() {
			defer started()
			for ; !stop.Load(); started() {
				err := p.Write(t.Context(), func(tx *db.Tx) error {
					_, err := tx.ExecContext(t.Context(), `INSERT INTO post_views VALUES (1, $1, 1, 0)
						ON CONFLICT (post_id, day) DO UPDATE SET views = post_views.views + 1`, firstOf2100)
					return err
				})
				if err != nil {
					t.Error(err)
					return
				}
				written.Add(1)
			}
		})
	}
	writing.Wait()
	p.clock.Advance(time.Until(time.Date(2099, time.November, 30, 12, 0, 0, 0, time.UTC)))
	for range 2 {
		if err := p.AddQuarters(t.Context()); err != nil {
			t.Error(err)
		}
	}
	stop.Store(true)
	writers.Wait()

	p.want("SELECT views::text FROM post_views_2100q1", fmt.Sprint(written.Load()))
	p.wantRowsIn("post_views", "post_views_1970q1 post_views_2020q1 post_views_2020q2 post_views_2100q1")
	p.want("SELECT to_regclass('post_views_2099q4')::text", "post_views_2099q4")
}
