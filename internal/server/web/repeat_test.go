package web_test

import (
	"crypto/rand"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"plaza/internal/apptest"
	"plaza/internal/server"
)

// pageForm is a form as a browser would send it for one of its buttons.
type pageForm struct {
	action string
	values url.Values
	empty  []string // the fields that a person would fill in
}

func attribute(n *html.Node, name string) (value string, present bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

// formsOf returns one entry for each button of each form that posts.
func formsOf(t *testing.T, address, body string) (forms []pageForm) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for n := range root.Descendants() {
		if method, _ := attribute(n, "method"); n.Data == "form" && strings.EqualFold(method, "post") {
			forms = append(forms, buttonsOf(n, address)...)
		}
	}
	return forms
}

func buttonsOf(element *html.Node, address string) (forms []pageForm) {
	base := pageForm{action: address, values: url.Values{}}
	if action, present := attribute(element, "action"); present {
		base.action = action
	}
	var buttons []*html.Node
	for n := range element.Descendants() {
		name, _ := attribute(n, "name")
		kind, _ := attribute(n, "type")
		value, _ := attribute(n, "value")
		_, checked := attribute(n, "checked")
		switch {
		case n.Data == "button":
			if kind != "button" {
				buttons = append(buttons, n)
			}
		case name == "", (kind == "checkbox" || kind == "radio") && !checked:
		case n.Data == "select":
			base.values.Set(name, chosenOption(n))
		case n.Data == "textarea" && n.FirstChild != nil:
			base.values.Set(name, n.FirstChild.Data)
		case value == "" && kind != "hidden":
			base.empty = append(base.empty, name)
		default:
			base.values.Add(name, value)
		}
	}
	for _, button := range buttons {
		f := base.with()
		if action, present := attribute(button, "formaction"); present {
			f.action = action
		}
		if name, present := attribute(button, "name"); present {
			value, _ := attribute(button, "value")
			f.values.Set(name, value)
		}
		forms = append(forms, f)
	}
	return forms
}

func chosenOption(list *html.Node) (chosen string) {
	first := true
	for n := range list.Descendants() {
		if _, selected := attribute(n, "selected"); n.Data != "option" || !first && !selected {
			continue
		}
		value, present := attribute(n, "value")
		if !present {
			value = n.FirstChild.Data
		}
		chosen, first = value, false
	}
	return chosen
}

// with returns a copy of the form, with something typed into it.
func (f pageForm) with(pairs ...string) pageForm {
	values := url.Values{}
	maps.Copy(values, f.values)
	maps.Copy(values, form(pairs...))
	f.values = values
	return f
}

func (f pageForm) send(c *apptest.Client) *apptest.Response { return c.Do(post, f.action, f.values) }

// formIn finds the form of a page that posts to an address.
func formIn(t *testing.T, body, action string) pageForm {
	t.Helper()
	for _, f := range formsOf(t, action, body) {
		if strings.HasPrefix(f.action, action) {
			return f
		}
	}
	t.Fatalf("no form posts to %s in %.600s", action, body)
	return pageForm{}
}

// wantSame compares two answers. The receipt among their cookies is new each time a handler runs.
func wantSame(t *testing.T, what string, first, second *apptest.Response) {
	t.Helper()
	apptest.Equal(t, what+": status", second.Status, first.Status)
	apptest.Equal(t, what+": location", second.Header.Get("Location"), first.Header.Get("Location"))
	apptest.Equal(t, what+": cookies", second.Header["Set-Cookie"], first.Header["Set-Cookie"])
	apptest.Equal(t, what+": has the same body", second.Body == first.Body, true)
}

// doubleClick sends a form twice at once and then once more, and expects one answer.
func doubleClick(t *testing.T, c *apptest.Client, f pageForm) *apptest.Response {
	t.Helper()
	var answers [2]*apptest.Response
	apptest.Together(2, func(i int) { answers[i] = f.send(c) })
	if answers[0].Status < http.StatusBadRequest || answers[1].Status < http.StatusBadRequest {
		wantSame(t, f.action+" at once", answers[0], answers[1])
		wantSame(t, f.action+" again", answers[0], f.send(c))
	}
	return answers[0]
}

func TestEveryWriteRouteLooksAtItsKey(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Admin("amy")
	pages, wildcard, writes := api.Browser(), regexp.MustCompile(`\{\w+(\.\.\.)?\}`), 0
	for _, route := range site.Routes {
		method, path, named := strings.Cut(route.Pattern, " ")
		if !named || method == http.MethodGet || path == "/media/upload/{key...}" {
			continue
		}
		c := pages
		if strings.HasPrefix(path, "/api/") {
			c = api
		}
		c = scripted(c).WithHeader(server.KeyHeader, "short")
		answer := c.At(method, wildcard.ReplaceAllString(path, "1"), nil).Want(http.StatusBadRequest)
		apptest.Contains(t, answer.Body, "invalid_idempotency_key", true)
		writes++
	}
	apptest.Equal(t, "many writes were found", writes > 100, true)
}

// Pages come from the route table and forms from the pages, so a new form is covered as it is.
func TestConcurrentDoubleClickOnEveryFormGetsOneAnswer(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Admin("amy"), site.Member("bob")
	p, d, link := amy.Publish("Notes"), amy.Sell(5), amy.Shorten("https://example.com/")
	comment, order := bob.Comment(p, "Lovely"), bob.Buy(d)
	bob.Follow(amy)
	amy.Follow(bob)
	bob.Say(amy, "Hello")
	site.Drain()
	fill := strings.NewReplacer("{$}", "", "/p/{id}", "/p/"+p.ID, "/c/{id}", "/c/"+comment.ID,
		"/content/{id}", "/content/"+comment.ID, "/drops/{id}", d.Path(), "/orders/{id}", order.Path(),
		"{code}", link.Code, "{name}", "bob", "/report", "/report?type=comment&id="+comment.ID)
	typed := form("title", "Twice", "body", "Twice", "reason", "Twice", "to", "bob", "login", "bob", "stock", "3",
		"uses", "1", "days", "7",
		"url", "https://example.com/twice", "username", "carol", "email", "carol@example.com", "pattern", "casino",
		"password", apptest.Password, "current_password", apptest.Password, "new_password", apptest.Password)

	type sending struct {
		pageForm

		by *apptest.Client
	}
	var all []sending
	seen, admin := map[string]bool{}, amy.Browser()
	for _, route := range site.Routes {
		method, pattern, _ := strings.Cut(route.Pattern, " ")
		if method != http.MethodGet || route.Who == server.Static || route.Stream ||
			strings.HasPrefix(pattern, "/api/") {
			continue
		}
		for _, c := range []*apptest.Client{admin, site.Visitor().Browser()} {
			address := fill.Replace(pattern)
			shown := c.Get(address)
			if shown.Status != http.StatusOK {
				continue
			}
			for _, f := range formsOf(t, address, shown.Body) {
				// These two are safe to send twice without a key, which would cost every reader a cookie.
				if !f.values.Has("form_key") && f.action != "/preferences" && f.action != "/u/amy/subscribe" {
					t.Errorf("the form for %s on %s has no key", f.action, address)
				}
				if name := c.Name + f.action + f.values.Get("action"); !seen[name] {
					seen[name] = true
					all = append(all, sending{f, c})
				}
			}
		}
	}

	// What takes something away goes last, so that the other forms still find it.
	rank := func(s sending) int {
		last := []string{"/close-comments", "/end", "/content/", "/delete", "/block", "/clear", "/sanction", "/signout"}
		return slices.IndexFunc(last, func(part string) bool { return strings.Contains(s.action, part) })
	}
	slices.SortStableFunc(all, func(a, b sending) int { return rank(a) - rank(b) })
	var worked []string
	for _, s := range all {
		for _, name := range s.empty {
			s.values.Set(name, typed.Get(name))
		}
		if doubleClick(t, s.by, s.pageForm).Status < http.StatusBadRequest {
			worked = append(worked, s.action)
		}
	}
	for _, action := range []string{"/signup", "/signin", "/signout", "/write", "/links", "/admin/invitations",
		"/p/" + p.ID + "/comments", "/p/" + p.ID + "/delete", d.Path() + "/stock", "/settings/password"} {
		apptest.Equal(t, action+" worked", slices.Contains(worked, action), true)
	}
	apptest.Equal(t, "invitations", site.Rows("invitations"), 1)
	apptest.Equal(t, "stock", site.Rows("drop_variants WHERE total = 8"), 1)
}

func TestAFormIsSentAgainAfterARestartAndANewOneStillCounts(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Member("amy")
	amy, p := api.Browser(), api.Publish("Title")
	shown := page(amy, "/p/"+p.ID)
	comment := formIn(t, shown, "/p/"+p.ID+"/comments")
	first := comment.with("body", "One").send(amy).Want(http.StatusSeeOther)
	site.Restart()
	wantSame(t, "after a restart", first, comment.with("body", "One").send(amy))
	comment.with("body", "Two").send(amy).Want(http.StatusSeeOther)
	formIn(t, page(amy, "/p/"+p.ID), comment.action).with("body", "Two").send(amy).Want(http.StatusSeeOther)
	apptest.Are(t, "comments", api.Bodies(p.Path()+"/comments"), "One", "Two", "Two")

	like := formIn(t, shown, "/p/"+p.ID+"/like")
	for _, on := range []string{"1", "0", "1"} {
		like.with("on", on).send(amy).Want(http.StatusSeeOther)
		apptest.Equal(t, "liked", api.Read(p).Counts.Likes == 1, on == "1")
	}
}

func TestAFormIsSentOnceAlsoFromAPageThatWasLoadedAgainAfterALostReply(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	api := site.Member("bob")
	p := api.Publish("Title")
	login := loginCookie(t,
		site.Visitor().Browser().Do(post, "/signin", form("login", "amy", "password", apptest.Password)))
	// This browser never gets a new cookie, as if every reply were lost.
	amy := site.Visitor().WithHeader("Cookie", "plaza_login="+login.Value+"; plaza_receipt="+rand.Text())
	for range 2 {
		comment := formIn(t, amy.At("GET", "/p/"+p.ID, nil).Body, "/p/"+p.ID+"/comments").with("body", "Once")
		amy.At(post, comment.action, comment.values).Want(http.StatusSeeOther)
	}
	apptest.Are(t, "comments", api.Bodies(p.Path()+"/comments"), "Once")
}

func TestTwoNotesFromOneShareSheetBothArrive(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api, bob := site.Member("amy"), site.Member("bob")
	bob.Follow(api)
	api.Follow(bob)
	amy, p := api.Browser(), api.Publish("Title")
	share := "/p/" + p.ID + "/share"
	for path, action := range map[string]string{share: share, "/messages/bob": "/messages/bob?id="} {
		sheet := formIn(t, page(amy, path), action)
		for _, note := range []string{"One", "One", "Two"} {
			sheet.with("to", "bob", "body", note).send(amy).Want(http.StatusSeeOther)
		}
	}
	apptest.Are(t, "notes", bob.Bodies(api.ConversationPath()+"/messages"), "Two", "One", "Two", "One")
}

func TestConcurrentClicksOnTurnOnShowTheRecoveryCodesToTheirOwnerOnly(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy").Browser(), site.Member("bob").Browser()
	pairing := amy.Do(post, "/settings/two-step", form("password", apptest.Password)).Body
	secret := captures(pairing, `class="codes">(\w+)`)[0]
	turnOn := formIn(t, pairing, "/settings/two-step/on").with("totp", appCode(t, site, secret))
	codes := captures(doubleClick(t, amy, turnOn).Want(http.StatusOK).Body, `<li>([\w-]+)</li>`)
	if len(codes) != 10 {
		t.Fatalf("the recovery codes are %v", codes)
	}

	var stored []byte
	if err := site.DB.QueryRowContext(t.Context(), "SELECT answer FROM repeats").Scan(&stored); err != nil {
		t.Fatal(err)
	}
	apptest.Contains(t, string(stored), codes[0], false)
	for _, other := range []*apptest.Client{
		bob, site.Visitor().Browser(), amy.WithHeader("Sec-Fetch-Site", "cross-site"),
	} {
		apptest.Contains(t, turnOn.send(other).Body, codes[0], false)
	}

	again := site.Visitor().Browser()
	second := again.Do(post, "/signin", form("login", "amy", "password", apptest.Password)).Body
	doubleClick(t, again, formIn(t, second, "/signin").with("totp", codes[0])).Want(http.StatusSeeOther)
	apptest.Equal(t, "signed in as", signedInAs(again), "amy")

	send(amy, "/signout")
	apptest.Contains(t, turnOn.send(amy).Body, codes[1], false)
}

// signUpUnactivated returns the address in the new member's activation mail.
func signUpUnactivated(site *apptest.Site, visitor *apptest.Client, name string) string {
	site.Restart(func(c *apptest.Config) { c.SMTPURL, c.Paused = "smtp://127.0.0.1:1", true })
	visitor.Do(post, "/signup", form(applicant(name)...)).Want(http.StatusOK)
	site.Restart(func(c *apptest.Config) { c.SMTPURL = "" })
	return captures(site.Mails(name + "@example.com")[0].Text, `(/activate\?token=\w+)`)[0]
}

func TestConcurrentClicksActivateAndOpenACappedLink(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor().Browser()
	link := amy.Shorten("https://example.com/once", apptest.JSON{"password": "open sesame", "max_clicks": 1})
	door := formIn(t, page(visitor, link.Short()), link.Short()).with("password", "open sesame")
	apptest.Equal(t, "target", doubleClick(t, visitor, door).Header.Get("Location"), "https://example.com/once")
	door.with("form_key", rand.Text()).send(site.Visitor().Browser()).Want(http.StatusGone)

	address := signUpUnactivated(site, visitor, "bob")
	activated := doubleClick(t, visitor, formIn(t, page(visitor, address), "/activate"))
	apptest.Equal(t, "next page", activated.Header.Get("Location"), "/signin?login=bob")
}

func TestAnImportSentAgainGetsItsFirstReportAndAnotherFileDoesNot(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy").Browser()
	newKey := func() string { return hiddenField(page(amy, "/links/import"), "form_key")[0] }
	upload := func(key, target string) *apptest.Response {
		edge := rand.Text() // a browser makes a new one each time
		part := "--" + edge + "\r\nContent-Disposition: form-data; name="
		body := part + `"form_key"` + "\r\n\r\n" + key + "\r\n" + part + "time_zone\r\n\r\nUTC\r\n" +
			part + "date_order\r\n\r\n\r\n" + part + `file; filename="a.csv"` +
			"\r\n\r\nurl\n" + target + "\r\n--" + edge + "--\r\n"
		c := amy.WithHeader("Content-Type", "multipart/form-data; boundary="+edge)
		return c.Do(post, "/links/import", strings.NewReader(body))
	}

	key := newKey()
	for range 2 {
		report := upload(key, "https://example.com/a").Want(http.StatusOK).Body
		apptest.Are(t, "imported, skipped and failed", captures(report, `<dd>(\d+)</dd>`), "1", "0", "0")
	}
	refusal := upload(key, "https://example.com/b").Want(http.StatusConflict)
	apptest.Contains(t, refusal.Body, "Another file was sent", true)
	apptest.Contains(t, refusal.Header.Get("Set-Cookie"), "plaza_receipt=", true)
	upload(newKey(), "https://example.com/b").Want(http.StatusOK)
	apptest.Equal(t, "links", site.Rows("links"), 2)
}

func TestAWriteThatWasCutOffIsNotSilentlyRepeated(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Member("amy")
	amy, p := api.Browser(), api.Publish("Title")
	comment := formIn(t, page(amy, "/p/"+p.ID), "/p/"+p.ID+"/comments").with("body", "One")
	comment.send(amy).Want(http.StatusSeeOther)
	site.Exec("UPDATE repeats SET answer = NULL") // as a kill before the answer was stored leaves it
	site.Clock.Advance(time.Minute)
	refused := comment.send(amy).Want(http.StatusConflict).Body
	apptest.Contains(t, refused, "Check whether it was done", true)
	apptest.Are(t, "comments", api.Bodies(p.Path()+"/comments"), "One")
	comment.send(amy).Want(http.StatusSeeOther)
}
