package server_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
)

// A cell of the matrix is one viewer before one owner's things, while one sanction is in force.
type cell struct{ viewer, sanction string }

func (c cell) is(viewers string) bool { return slices.Contains(strings.Fields(viewers), c.viewer) }

func (c cell) owns() bool    { return c.viewer == "owner" }
func (c cell) blocked() bool { return c.is("blocked blocker blockedadmin") }
func (c cell) admin() bool   { return c.is("admin blockedadmin") }
func (c cell) staff() bool   { return c.admin() || c.is("moderator") }
func (c cell) muted() bool   { return c.sanction == "all muted" && !c.staff() }
func (c cell) gone() bool    { return c.sanction == "owner banned" && !c.owns() }

func (c cell) banned() bool {
	return c.sanction == "owner banned" && c.owns() || c.sanction == "others banned" && !c.owns() && !c.staff()
}

// reaches reports whether the owner's public things are there for the viewer.
func (c cell) reaches() bool { return !c.blocked() && !c.gone() }

// pays reports whether the viewer gets all of a paid post. Those across a block have paid too.
func (c cell) pays() bool { return c.is("owner payer") && !c.gone() }

// What a request can come to, through the API and the pages alike.
const (
	done    = "done"
	refused = "refused"
	absent  = "absent"
)

func doneIf(allowed bool, otherwise string) string {
	if allowed {
		return done
	}
	return otherwise
}

func writes(c cell) string {
	if c.muted() {
		return refused
	}
	return doneIf(c.reaches(), absent)
}

// contacts is for a follow or a message, which a block refuses openly since the name stays visible.
func contacts(c cell) string {
	if c.gone() {
		return absent
	}
	return doneIf(!c.blocked(), refused)
}

func manages(allowed func(cell) bool) func(cell) string {
	return func(c cell) string {
		if allowed(c) {
			return done
		}
		if c.reaches() {
			return refused
		}
		return absent
	}
}

func sees(c cell) string    { return doneIf(c.reaches(), absent) }
func reports(c cell) string { return doneIf(!c.gone(), absent) }
func always(cell) string    { return done }

// actions are tried in this order. {name} stands for the id of one of the owner's things, and {key} for a key.
var actions = []struct {
	api, page string // a method and a path
	fields    apptest.JSON
	form      url.Values
	windsUp   bool // a ban leaves it
	notOwn    bool // it makes no sense for the owner
	want      func(cell) string
}{
	{api: "GET /posts/{public}", page: "GET /p/{public}", want: sees},
	{api: "GET /posts/{unlisted}?key={key}", page: "GET /p/{unlisted}?key={key}", want: sees},
	{
		api: "GET /posts/{unlisted}", page: "GET /p/{unlisted}",
		want: func(c cell) string { return doneIf(c.owns(), absent) },
	},
	{api: "GET /posts/{followers}", page: "GET /p/{followers}", want: func(c cell) string {
		return doneIf(c.is("owner follower") && !c.gone(), absent)
	}},
	{
		api: "GET /posts/{future}", page: "GET /p/{future}",
		want: func(c cell) string { return doneIf(c.owns(), absent) },
	},
	{api: "GET /posts/{paid}", page: "GET /p/{paid}", want: sees},
	{api: "GET /comments/{paidcomment}", page: "GET /c/{paidcomment}", want: func(c cell) string {
		return doneIf(c.pays(), absent)
	}},
	{api: "PUT /posts/{paid}/like", page: "POST /p/{paid}/like", form: on, want: sees},
	{
		api: "POST /posts/{paid}/comments", page: "POST /p/{paid}/comments", fields: words, form: typed,
		want: func(c cell) string {
			if c.reaches() && !c.pays() {
				return refused
			}
			return writes(c)
		},
	},
	{api: "GET /comments/{comment}", page: "GET /c/{comment}", want: sees},
	{api: "GET /users/owner", page: "GET /u/owner", want: reports},
	{api: "GET /drops/{drop}", page: "GET /drops/{drop}", want: func(c cell) string {
		return doneIf(c.reaches() || c.admin(), absent)
	}},

	{api: "PUT /posts/{public}/like", page: "POST /p/{public}/like", form: on, want: sees},
	{api: "PUT /comments/{comment}/like", page: "POST /c/{comment}/like", form: on, want: sees},
	{api: "POST /posts/{public}/comments", page: "POST /p/{public}/comments", fields: words, form: typed, want: writes},
	{
		api: "POST /conversations/owner/messages", page: "POST /messages/owner", fields: words, form: typed,
		notOwn: true,
		want: func(c cell) string {
			if c.muted() {
				return refused
			}
			return contacts(c)
		},
	},
	{
		api: "POST /posts", page: "POST /write", fields: apptest.JSON{"title": "New", "body": "Words"},
		form: url.Values{"title": {"New"}, "body": {"Words"}, "action": {"publish"}},
		want: func(c cell) string { return doneIf(!c.muted(), refused) },
	},

	{
		api: "POST /reports", page: "POST /report", fields: report("post", "{public}"),
		form: reportForm("post", "{public}"), want: reports,
	},
	{
		api: "POST /reports", page: "POST /report", fields: report("comment", "{comment}"),
		form: reportForm("comment", "{comment}"), want: reports,
	},
	{api: "POST /reports", page: "POST /report", fields: report("drop", "{drop}"), form: reportForm("drop", "{drop}"),
		want: func(c cell) string {
			return doneIf(!c.gone() || c.admin(), absent)
		}},
	{api: "POST /reports", page: "POST /report", fields: report("post", "{unlisted}"),
		form: reportForm("post", "{unlisted}"), want: func(c cell) string {
			return doneIf(c.owns(), absent)
		}},

	{api: "POST /posts/{public}/reset-key", page: "POST /p/{public}/reset-key", want: manages(cell.owns)},
	{api: "GET /drops/{drop}/orders", page: "GET /drops/{drop}/dashboard", windsUp: true,
		want: manages(func(c cell) bool {
			return c.owns() || c.admin()
		})},
	{api: "GET /drops/{drop}/orders/export", page: "GET /drops/{drop}/orders.csv", windsUp: true,
		want: manages(func(c cell) bool {
			return c.owns() || c.admin()
		})},
	{api: "GET /orders/{order}", page: "GET /orders/{order}", windsUp: true, want: func(c cell) string {
		return doneIf(c.is("owner blocker") || c.admin(), absent)
	}},
	{api: "GET /me/export", page: "GET /me/export.zip", windsUp: true, want: always},
	{api: "PUT /users/owner/follow", page: "POST /u/owner/follow", form: on, notOwn: true, want: contacts},
}

var (
	on    = url.Values{"on": {"1"}}
	words = apptest.JSON{"body": "Words"}
	typed = url.Values{"body": {"Words"}}
)

func report(kind, target string) apptest.JSON {
	return apptest.JSON{"target_type": kind, "target_id": target, "reason": "Abuse"}
}

func reportForm(kind, target string) url.Values {
	return url.Values{"type": {kind}, "id": {target}, "reason": {"Abuse"}}
}

func outcome(r *apptest.Response) string {
	switch {
	case r.Status == 404:
		return absent
	case r.Status == 403:
		return refused
	case r.Status < 400 && !strings.HasPrefix(r.Header.Get("Location"), "/signin"):
		return done
	}
	return fmt.Sprintf("%d %.200s", r.Status, r.Body)
}

// cast gives the owner one of everything and a viewer in every relation, and then imposes a sanction.
func cast(t *testing.T, sanction string) (viewers map[string]*apptest.Client, ids *strings.Replacer) {
	site := apptest.Start(t)
	owner, host := site.Seller("owner"), site.Member("host")
	viewers = map[string]*apptest.Client{
		"owner": owner, "moderator": site.Moderator("moderator"), "admin": site.Admin("admin"),
		"blockedadmin": site.Admin("blockedadmin"),
	}
	for _, name := range []string{"stranger", "follower", "unapproved", "blocked", "blocker", "payer"} {
		viewers[name] = site.Member(name)
	}
	viewers["follower"].Follow(owner)
	unlisted, future, drop := owner.Publish("Unlisted", apptest.JSON{"visibility": "unlisted"}), owner.Publish(
		"Future"), owner.Sell(5)
	site.Exec("UPDATE posts SET visibility = 'added later' WHERE id = $1", future.ID)
	site.Exec("UPDATE members SET post_count = post_count - 1 WHERE id = $1", owner.ID)
	tier := owner.AddTier("Gold")
	for _, name := range []string{"payer", "blocked", "blocker"} {
		owner.Change(viewers[name].Subscribe(tier), "mark-paid")
	}
	paid := owner.Publish("Paid", apptest.JSON{"visibility": "paid"})
	_, key, _ := strings.Cut(unlisted.URL, "?key=")
	ids = strings.NewReplacer(
		"{public}", owner.Publish("Public").ID, "{followers}",
		owner.Publish("Followers", apptest.JSON{"visibility": "followers"}).ID,
		"{unlisted}", unlisted.ID, "{key}", key, "{future}", future.ID, "{comment}",
		owner.Comment(host.Publish("Host"), "Hello").ID,
		"{paid}", paid.ID, "{paidcomment}", owner.Comment(paid, "For payers").ID,
		"{drop}", drop.ID, "{order}", viewers["blocker"].Buy(drop).ID,
	)
	viewers["unapproved"].Follow(owner)
	owner.Block(viewers["blocked"])
	owner.Block(viewers["blockedadmin"])
	viewers["blocker"].Block(owner)

	for name, viewer := range viewers {
		c, reason := cell{name, sanction}, apptest.JSON{"reason": "Rules"}
		if c.muted() {
			viewers["admin"].Do("PUT", "/admin/users/"+name+"/mute", reason).Want(204)
		}
		if c.banned() {
			viewers["admin"].Do("PUT", "/admin/users/"+name+"/ban", reason).Want(204)
			viewers[name] = viewer.SignInRestricted()
		}
	}
	return viewers, ids
}

func TestEveryViewerRelationSanctionAndActionAgreeInTheAPIAndThePages(t *testing.T) {
	t.Parallel()
	for _, sanction := range []string{"none", "all muted", "owner banned", "others banned"} {
		t.Run(sanction, func(t *testing.T) {
			t.Parallel()
			viewers, ids := cast(t, sanction)
			for name, program := range viewers {
				c := cell{name, sanction}
				browser := program.Anonymous().Browser()
				browser.Do("POST", "/signin", url.Values{"login": {name}, "password": {apptest.Password}})
				for _, action := range actions {
					want := action.want(c)
					if c.banned() && !action.windsUp {
						want = refused
					}
					if action.notOwn && c.owns() {
						continue
					}
					var fields, form any
					if action.fields != nil {
						encoded, err := json.Marshal(action.fields)
						apptest.Equal(t, "encoding", err, nil)
						fields = ids.Replace(string(encoded))
					}
					if strings.HasPrefix(action.page, "POST") {
						values := url.Values{}
						for field := range action.form {
							values.Set(field, ids.Replace(action.form.Get(field)))
						}
						form = values
					}
					try := func(client *apptest.Client, route string, body any) {
						method, path, _ := strings.Cut(ids.Replace(route), " ")
						apptest.Equal(t, fmt.Sprint(name, ": ", route, action.form),
							outcome(client.Do(method, path, body)), want)
					}
					try(program, action.api, fields)
					try(browser, action.page, form)
				}
			}
		})
	}
}

func TestEveryRouteThatABanLeavesExists(t *testing.T) {
	t.Parallel()
	var left []string
	for _, route := range apptest.Start(t).Routes {
		if route.Act() == access.Essential {
			left = append(left, `"`+route.Pattern+`"`)
		}
	}
	// From the source, since an export_test.go here would have the API and the pages compiled a second time.
	listed := regexp.MustCompile(`"[A-Z]+ /[^"]*"`).FindAllString(string(apptest.File(t, "banned.go")), -1)
	slices.Sort(left)
	slices.Sort(listed)
	apptest.Are(t, "routes", left, listed...)
}
