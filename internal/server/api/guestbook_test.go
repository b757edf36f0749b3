package api_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/a-h/templ"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
	"plaza/internal/server"
	"plaza/internal/server/api"
	"plaza/internal/server/web/ui"
)

// guestbook is a whole feature that no other file knows of: members leave a line on each other's pages. It has SQL,
// API routes, a page, a notification, a report target, an export and an erasure. Its three exported methods are all
// that the program calls, where a real feature has a line in each of three lists.
type guestbook struct {
	db       *db.DB
	accounts *account.Service
	notify   *notify.Service
}

const guestbookSchema = `CREATE TABLE guestbook (
	id BIGINT PRIMARY KEY, host BIGINT NOT NULL REFERENCES members (id), guest BIGINT NOT NULL REFERENCES members (id),
	body TEXT NOT NULL, moderation TEXT NOT NULL DEFAULT '')`

var guestbookStrings = fstest.MapFS{
	"en.toml": {Data: []byte(`
		guestbook.title = "Guestbook"
		notification.signed = "signed your guestbook"
		notification_switch.guestbook = "Guestbook entries"
		target.entry = "Guestbook entry"
		target_noun.entry = "guestbook entry"
		report_title.entry = "Report this entry"`)},
	"zh.toml": {Data: []byte(`notification.signed = "给你留言了"`)},
}

type entry struct {
	ID   id.ID  `json:"id"`
	Body string `json:"body"`
}

func (g *guestbook) Open(d feature.Deps, f server.Features) {
	g.db, g.accounts, g.notify = d.DB, f.Accounts, f.Notifications
	g.notify.Register(notify.Kind{Name: "guestbook", Message: "notification.signed", Icon: "comment", Switch: 7})
	g.notify.OnLoad(g.describeNotifications)
	f.Moderation.Register(g.targetType())
	d.Takeout.Register(g.export, "guestbook")
	d.Erasure.Register("guestbook.erase", g.eraseMember, "guestbook")
}

func (g *guestbook) Routes(a *api.API) {
	type request struct {
		Username string `path:"username"`
		Body     struct {
			Body string `json:"body"`
		}
	}
	api.Handle(a, "sign-guestbook", "POST /users/{username}/guestbook", server.Members,
		func(ctx context.Context, v access.Viewer, in *request) (*struct{ Body entry }, error) {
			e, err := g.sign(ctx, v, in.Username, in.Body.Body)
			return &struct{ Body entry }{e}, err
		})
}

func (g *guestbook) Mount(router *ui.Router) {
	router.Handle("GET /guestbook", server.Members, func(r *ui.Request) error {
		entries, err := selectEntries(r.Ctx, g.db, "host = $1 AND moderation = ''", r.Viewer.ID)
		if err != nil {
			return err
		}
		var list strings.Builder
		for _, e := range entries {
			list.WriteString("<p>" + templ.EscapeString(e.Body) + "</p>")
		}
		page := ui.Layout(r.View(), r.View().T("guestbook.title"))
		return r.Render(templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
			return page.Render(templ.WithChildren(ctx, templ.Raw(list.String())), w)
		}))
	})
}

func (g *guestbook) sign(ctx context.Context, v access.Viewer, username, body string) (e entry, err error) {
	host, err := g.accounts.Find(ctx, username)
	if err != nil {
		return e, err
	}
	err = g.db.Write(ctx, func(tx *db.Tx) error {
		e = entry{ID: tx.NewID(), Body: body}
		const insert = "INSERT INTO guestbook (id, host, guest, body) VALUES ($1, $2, $3, $4)"
		if _, err := tx.ExecContext(ctx, insert, e.ID, host.ID, v.ID, body); err != nil {
			return err
		}
		_, err := g.notify.Send(ctx, tx, notify.Notice{
			ID: e.ID, Kind: "guestbook", Recipient: host.ID, Actor: v.ID, Subject: e.ID, At: tx.Now(),
		})
		return err
	})
	return e, err
}

func (g *guestbook) describeNotifications(
	ctx context.Context, _ access.Viewer, all []*notify.Notification, _ bool,
) error {
	about, _ := notify.Select(all, notify.SubjectsOf("guestbook"))
	for _, n := range about {
		shown, err := selectEntries(ctx, g.db, "id = $1 AND moderation = ''", n.Subject)
		if err != nil {
			return err
		}
		n.Hidden, n.Path = len(shown) == 0, "/guestbook"
	}
	return nil
}

func (g *guestbook) targetType() moderation.TargetType {
	return moderation.TargetType{
		Name: "entry",
		Find: moderation.ByID(func(ctx context.Context, v access.Viewer, target id.ID) ([]entry, error) {
			found, err := selectEntries(ctx, g.db, "id = $1 AND host = $2", target, v.ID)
			if len(found) == 0 {
				return nil, fault.ErrNotFound.Unless(err)
			}
			return found, nil
		}),
		Load: func(ctx context.Context, q db.Querier, target id.ID) (t moderation.Target, err error) {
			row := q.QueryRowContext(ctx, "SELECT guest, moderation, body FROM guestbook WHERE id = $1", target)
			err = row.Scan(&t.Author, &t.Moderation, &t.Lead)
			return t, err
		},
		SetModeration: func(ctx context.Context, tx *db.Tx, target id.ID, to access.Moderation) error {
			_, err := tx.ExecContext(ctx, "UPDATE guestbook SET moderation = $2 WHERE id = $1", target, to)
			return err
		},
		ByAuthor: func(ctx context.Context, tx *db.Tx, author id.ID) ([]id.ID, error) {
			found, err := selectEntries(ctx, tx, "guest = $1 AND moderation <> 'removed'", author)
			return id.Map(found, func(e entry) id.ID { return e.ID }), err
		},
	}
}

func (g *guestbook) export(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "guestbook.json", func(last entry) ([]entry, error) {
		return selectEntries(ctx, g.db, "guest = $1 AND id > $2", a.Viewer.ID, last.ID)
	}, func(e entry) takeout.Record { return takeout.Record{"body": e.Body} })
}

func (g *guestbook) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	_, err := tx.ExecContext(ctx, "DELETE FROM guestbook WHERE $1 IN (host, guest)", member)
	return 0, err
}

func selectEntries(ctx context.Context, q db.Querier, where string, args ...any) (entries []entry, err error) {
	rows, err := q.QueryContext(ctx, "SELECT id, body FROM guestbook WHERE "+where+" ORDER BY id", args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var e entry
		if err := rows.Scan(&e.ID, &e.Body); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, rows.Err()
}

func startWithGuestbook(t *testing.T) (site *apptest.Site, host, guest *apptest.Client, signed entry) {
	t.Helper()
	t.Parallel()
	site = apptest.Start(t, func(c *apptest.Config) { c.Extension, c.Strings = new(guestbook), guestbookStrings })
	site.Exec(guestbookSchema)
	host, guest = site.Member("amy"), site.Member("bob")
	signed = apptest.As[entry](guest.Do("POST", "/users/amy/guestbook", apptest.JSON{"body": "Nice <place>"}).Want(200))
	return site, host, guest, signed
}

func pageOf(c *apptest.Client, path string) string { return c.Browser().Get(path).Want(200).Body }

func TestANewFeatureHasItsRoutePageAndNotification(t *testing.T) {
	site, amy, bob, _ := startWithGuestbook(t)
	apptest.Contains(t, amy.Get("/openapi.json").Body, `"sign-guestbook"`, true)
	apptest.Contains(t, pageOf(amy, "/guestbook"), "<p>Nice &lt;place&gt;</p>", true)
	apptest.Contains(t, amy.Get("/notifications").Body, `"url":"`+site.URL+`/guestbook"`, true)
	apptest.Contains(t, pageOf(amy, "/notifications"), "signed your guestbook", true)
	apptest.Contains(t, pageOf(amy.WithHeader("Accept-Language", "zh"), "/notifications"), "给你留言了", true)
	apptest.Contains(t, pageOf(amy, "/settings"), "Guestbook entries", true)

	amy.Do("PATCH", "/me/notification-settings", apptest.JSON{"guestbook": false}).Want(200)
	bob.Do("POST", "/users/amy/guestbook", apptest.JSON{"body": "Again"}).Want(200)
	apptest.Equal(t, "once switched off", len(apptest.All[apptest.Notification](amy, "/notifications")), 1)
	amy.Block(bob)
	apptest.Equal(t, "after a block", len(apptest.All[apptest.Notification](amy, "/notifications")), 0)
}

func TestANewFeatureCanBeReportedRemovedAndCleared(t *testing.T) {
	site, amy, bob, signed := startWithGuestbook(t)
	mod := site.Moderator("mod")
	report := apptest.JSON{"target_type": "entry", "target_id": signed.ID, "reason": "Rude"}
	site.Member("cat").Do("POST", "/reports", report).Want(404)
	amy.Do("POST", "/reports", report).Want(201)
	apptest.Contains(t, pageOf(amy, "/report?type=entry&id="+signed.ID.String()), "Report this entry", true)
	for _, part := range []string{"Guestbook entry", "Nice &lt;place&gt;"} {
		apptest.Contains(t, pageOf(mod, "/admin"), part, true)
	}

	mod.Do("POST", "/admin/content/"+signed.ID.String()+"/decision", apptest.JSON{
		"action": "remove", "reason": "Rude",
	}).Want(204)
	site.Drain()
	apptest.Contains(t, pageOf(amy, "/guestbook"), "Nice", false)
	apptest.Contains(t, pageOf(amy, "/notifications"), "signed your guestbook", false)
	apptest.Contains(t, pageOf(bob, "/notifications"), "The moderators removed your guestbook entry.", true)

	bob.Do("POST", "/users/amy/guestbook", apptest.JSON{"body": "Pills"}).Want(200)
	mod.Do("POST", "/admin/users/bob/clear", apptest.JSON{"reason": "Spam"}).Want(204)
	site.Drain()
	apptest.Equal(t, "entries that are left", site.Rows("guestbook WHERE moderation = ''"), 0)
}

func TestANewFeatureIsExportedAndErased(t *testing.T) {
	site, _, bob, _ := startWithGuestbook(t)
	apptest.Contains(t, bob.Exported("guestbook.json"), `{"body":"Nice <place>"}`, true)

	bob.Do("POST", "/me/delete", apptest.JSON{"password": apptest.Password}).Want(204)
	site.Drain()
	apptest.Equal(t, "entries", site.Rows("guestbook"), 0)
}
