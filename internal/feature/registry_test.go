package feature_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/feature/notify"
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

// unworded lists the keys that some language has no string for.
func unworded(site *apptest.Site, keys []string) (missing []string) {
	for _, key := range keys {
		for _, language := range site.Strings.All {
			if !language.Translates(key) {
				missing = append(missing, language.Code+" "+key)
			}
		}
	}
	return missing
}

func TestEveryKindOfNotificationHasItsWording(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	apptest.Are(t, "missing strings", unworded(site, site.Notifications.Wordings()))

	site.Restart(apptest.WithoutWorkers)
	site.Notifications.Register(notify.Kind{Name: "wave", Message: "notification.waved", Switch: 7})
	apptest.Are(t, "those of a new kind", unworded(site, site.Notifications.Wordings()),
		"en notification.waved", "zh notification.waved", "en notification_switch.wave", "zh notification_switch.wave")
}

func TestEveryTargetTypeHasItsWording(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	var keys []string
	for _, name := range site.Moderation.TargetTypes() {
		keys = append(keys, "target."+name, "target_noun."+name, "report_title."+name)
	}
	apptest.Equal(t, "keys", len(keys) > 0, true)
	apptest.Are(t, "missing strings", unworded(site, keys))
}

func TestEveryMailHasItsWording(t *testing.T) {
	t.Parallel()
	sources, err := filepath.Glob("*/*.go")
	apptest.Equal(t, "listing", err, nil)
	var keys []string
	for _, source := range sources {
		for _, m := range regexp.MustCompile(`"(mail\.(code_)?[a-z_]+)"`).FindAllSubmatch(apptest.File(t, source), -1) {
			keys = append(keys, string(m[1]))
			if m[2] != nil { // a code's mail has a line named after its subject
				keys = append(keys, string(m[1])+"_line")
			}
		}
	}
	apptest.Equal(t, "keys", len(keys) > 0, true)
	apptest.Are(t, "missing strings", unworded(apptest.Start(t), keys))
}
