package bench

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the drivers of both engines
	_ "modernc.org/sqlite"
)

func serviceURL(variable string) string {
	if os.Getenv(variable) == "" {
		fatalf(`this run needs %s; try: eval "$(scripts/services up)"`, variable)
	}
	return os.Getenv(variable)
}

// checkURL leaves out the parser's error, which would quote the password.
func checkURL(err error, server string) {
	if err != nil {
		fatalf("the address of %s is not a URL", server)
	}
}

// createDatabase makes one in PostgreSQL, since a benchmark must start empty and leave no posts in anyone's site.
func (s *site) createDatabase() {
	server, name := serviceURL("PLAZA_DATABASE_URL"), "plaza_bench_"+strings.ToLower(rand.Text())
	u, err := url.ParseRequestURI(server)
	checkURL(err, "PostgreSQL")
	query := u.Query()
	query.Del("dbname") // either would override the path
	query.Del("database")
	u.Path, u.RawQuery = "/"+name, query.Encode()
	s.databaseURL, s.databaseName = u.String(), name
	runSQL(s.ctx, "pgx", server, "CREATE DATABASE "+name)
	s.cleanup(func() { runSQL(context.Background(), "pgx", server, "DROP DATABASE "+name+" WITH (FORCE)") })
}

// runSQL runs one statement, and scans its row if there is somewhere to put it.
func runSQL(ctx context.Context, driver, source, statement string, into ...any) {
	conn, err := sql.Open(driver, source)
	check(err, "opening the database")
	defer conn.Close()
	if len(into) > 0 {
		err = conn.QueryRowContext(ctx, statement).Scan(into...)
	} else {
		_, err = conn.ExecContext(ctx, statement)
	}
	check(err, fmt.Sprintf("%.200s", statement))
}

// query goes behind the API, to the site's database.
func (s *site) query(statement string, into ...any) {
	if s.databaseURL != "" {
		runSQL(s.ctx, "pgx", s.databaseURL, statement, into...)
	} else {
		runSQL(s.ctx, "sqlite", filepath.Join(s.dir, "node0", "plaza.db")+"?_busy_timeout=15000", statement, into...)
	}
}

func (s *site) exec(format string, args ...any) { s.query(fmt.Sprintf(format, args...)) }

func (s *site) count(from string) (n int) {
	s.query("SELECT count(*) FROM "+from, &n)
	return n
}

// addFans inserts members with the ids 1 to n and no passwords. So many sign-ups would spend an hour on hashing.
func (s *site) addFans(n int) {
	s.exec(`WITH RECURSIVE fans (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM fans WHERE n < %d)
		INSERT INTO members (id, username, username_key, role, display_name, created_at)
		SELECT n, 'fan' || n, 'fan' || n, 'member', 'Fan', %d FROM fans`, n, time.Now().UnixMilli())
}

// addFollowers has the members whom a condition on "fan" chooses follow an author.
func (s *site) addFollowers(author member, condition string) {
	s.exec(`INSERT INTO relations (member_id, other_id, kind, created_at)
		SELECT fan.id, author.id, 'follow', %d FROM members fan, members author WHERE author.username = '%s' AND (%s)`,
		time.Now().UnixMilli(), author.username, condition)
	s.exec(`UPDATE members SET
		follower_count = (SELECT count(*) FROM relations WHERE other_id = members.id AND kind = 'follow'),
		following_count = (SELECT count(*) FROM relations WHERE member_id = members.id AND kind = 'follow')`)
}

// addLikes spreads --likes evenly over the posts. They come from fans, so that every like by a member is a new one.
func (s *site) addLikes() {
	const fans = 1000
	s.fanLikes = min(fans, s.Likes/s.Posts)
	if s.fanLikes == 0 {
		return
	}
	s.drain()
	s.addFans(fans)
	s.exec(`INSERT INTO reactions (member_id, post_id, kind, created_at)
		SELECT 1 + (p.id / 4194304 + fan.id) %% %d, p.id, 'like', %d FROM posts p, members fan WHERE fan.id <= %d
		ORDER BY 2, 1`, fans, time.Now().UnixMilli(), s.fanLikes)
	s.exec(`UPDATE posts SET like_count = like_count + %d`, s.fanLikes)
	s.exec(`UPDATE members SET like_count = like_count + %d * post_count`, s.fanLikes)
}

// backendTimes returns the CPU time of each process that serves the site's database, if Linux shows any.
// PostgreSQL puts the database's name in their titles.
func (s *site) backendTimes() map[string]time.Duration {
	if s.databaseName == "" {
		return nil
	}
	times := map[string]time.Duration{}
	processes, _ := filepath.Glob("/proc/[0-9]*") // only a bad pattern fails
	for _, dir := range processes {
		title, _ := os.ReadFile(filepath.Join(dir, "cmdline")) // both are empty if it has just exited
		stat, _ := os.ReadFile(filepath.Join(dir, "schedstat"))
		var used time.Duration
		_, err := fmt.Sscan(string(stat), &used)
		if err == nil && strings.HasPrefix(string(title), "postgres: ") &&
			strings.Contains(string(title), s.databaseName) {
			times[dir] = used
		}
	}
	return times
}

// tableSizes leaves out the outbox, which is emptied, and tables so small that their empty pages would count.
func (s *site) tableSizes() (rows string) {
	s.exec("ANALYZE")
	s.query(`SELECT coalesce(string_agg(format(E'%s\t%s\t%s\t\n', relname, reltuples::bigint,
			pg_total_relation_size(oid) / reltuples::bigint), '' ORDER BY relname), '')
		FROM pg_class WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace
			AND reltuples >= 1000 AND relname <> 'outbox'`, &rows)
	return rows
}
