package feature_test

import (
	"slices"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/infra/db/dbtest"
)

// unregistered lists the tables that refer to members and lack an export or an erasure.
func unregistered(t *testing.T, site *apptest.Site) (missing []string) {
	t.Helper()
	if dbtest.OnPostgres() {
		t.Skip("this test reads SQLite's catalogue")
	}
	for table := range site.MemberColumns() {
		if _, registered := site.Takeout.Table(table); !registered {
			missing = append(missing, table+" has no export")
		}
		if _, registered := site.Erasure.Table(table); !registered {
			missing = append(missing, table+" has no erasure")
		}
	}
	slices.Sort(missing)
	return missing
}

func TestEveryTableThatRefersToAMemberIsExportedAndErased(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	for _, problem := range unregistered(t, site) {
		t.Errorf("%s; register it with Deps.Takeout and Deps.Erasure", problem)
	}

	site.Exec("CREATE TABLE forgotten (voter BIGINT REFERENCES members (id))")
	site.Exec("CREATE TABLE unlinked (owner_id BIGINT)")
	apptest.Are(t, "new tables", unregistered(t, site),
		"forgotten has no erasure", "forgotten has no export", "unlinked has no erasure", "unlinked has no export")
}
