package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

// inChinese presses the language button of a page, and returns the page that it leads to.
func inChinese(t *testing.T, c *apptest.Client, body string) string {
	t.Helper()
	back := formIn(t, body, "/preferences").with("language", "zh").send(c).Want(http.StatusSeeOther)
	body = page(c, back.Header.Get("Location"))
	apptest.Contains(t, body, `<html lang="zh`, true)
	return body
}

func TestAMistypedAddressIsCorrectedWithThePassword(t *testing.T) {
	t.Parallel()
	inbox := apptest.NewInbox(t)
	site := apptest.Start(t, inbox.Receive)
	site.Member("bob")
	invitation, amy := signUpBy(t, site, "invitation"), site.Visitor().Browser()
	sent := amy.Do(post, "/signup", form(applicant("amy", "email", "amy@exmaple.com", "invitation", invitation)...)).
		Want(http.StatusOK).Body
	site.Drain()
	wrongLink := inbox.One("amy@exmaple.com").Link()
	apptest.Contains(t, amy.Do(post, "/signin", form("login", "amy", "password", apptest.Password)).Body,
		`href="/signup/address"`, true)

	correction := formIn(t, page(amy, captures(sent, `href="(/signup/address.*?)"`)[0]), "/signup/address").
		with("email", "amy@example.org", "password", apptest.Password)
	correction.with("password", "not her password").send(amy).Want(http.StatusUnprocessableEntity)
	correction.with("username", "bob").send(amy).Want(http.StatusUnprocessableEntity)
	correction.with("email", "bob@example.com").send(amy).Want(http.StatusConflict)
	correction.with("email", "amy@exmaple.com").send(amy).Want(http.StatusTooManyRequests) // and claims no mail
	apptest.Contains(t, correction.send(amy).Want(http.StatusOK).Body, "a link to amy@example.org", true)
	amy.Get(wrongLink).Want(http.StatusNotFound)

	// A program signs up again, and needs no second invitation.
	again := func(password string) *apptest.Response {
		return site.Visitor().Do("POST", "/accounts", apptest.JSON{
			"username": "Amy", "email": "amy@example.com", "password": password,
		})
	}
	again("not her password").Problem(http.StatusConflict, "username_taken")
	again(apptest.Password).Want(http.StatusCreated)
	site.Drain()
	send(amy, "/activate", hidden(page(amy, inbox.One("amy@example.com").Link()))...)
	send(amy, "/signin", "login", "amy@example.com", "password", apptest.Password)
	apptest.Equal(t, "member", signedInAs(amy), "amy")
	apptest.Equal(t, "members", site.Rows("members"), 2)
	correction.with("email", "thief@example.com").send(site.Visitor().Browser()).Want(http.StatusUnprocessableEntity)
}

func TestANewPasswordWorksAtOnceAfterFiveWrongOnes(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits)
	site.Member("amy")
	visitor := site.Visitor()
	signIn := func(password string) *apptest.Response {
		return visitor.Do("POST", "/auth/login", apptest.JSON{"login": "amy", "password": password})
	}
	for range 5 {
		signIn("forgotten").Want(http.StatusUnauthorized)
	}
	signIn(apptest.Password).Want(http.StatusTooManyRequests)
	visitor.Do("POST", "/auth/codes", apptest.JSON{"purpose": "reset", "to": "amy@example.com"}).Want(204)
	visitor.Do("POST", "/auth/reset", apptest.JSON{
		"to": "amy@example.com", "code": site.Mails("amy@example.com")[0].Code(), "password": "a new password",
	}).Want(204)
	signIn("a new password").Want(http.StatusOK)
}

func TestCodePagesClaimOnlyACodeThatWasSent(t *testing.T) {
	t.Parallel()
	inbox := apptest.NewInbox(t)
	site := apptest.Start(t, inbox.Receive)
	site.Member("amy")
	visitor := site.Visitor().Browser()
	ask := func(path string) *apptest.Response { return visitor.Do(post, path, form("to", "amy@example.com")) }
	apptest.Contains(t, ask("/signin/code").Want(http.StatusOK).Body, "we have sent", true)
	for path, hasCode := range map[string]bool{"/signin/code": true, "/signin/reset": false} {
		body := ask(path).Want(http.StatusTooManyRequests).Body
		apptest.Contains(t, strings.ToLower(body), "we have sent", false)
		apptest.Contains(t, body, `name="code"`, hasCode)
	}
	visitor.Do(post, "/signup/code", form("to", "bob@example.com")).Want(http.StatusOK)
	visitor.Do(post, "/signup", form(applicant("bob")...)).Want(http.StatusTooManyRequests)
	site.Drain() // or the clock would end the lease of a mail that is being sent
	site.Clock.Advance(time.Minute)
	apptest.Contains(t, visitor.Do(post, "/signup", form(applicant("bob")...)).Body, "We have sent a link", true)
	site.Drain()
	apptest.Are(t, "mail", inbox.Empty(), "amy@example.com", "bob@example.com", "bob@example.com")

	site.Restart(func(c *apptest.Config) { c.SMTPURL, c.SMSURL = "", "http://127.0.0.1:1" })
	apptest.Contains(t, ask("/signin/reset").Want(http.StatusUnprocessableEntity).Body, "sends no mail", true)
}

func TestACodeOutlivesTakenNamesAndTheLanguageButton(t *testing.T) {
	t.Parallel()
	inbox := apptest.NewInbox(t)
	site := apptest.Start(t, inbox.Receive)
	site.Member("amy")
	lin := site.Visitor().Browser()
	body := lin.Do(post, "/signup/code", form("to", "lin+plaza@example.com", "next", "/hot")).Want(http.StatusOK).Body
	site.Drain()
	code := inbox.One("lin+plaza@example.com").Code()
	for range 6 {
		body = formIn(t, inChinese(t, lin, body), "/signup/code/confirm").with("code", code, "username", "amy").
			send(lin).Want(http.StatusConflict).Body
	}
	done := formIn(t, body, "/signup/code/confirm").with("username", "lin").send(lin).Want(http.StatusSeeOther)
	apptest.Equal(t, "next", done.Header.Get("Location"), "/hot")
	apptest.Equal(t, "member", signedInAs(lin), "lin")
}

func TestTheSecondStepOutlivesTheLanguageButton(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	secret, _ := turnOnTwoStep(t, site, site.Member("amy").Browser())
	amy := site.Visitor().Browser()
	apptest.Equal(t, "without a first step", amy.Get("/signin/second-step").Header.Get("Location"), "/signin")
	body := amy.Do(post, "/signin", form("login", "amy", "password", apptest.Password, "next", "/hot")).Body
	done := formIn(t, inChinese(t, amy, body), "/signin").with("totp", appCode(t, site, secret)).send(amy)
	apptest.Equal(t, "next", done.Want(http.StatusSeeOther).Header.Get("Location"), "/hot")
	send(amy, "/signout")
	amy.Get("/signin/second-step").Want(http.StatusSeeOther)
}

func TestARejectedApplicantIsTold(t *testing.T) {
	t.Parallel()
	inbox := apptest.NewInbox(t)
	site := apptest.Start(t, inbox.Receive)
	admin, leaver, bob := site.Admin("amy"), site.Member("cat"), site.Visitor().Browser()
	site.Verify(leaver)
	signUpBy(t, site, "approval")
	bob.Do(post, "/signup", form(applicant("bob")...)).Want(http.StatusOK)
	site.Drain()
	send(bob, "/activate", hidden(page(bob, inbox.One("bob@example.com").Link()))...)
	admin.Do("POST", "/admin/users/bob/reject", nil).Want(http.StatusNoContent)
	leaver.Do("POST", "/me/delete", apptest.JSON{"password": apptest.Password}).Want(http.StatusNoContent)
	site.Drain()
	apptest.Equal(t, "subject", inbox.One("bob@example.com").Subject, "Your account was not approved")
	apptest.Are(t, "other mail", inbox.Empty())
}

func TestConcurrentClicksAndAReloadMakeOneKeyAndShowIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	member := site.Member("amy")
	amy := member.Browser()
	body := page(amy, "/settings/api-keys")
	apptest.Contains(t, body, `value="admin"`, false)
	create := formIn(t, body, "/settings/api-keys").with("key_name", "<b>Backup</b>")
	refused := create.with("scopes", "all").send(amy).Want(http.StatusUnprocessableEntity).Body
	apptest.Contains(t, refused, `value="&lt;b&gt;Backup&lt;/b&gt;"`, true)

	key := captures(doubleClick(t, amy, create).Want(http.StatusOK).Body, `class="codes">(\w+)`)[0]
	apptest.Equal(t, "keys that expire", site.Rows("api_keys WHERE expires_at > 0"), 1)
	program := member.WithTokens(apptest.Tokens{Access: key})
	program.Get("/me").Want(http.StatusOK)

	body = page(amy, "/settings/api-keys")
	apptest.Contains(t, body, key, false)
	apptest.Contains(t, body, "Last used", true)
	doubleClick(t, amy, formIn(t, body, "/settings/api-keys/")).Want(http.StatusSeeOther)
	program.Get("/me").Want(http.StatusUnauthorized)
}
