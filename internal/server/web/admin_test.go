package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"plaza/internal/apptest"
)

func staffPages() []string {
	return []string{
		"/admin", "/admin/handled", "/admin/members", "/admin/invitations", "/admin/filters", "/admin/log",
		"/admin/activity",
	}
}

func adminPages() []string {
	return []string{
		"/admin/overview", "/admin/site", "/admin/appearance", "/admin/access", "/admin/pages", "/admin/pages/new",
		"/admin/sections", "/admin/sellers", "/admin/jobs",
	}
}

func report(c *apptest.Client, targetType, id string) {
	send(c, "/report", "type", targetType, "id", id, "common", "spam")
}

func decide(c *apptest.Client, id, action, reason string) {
	send(c, "/admin/content/"+id, "action", action, "reason", reason)
}

func TestAdminPagesAreForStaff(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, amy, mod := site.Admin("root").Browser(), site.Member("amy").Browser(), site.Member("mod")
	send(root, "/admin/members/mod/role", "id", mod.Me().ID, "role", "moderator")
	moderator := mod.Browser()
	for _, path := range append(staffPages(), "/admin/members/amy", "/admin/members/amy/clear") {
		amy.Get(path).Want(http.StatusForbidden)
		site.Visitor().Browser().Get(path).Want(http.StatusSeeOther)
		page(moderator, path)
	}
	for _, path := range adminPages() {
		moderator.Get(path).Want(http.StatusForbidden)
		page(root, path)
	}
	apptest.Contains(t, page(amy, "/"), `href="/admin"`, false)
	apptest.Contains(t, page(moderator, "/"), `href="/admin"`, true)
}

func TestEveryKindOfThingIsReportedRemovedAndRestored(t *testing.T) {
	t.Parallel()
	const markup = `<img src=x onerror=alert(1)>`
	site := apptest.Start(t)
	root, author, reader := site.Admin("root").Browser(), site.Seller("amy"), site.Member("bob")
	amy, bob := author.Browser(), reader.Browser()
	p, d, l := author.Publish(markup), author.Sell(1), author.Shorten("https://example.com/",
		apptest.JSON{"code": "春游"})
	theirs := reader.Publish("Camping")
	send(amy, "/settings/profile", "username", "amy", "display_name", "Amy", "bio", "Buy followers")
	c, m := author.Comment(theirs, markup), author.Say(reader, "Psst "+markup)

	for _, thing := range []struct{ kind, id, path string }{
		{"post", p.ID, "/p/" + p.ID}, {"comment", c.ID, "/p/" + theirs.ID}, {"message", m.ID, "/messages/amy"},
		{"drop", d.ID, "/drops/" + d.ID}, {"user", author.Me().ID, "/u/amy"},
	} {
		apptest.Contains(t, page(bob, thing.path), "/report?type="+thing.kind+"&amp;id="+thing.id, true)
		report(bob, thing.kind, thing.id)
	}
	elsewhere := bob.Do(post, "/report",
		form("type", "link", "short_url", "https://example.org/s/春游", "reason", "Mine to keep"))
	apptest.Contains(t, elsewhere.Want(http.StatusUnprocessableEntity).Body, "Mine to keep", true)
	send(bob, "/report", "type", "link", "short_url", l.ShortURL+"?from=chat", "common", "else", "reason", markup)

	queue := page(root, "/admin")
	apptest.Contains(t, queue, markup, false)
	apptest.Contains(t, queue, "&lt;img src=x", true)
	targets := captures(queue, `action="/admin/content/(\d+)"`)
	apptest.Equal(t, "reports", len(targets), 6)
	root.Do(post, "/admin/content/"+p.ID, form("action", "remove")).Want(http.StatusUnprocessableEntity)
	for _, id := range targets {
		decide(root, id, "remove", markup)
	}
	site.Drain()
	apptest.Contains(t, page(root, "/admin"), "Nothing is waiting", true)
	apptest.Contains(t, page(bob, "/messages/amy"), "Psst", false)
	apptest.Contains(t, page(bob, "/messages/amy"), "have removed this message", true)
	apptest.Contains(t, page(bob, "/u/amy"), "Buy followers", false)
	labels := map[string]string{
		"/p/" + p.ID: "Removed by moderators", "/p/" + theirs.ID: "Removed by moderators",
		"/messages/bob":  "Removed by moderators",
		"/drops/" + d.ID: "have removed this", "/u/amy": "have removed your name", l.Path(): "have stopped this link",
	}
	for path, label := range labels {
		apptest.Contains(t, page(amy, path), label, true)
	}
	told := page(amy, "/notifications")
	apptest.Equal(t, "notices", strings.Count(told, "The moderators removed your"), 6)
	for _, body := range []string{
		told, page(root, "/admin/handled"), page(root, "/admin/log"), page(root, "/admin/content/"+c.ID),
	} {
		apptest.Contains(t, body, markup, false)
		apptest.Contains(t, body, "&lt;img src=x", true)
	}

	for _, id := range targets {
		decide(root, id, "restore", "")
	}
	for path, label := range labels {
		apptest.Contains(t, page(amy, path), label, false)
	}
	apptest.Contains(t, page(bob, "/u/amy"), "Buy followers", true)
}

func TestStaffCannotReadWhatIsPrivateAndUnreported(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, amy := site.Admin("root").Browser(), site.Member("amy")
	for _, id := range []string{
		amy.Publish("A secret", apptest.JSON{"visibility": "private"}).ID, amy.Say(site.Member("bob"), "A secret").ID,
	} {
		apptest.Contains(t, page(root, "/admin/content/"+id), "A secret", false)
	}
	apptest.Contains(t, page(root, "/admin/content/"+amy.Publish("No secret").ID), "No secret", true)
}

func TestStaffMuteBanAndClearWithPlainForms(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, amy, visitor := site.Admin("root").Browser(), site.Member("amy"), site.Visitor().Browser()
	id, p := amy.Me().ID, amy.Publish("Cheap pills")
	const here = "/admin/members/amy"

	root.Do(post, here+"/sanction", form("id", "1", "action", "ban", "reason", "Meant for another amy")).
		Want(http.StatusConflict)
	root.Do(post, here+"/sanction", form("id", id, "action", "ban", "reason", "Spam", "hours", "soon")).
		Want(http.StatusUnprocessableEntity)
	send(root, here+"/sanction", "id", id, "action", "mute", "reason", "Calm down", "hours", "24")
	site.Drain()
	apptest.Contains(t, page(amy.Browser(), "/notifications"), "Calm down", true)
	apptest.Contains(t, page(root, "/admin/members?only=muted"), "@amy", true)
	send(root, here+"/pardon", "id", id, "action", "unmute")
	apptest.Contains(t, page(root, "/admin/members?only=muted"), "@amy", false)

	send(root, here+"/sanction", "id", id, "action", "ban", "reason", "Spam", "hours", "0")
	visitor.Get("/p/" + p.ID).Want(http.StatusNotFound)
	send(root, here+"/pardon", "id", id, "action", "unban")
	page(visitor, "/p/"+p.ID)

	send(root, here+"/clear", "id", id, "reason", "Spam")
	site.Drain()
	send(root, here+"/pardon", "id", id, "action", "unban")
	visitor.Get("/p/" + p.ID).Want(http.StatusNotFound)

	send(root, "/messages/amy", "body", "Last warning", "notice", "1")
	log := page(root, "/admin/log")
	apptest.Contains(t, log, "sent a notice to", true)
	apptest.Equal(t, "untranslated", regexp.MustCompile(`staff_action\.\w+`).FindString(log), "")
}

func TestAFilterHoldsAPostUntilItIsLetThrough(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, amy := site.Admin("root").Browser(), site.Member("amy")
	root.Do(post, "/admin/filters", form("kind", "address", "pattern", "nowhere")).Want(http.StatusUnprocessableEntity)
	list := send(root, "/admin/filters", "kind", "word", "pattern", "casino", "hold", "1")
	p := amy.Publish("My casino")
	site.Drain()
	apptest.Contains(t, page(amy.Browser(), "/p/"+p.ID), "Awaiting review", true)
	apptest.Contains(t, page(root, "/admin"), "Held by a filter", true)
	decide(root, p.ID, "restore", "")
	page(site.Visitor().Browser(), "/p/"+p.ID)
	send(root, captures(page(root, list), `action="(/admin/filters/\d+/delete)"`)[0])
	apptest.Contains(t, page(root, list), "casino", false)
}

func TestTheSiteTakesItsNameAndPagesFromItsOptions(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, visitor := site.Admin("root").Browser(), site.Visitor().Browser()
	options := []string{
		"name", "Tea <House>", "about", "We **brew**", "rules", "No coffee", "footer",
		"[ICP 123](https://example.com/)<script>x</script>",
	}
	send(root, "/admin/site", options...)
	for _, path := range []string{"/", "/hot", "/signin", "/signup", "/about", "/feed.atom"} {
		body := page(visitor, path)
		apptest.Contains(t, body, "Tea &lt;House&gt;", true)
		apptest.Contains(t, body, "Plaza", false)
		apptest.Contains(t, body, "<script>x", false)
		apptest.Contains(t, body, "ICP 123</a>", path != "/feed.atom")
	}
	apptest.Contains(t, page(visitor, "/about"), "<strong>brew</strong>", true)
	apptest.Contains(t, page(visitor, "/rules"), "No coffee", true)

	send(root, "/admin/sections", "slug", "oolong", "name_en", "Oolong", "place", "1")
	page(visitor, "/sections/oolong")
	send(root, "/admin/sections/oolong/delete")
	visitor.Get("/sections/oolong").Want(http.StatusNotFound)
}

func TestStaffInviteAndApprove(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root := site.Admin("root").Browser()
	send(root, "/admin/access", "publishers", "members", "sign_up", "approval")
	signUp := func(name, invitation string) {
		site.Visitor().Do(post, "/accounts", apptest.JSON{
			"username": name, "email": name + "@example.com", "password": apptest.Password, "invitation": invitation,
		})
	}
	address, err := url.Parse(
		captures(page(root, send(root, "/admin/invitations", "uses", "1", "days", "7")), `data-copy-text="(.*?)"`)[0])
	if err != nil {
		t.Fatal(err)
	}
	signUp("guest", address.Query().Get("invitation"))
	signUp("good", "")
	signUp("bad", "")
	waiting := page(root, "/admin/members?only=waiting")
	apptest.Are(t, "waiting", captures(waiting, `<bdi>@(\w+)</bdi></a>`), "bad", "good")
	ids := captures(waiting, `<article id="u(\d+)"`)
	send(root, "/admin/members/bad/admit", "id", ids[0], "on", "0")
	send(root, "/admin/members/good/admit", "id", ids[1], "on", "1")
	page(root, "/u/good")
	page(root, "/u/guest")
	apptest.Contains(t, page(root, "/admin/log"), "Deleted member", true)
}

func TestASellersOrdersOutliveTheirBuyer(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, bob := site.Seller("amy"), site.Member("bob")
	d := seller.Sell(1)
	o := bob.Buy(d)
	bob.Do(post, "/me/delete", apptest.JSON{"password": apptest.Password}).Want(http.StatusNoContent)
	site.Drain()
	for _, path := range []string{o.Path(), d.Path() + "/dashboard"} {
		body := page(seller.Browser(), path)
		apptest.Contains(t, body, "Deleted member", true)
		apptest.Contains(t, body, "/u/bob", false)
		apptest.Contains(t, body, `href="/u/"`, false)
	}
}

func TestRemovingAPrivatePostDoesNotOpenItToStaff(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, amy := site.Admin("root").Browser(), site.Member("amy")
	for audience, readable := range map[string]bool{
		"public": true, "unlisted": false, "followers": false, "private": false,
	} {
		p := amy.Publish("Diary", apptest.JSON{"visibility": audience})
		for target, words := range map[string]string{p.ID: "Diary", amy.Comment(p, "Aside").ID: "Aside"} {
			decide(root, target, "remove", "Spam")
			apptest.Contains(t, page(root, "/admin/content/"+target), words, readable)
		}
	}
}
