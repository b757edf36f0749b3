package feature_test

import (
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

// smallTables do not grow with the members or with what they do.
var smallTables = []string{
	"filter_rules", "hot_state", "hot_tags", "import_jobs", "invitations", "keys", "policy", "sections",
	"setup_tokens", "site_pages", "backup_runs", "webhooks",
}

// mayScan says why a query may walk a growing table or index from one end.
var mayScan = map[string]string{
	"account.AnyAdmin": first, "account.AnyMember": first, "feed.HotState": first,

	"account.LockAdmins": "its index has only the admins",
	"account.Admins":     "its index has only the admins",
	"admin.Waiting":      "its indexes have only what waits for staff",
	"drop.Unfinished":    "it runs once, as an admin switches drops off",
	"media.CountReady":   "it runs once, as the site opens",
	"link.PendingShards": job, "media.NextVideo": job, "outbox.Relayed": job, "search.Total": job,
	"captcha.Expire":     job,
	"feed.TagsOfHottest": job, "feed.TakeChanged": job,
	"account.DeleteExpiredCodes": job, "account.DeleteOldQuotas": job, "account.DeleteUnactivated": job,

	"drop.MadeDraws": command, "drop.Recount": command, "outbox.Unpark": command, "mail.DeleteShortLived": command,

	"post.CountPublic": sitemap, "post.OldestPublic": sitemap,
}

const (
	first   = "it stops at the first row"
	job     = "only background work runs it"
	command = "only an operator runs it"
	sitemap = "a sitemap is of all posts, in numbered pages"
)

// queries returns all that sqlc compiled, as package.Name.
func queries(t *testing.T) map[string]string {
	t.Helper()
	files, err := fs.Glob(os.DirFS(".."), "*/*/internal/store/*.sql.go")
	apptest.Equal(t, "listing", err, nil)
	files = append(files, "importer/internal/store/queries.sql.go", "importer/job/internal/store/queries.sql.go")
	all := map[string]string{}
	for _, file := range files {
		for _, m := range regexp.MustCompile("`-- name: (\\w+) :\\w+\n([^`]+)`").
			FindAllStringSubmatch(string(apptest.File(t, path.Join("..", file))), -1) {
			all[path.Base(strings.Split(file, "/internal/")[0])+"."+m[1]] = m[2]
		}
	}
	return all
}

// scans returns the tables that SQLite would read from one end, or index afresh.
func scans(t *testing.T, database *db.DB, query string) (tables []string) {
	t.Helper()
	var args []any
	for range len(slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`\$\d+`).FindAllString(query, -1))))) {
		args = append(args, nil)
	}
	var plan []string
	err := database.Write(t.Context(), func(tx *db.Tx) error {
		rows, err := tx.QueryContext(t.Context(), "EXPLAIN QUERY PLAN "+query, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var number int
			plan = append(plan, "")
			if err := rows.Scan(&number, &number, &number, &plan[len(plan)-1]); err != nil {
				return err
			}
		}
		return rows.Err()
	})
	apptest.Equal(t, "explaining "+query, err, nil)
	for _, step := range plan {
		words := append(strings.Fields(step), "")
		name := words[1]
		derived := slices.Contains(plan, "CO-ROUTINE "+name) || slices.Contains(plan, "MATERIALIZE "+name)
		if derived || strings.Contains(step, "VIRTUAL TABLE") || strings.Contains(step, "CONSTANT ROW") ||
			words[0] != "SCAN" && !strings.Contains(step, "AUTOMATIC") {
			continue
		}
		alias := regexp.MustCompile(`(?:FROM|JOIN|,) (\w+) (?:AS )?` + regexp.QuoteMeta(name) + `\b`).
			FindStringSubmatch(query)
		if alias != nil {
			name = alias[1]
		}
		if !slices.Contains(smallTables, name) {
			tables = append(tables, name+" ("+step+")")
		}
	}
	return tables
}

func TestNoQueryOfARequestScansAGrowingTable(t *testing.T) {
	t.Parallel()
	database := dbtest.Open(t, db.Options{Folder: t.TempDir(), Now: time.Now, Log: slog.New(slog.DiscardHandler)})
	apptest.Equal(t, "scans in a search by an unindexed column",
		len(scans(t, database, "SELECT p.id FROM posts p WHERE p.like_count = $1")), 1)
	all := queries(t)
	apptest.Equal(t, "queries were found", len(all) > 200, true)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if strings.Contains(name, ".Wrong") { // these are `plaza check`
			continue
		}
		if found := scans(t, database, all[name]); len(found) > 0 && mayScan[name] == "" {
			t.Errorf("%s scans %s\n%s", name, strings.Join(found, " and "), all[name])
		} else if len(found) == 0 && mayScan[name] != "" {
			t.Errorf("%s needs no excuse", name)
		}
	}
	for name := range mayScan {
		apptest.Equal(t, name+" exists", all[name] != "", true)
	}
}
