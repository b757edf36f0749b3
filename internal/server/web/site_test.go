package web_test

import (
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/payment/paymenttest"
	"plaza/internal/infra/picture/picturetest"
)

// titlesOn lists the posts of a page in their order.
func titlesOn(body string) []string { return captures(body, `<h2[^>]*><a href="/p/[^"]*">([^<]+)`) }

func menuOn(body string) []string {
	menu, _, _ := strings.Cut(body, "</ul>")
	return captures(menu, `<li><a href="([^"]+)"`)
}

func TestTheChecklistLeadsFromAnEmptySiteToANamedOneWithAPost(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root := site.Visitor().Browser()
	_, token, _ := strings.Cut(site.SetupURL, "token=")
	next := send(root, "/setup", "token", token, "username", "root", "email", "root@example.com",
		"password", apptest.Password)
	apptest.Equal(t, "the first page", next, "/admin/overview")
	done := func() int { return strings.Count(page(root, next), "<li data-done") }
	apptest.Equal(t, "steps done at first", done(), 0)
	apptest.Contains(t, page(root, "/"), "Make this site yours", true)

	refused := root.Do(post, next, form("name", " ", "tagline", "Kept", "kind", "publication"))
	apptest.Contains(t, refused.Want(http.StatusUnprocessableEntity).Body, `value="Kept"`, true)
	send(root, next, "name", "Tea House", "tagline", "Notes on leaves", "kind", "publication")
	send(root, "/write", "title", "First flush", "body", "Spring.", "action", "publish")
	apptest.Equal(t, "steps done", done(), 2)
	apptest.Contains(t, page(root, "/"), "Make this site yours", false)
	front := page(site.Visitor().Browser(), "/")
	apptest.Contains(t, front, "<title>Tea House · Notes on leaves</title>", true)
	apptest.Are(t, "the front page", titlesOn(front), "First flush")
}

func TestAPublicationLeadsWithItsAuthorsAndKeepsMembersInATab(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, eve, amy := site.Admin("root"), site.Member("eve"), site.Member("amy")
	publish := func(author *apptest.Client, title, visibility string) apptest.Post {
		site.Clock.Advance(time.Second)
		return author.Publish(title, apptest.JSON{"visibility": visibility})
	}
	oldest, _ := publish(root, "Oldest", "public"), publish(eve, "Guest", "public")
	members, hidden := publish(amy, "By a member", "public"), publish(root, "Hidden", "private")
	publish(root, "Newest", "public")
	admin, visitor := root.Browser(), site.Visitor().Browser()
	apptest.Are(t, "a community", titlesOn(page(visitor, "/")), "Newest", "By a member", "Guest", "Oldest")
	visitor.Get("/community").Want(http.StatusNotFound)

	choices := []string{"kind", "publication", "publishers", "members", "sign_up", "open", "authors"}
	unknown := admin.Do(post, "/admin/access", form(append(choices, "root, nobody")...))
	apptest.Contains(t, unknown.Want(http.StatusUnprocessableEntity).Body, "No member is called nobody", true)
	send(admin, "/admin/access", append(choices, "@root，@Eve root")...)
	apptest.Are(t, "the front page", titlesOn(page(visitor, "/")), "Newest", "Guest", "Oldest")
	apptest.Are(t, "its admin's view", titlesOn(page(admin, "/front")), "Newest", "Guest", "Oldest")
	apptest.Are(t, "the tab", titlesOn(page(visitor, "/community")), "By a member")
	apptest.Contains(t, page(visitor, "/"), `action="/u/root/subscribe"`, true)

	for _, p := range []apptest.Post{members, oldest, oldest} {
		send(admin, "/admin/featured/"+p.ID, "on", "1")
	}
	admin.Do(post, "/admin/featured/"+hidden.ID, form("on", "1")).Want(http.StatusUnprocessableEntity)
	apptest.Are(t, "featured first", titlesOn(page(visitor, "/")), "Oldest", "By a member", "Newest", "Guest")

	amy.Edit(members, apptest.JSON{"visibility": "private"})
	root.Do("PUT", "/admin/users/eve/ban", apptest.JSON{"reason": "Spam"}).Want(http.StatusNoContent)
	apptest.Are(t, "without what has gone", titlesOn(page(visitor, "/")), "Oldest", "Newest")
	apptest.Contains(t, page(visitor, "/"), "/u/eve", false)
	shown := site.Visitor().Get("/site").Body
	apptest.Contains(t, shown, members.ID, false)
	apptest.Contains(t, shown, eve.ID, false)

	for _, title := range []string{"One", "Two", "Three", "Four"} {
		send(admin, "/admin/featured/"+publish(amy, title, "public").ID, "on", "1")
	}
	apptest.Are(t, "the fifth takes the place of the first", titlesOn(page(visitor, "/")),
		"Four", "Three", "Two", "One", "Newest", "Oldest")

	root.SetSite(apptest.JSON{"author_ids": []string{eve.ID}, "featured_ids": []string{}})
	apptest.Equal(t, "posts of a publication without authors", len(titlesOn(page(visitor, "/"))), 6)
}

func TestTheFrontPageGoesOnThroughSeveralAuthorsWithoutGapsOrRepeats(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	authors, visitor := []*apptest.Client{site.Admin("root"), site.Member("eve")}, site.Visitor().Browser()
	authors[0].SetSite(apptest.JSON{"kind": "publication", "author_ids": []string{authors[0].ID, authors[1].ID}})
	var want, got []string
	for i := range 25 {
		site.Clock.Advance(time.Second)
		want = append([]string{authors[i%3%2].Publish("Post " + string(rune('a'+i))).Title}, want...)
	}
	for next := []string{"/"}; len(next) > 0; {
		body := page(visitor, next[0])
		got, next = append(got, titlesOn(body)...), captures(body, `<a class="more" href="([^"]+)"`)
	}
	apptest.Are(t, "posts", got, want...)
}

func TestTheSiteWearsItsOwnColourAndPictures(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, visitor := site.Admin("root"), site.Visitor().Browser()
	apptest.Contains(t, page(visitor, "/"), "/accent/", false)
	picture := func() string { return root.Upload("image", picturetest.PNG(t, picturetest.Quarters(60, 60))).ID }
	logo, icon, image := picture(), picture(), picture()
	plainIcon := page(visitor, "/icon-192.png")
	send(root.Browser(), "/admin/appearance", "accent", "#FFD400", "logo_id", logo, "icon_id", icon, "image_id", image)

	for _, path := range []string{"/", "/about"} {
		body := page(visitor, path)
		apptest.Contains(t, body, `<link rel="icon" href="/media/`+icon+`"`, true)
		apptest.Contains(t, body, `<img src="/media/`+logo+`"`, true)
		apptest.Contains(t, body, `property="og:image" content="`+site.URL+`/media/`+image+`"`, true)
	}
	apptest.Equal(t, "the home screen's icon has changed", page(visitor, "/icon-192.png") != plainIcon, true)
	styles := page(visitor, captures(page(visitor, "/signin"), `href="(/accent/[^"]+)"`)[0])
	accents := captures(styles, `--accent: (#\w+)`)
	apptest.Equal(t, "yellow is darkened on white", accents[0] != "#ffd400", true)
	apptest.Are(t, "and kept in the dark", accents[1:], "#ffd400", "#ffd400")
	visitor.Get("/accent/red;.css").Want(http.StatusNotFound)

	root.SetSite(apptest.JSON{"logo_id": icon, "icon_id": logo, "image_id": ""})
	visitor.Get("/media/" + logo).Want(http.StatusOK)
	visitor.Get("/media/" + icon).Want(http.StatusOK)
	visitor.Get("/media/" + image).Want(http.StatusNotFound)
}

func TestPagesAndTheMenuFollowEachOther(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, visitor := site.Admin("root").Browser(), site.Visitor().Browser()
	address := send(root, "/admin/pages/new", "title", "联系 <us>", "body", "**Hello**<!-- a note -->",
		"add_to_menu", "1")
	body := page(visitor, address)
	apptest.Contains(t, body, "联系 &lt;us&gt;</h1>", true)
	apptest.Contains(t, body, "<strong>Hello</strong>", true)
	apptest.Contains(t, page(visitor, "/sitemap-pages.xml"), address, true)
	own := apptest.All[apptest.SitePage](site.Visitor(), "/pages")[0]
	apptest.Contains(t, site.Visitor().Get(own.Path()).Want(http.StatusOK).Body+body, "a note", false)
	taken := root.Do(post, "/admin/pages/new", form("title", "联系 US", "body", "Typed")).Want(http.StatusConflict)
	apptest.Contains(t, taken.Body, "Typed", true)

	menu := []string{"menu[0].label", "Contact", "menu[0].url", address, "menu[2].label", "Shop", "menu[2].url"}
	for _, bad := range []string{"javascript:alert(1)", "//example.com", `/\example.com`, "example.com", ""} {
		root.Do(post, "/admin/pages", form(append(menu, bad)...)).Want(http.StatusUnprocessableEntity)
	}
	send(root, "/admin/pages", append(menu, "https://example.com/", "up", "1")...)
	apptest.Are(t, "menu", menuOn(page(visitor, "/")), "https://example.com/", address)

	edit := "/admin" + own.Path()
	send(root, edit, "title", "Contact", "slug", "Write to us", "body", "New", "version", "1")
	apptest.Are(t, "menu after a move", menuOn(page(visitor, "/")), "https://example.com/", "/pages/write-to-us")
	stale := root.Do(post, edit, form("title", "Contact", "body", "From another tab", "version", "1"))
	apptest.Contains(t, stale.Want(http.StatusConflict).Body, "From another tab", true)

	send(root, edit+"/delete")
	apptest.Are(t, "menu after deleting", menuOn(page(visitor, "/")), "https://example.com/")
	visitor.Get("/pages/write-to-us").Want(http.StatusNotFound)
	gone := root.Do(post, edit, form("title", "Contact", "body", "Still typing", "version", "2"))
	apptest.Contains(t, gone.Want(http.StatusNotFound).Body, "Still typing", true)
}

func TestAPagesPictureOutlastsTheAdminWhoAddedIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	first, second, amy := site.Admin("first"), site.Admin("second"), site.Member("amy")
	picture := func(c *apptest.Client) string {
		return "/media/" + c.Upload("image", picturetest.PNG(t, picturetest.Quarters(40, 30))).ID
	}
	own, private := picture(first), picture(amy)
	p := first.AddPage("Team", "![]("+own+")")
	second.Do("PUT", "/admin"+p.Path(), apptest.JSON{"title": "Team", "body": p.Body + " ![](" + private + ")"}).
		Want(http.StatusOK)
	first.Do(post, "/me/delete", apptest.JSON{"password": apptest.Password}).Want(http.StatusNoContent)
	site.Drain()
	site.Clock.Advance(48 * time.Hour)
	site.Drain()
	visitor := site.Visitor().Browser()
	visitor.Get(captures(page(visitor, "/pages/team"), `src="([^"]*`+own+`/[^"]+)"`)[0]).Want(http.StatusOK)
	visitor.Get(private).Want(http.StatusNotFound)
}

// asLoaded returns what a browser would send from a settings page, after some edits.
func asLoaded(body string, edits ...string) url.Values {
	values := url.Values{}
	for _, found := range regexp.MustCompile(`name="was_([^"]+)" value="([^"]*)"`).FindAllStringSubmatch(body, -1) {
		name, value := found[1], html.UnescapeString(found[2])
		values.Set("was_"+name, value)
		if value != "" {
			values.Set(name, value)
		}
	}
	maps.Copy(values, form(edits...))
	return values
}

func TestAnOldTabOfTheSettingsUndoesNothing(t *testing.T) {
	t.Parallel()
	admin := apptest.Start(t).Admin("root")
	root := admin.Browser()
	general, access, menu := page(root, "/admin/site"), page(root, "/admin/access"), page(root, "/admin/pages")
	admin.SetSite(apptest.JSON{
		"footer": "Theirs", "rules": "Their rules", "members_only": true, "features": apptest.JSON{"links": false},
		"menu": []apptest.JSON{{"label": "Hot", "url": "/hot"}},
	})
	root.Do(post, "/admin/site", asLoaded(general, "description", "Mine")).Want(http.StatusSeeOther)
	root.Do(post, "/admin/access", asLoaded(access, "sign_up", "closed")).Want(http.StatusSeeOther)
	root.Do(post, "/admin/pages", asLoaded(menu, "menu[1].label", "A", "menu[1].url", "/")).Want(http.StatusConflict)

	refused := root.Do(post, "/admin/site", asLoaded(general, "rules", "My own")).Want(http.StatusConflict).Body
	apptest.Contains(t, refused, "My own</textarea>", true)
	apptest.Contains(t, refused, `class="differences"`, true)
	root.Do(post, "/admin/site", asLoaded(refused, "rules", "My own")).Want(http.StatusSeeOther)
	saved := admin.Get("/site").Body
	for _, want := range []string{
		`"footer":"Theirs"`, `"description":"Mine"`, `"rules":"My own"`, `"members_only":true`, `"links":false`,
		`"videos":true`, `"sign_up":"closed"`, `"menu":[{"label":"Hot","url":"/hot"}]`,
	} {
		apptest.Contains(t, saved, want, true)
	}
}

func TestASectionKeepsItsSlugAndIsNotReplacedByANewOne(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root := site.Admin("root").Browser()
	before := site.Rows("sections")
	send(root, "/admin/sections", "slug", "news", "name_en", "News", "staff_only", "1")
	root.Do(post, "/admin/sections", form("slug", "news", "name_en", "Other")).Want(http.StatusConflict)
	apptest.Contains(t, page(root, "/admin/sections?edit=news"), `name="slug"`, false)
	send(root, "/admin/sections", "edit", "news", "slug", "notices", "name_en", "Notices", "staff_only", "1")
	apptest.Equal(t, "sections", site.Rows("sections"), before+1)
	apptest.Equal(t, "renamed", site.Rows("sections WHERE slug = 'news' AND name_en = 'Notices' AND staff_only"), 1)
}

func TestEveryStaffFormThatDeletesAsksFirst(t *testing.T) {
	t.Parallel()
	root := apptest.Start(t).Admin("root").Browser()
	send(root, "/admin/filters", "kind", "word", "pattern", "casino")
	send(root, "/admin/invitations", "uses", "1", "days", "1")
	send(root, "/admin/redirects", "old", "/old", "new", "/about")
	for _, path := range []string{"/admin/sections", "/admin/filters", "/admin/invitations", "/admin/redirects"} {
		forms := captures(page(root, path), `<form([^>]*/(?:delete|revoke)"[^>]*)>`)
		apptest.Equal(t, path+" can delete", len(forms) > 0, true)
		for _, attributes := range forms {
			apptest.Contains(t, attributes, "data-confirm=", true)
		}
	}
}

func TestSignUpIsOfferedOnlyWhereAStrangerCan(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, visitor := site.Admin("root"), site.Visitor().Browser()
	for mode, offered := range map[string]bool{"open": true, "approval": true, "invitation": false, "closed": false} {
		root.SetSite(apptest.JSON{"sign_up": mode})
		apptest.Contains(t, page(visitor, "/"), `href="/signup`, offered)
	}
}

func TestAnAdminLetsASellerUseStripeFromTheSitesSettings(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithStripe(paymenttest.Start(t)))
	root, sam := site.Admin("root").Browser(), site.Seller("sam")
	byCard := site.Offering(1, apptest.JSON{"payment": "stripe"})
	sam.Do(post, "/drops", byCard).Problem(http.StatusUnprocessableEntity, "stripe_not_enabled")
	actions := captures(page(root, "/admin/sellers"), `action="(/admin/sellers/[^"]+)"`)
	apptest.Equal(t, "the admin and the seller", len(actions), 2)
	send(root, actions[1], "on", "1")
	sam.Do(post, "/drops", byCard).Want(http.StatusCreated)
}

func TestASiteBehindACDNCannotBeForMembersOnly(t *testing.T) {
	t.Parallel()
	site, _ := behindCDN(t)
	site.Admin("root").Do("PATCH", "/admin/site", apptest.JSON{"members_only": true}).
		Problem(http.StatusConflict, "cdn_in_use")
}

func TestAPublicationsChecklistWantsAPostByItsAuthors(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root := site.Admin("root")
	root.SetSite(apptest.JSON{"kind": "publication"})
	site.Member("amy").Publish("A member's post")
	before := root.Browser().Get("/admin/overview").Want(http.StatusOK).Body
	apptest.Contains(t, before, "1 of ", true)
	root.Publish("The author's post")
	apptest.Contains(t, root.Browser().Get("/admin/overview").Body, "2 of ", true)
}
