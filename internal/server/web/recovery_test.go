package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

func TestAnAdminHelpsAMemberWhoIsLockedOut(t *testing.T) {
	t.Parallel()
	const path, fresh = "/admin/members/amy/rescue", "a brand new password"
	site := apptest.Start(t)
	api, admin, visitor := site.Member("amy"), site.Admin("ada").Browser(), site.Visitor().Browser()
	site.Verify(api)
	amy := api.Browser()
	turnOnTwoStep(t, site, amy)
	site.Mails("amy@example.com")
	rescue := func(pairs ...string) *apptest.Response {
		return formIn(t, page(admin, path), path).with("password", apptest.Password).with(pairs...).send(admin)
	}
	makeLink := func() string {
		link := captures(rescue("action", "reset_link").Want(http.StatusOK).Body, `data-reset-link>(.*?)<`)[0]
		return strings.TrimPrefix(link, site.URL)
	}
	site.Moderator("mo").Browser().Do(post, path, form("action", "reset_link")).Want(http.StatusForbidden)
	rescue("action", "reset_link", "password", "not the admin's").Want(http.StatusUnprocessableEntity)
	rescue("action", "set_address", "address", "ada@example.com").Want(http.StatusConflict)

	replaced, link := makeLink(), makeLink()
	visitor.Get(replaced).Want(http.StatusNotFound)
	reset := formIn(t, page(visitor, link), "/reset")
	reset.with("password", "short").send(visitor).Want(http.StatusUnprocessableEntity)
	doubleClick(t, visitor, reset.with("password", fresh)).Want(http.StatusSeeOther)
	reset.with("password", "another password").send(visitor).Want(http.StatusNotFound)
	apptest.Equal(t, "the old login", signedInAs(amy), "")
	visitor.Do(post, "/signin", form("login", "amy", "password", fresh)).Want(http.StatusOK) // the second step stays

	rescue("action", "clear_second_step").Want(http.StatusSeeOther)
	rescue("action", "set_address", "address", "amelia@example.com").Want(http.StatusSeeOther)
	send(visitor, "/signin", "login", "amelia@example.com", "password", fresh)

	letters := site.Mails("amy@example.com")
	mailed := strings.Join(apptest.Pluck(letters, func(l apptest.Mail) string { return l.Text }), "")
	for text, parts := range map[string][]string{
		mailed:                              {"made a link", "turned off two-step", "changed the address"},
		page(visitor, "/notifications"):     {"made a link", "turned off two-step", "changed the address"},
		page(visitor, "/settings/security"): {"Reset link made", "By an admin", "amelia@example.com"},
		page(admin, "/admin/log"):           {"made a reset link for", "turned off two-step", "changed the address of"},
	} {
		for _, part := range parts {
			apptest.Contains(t, text, part, true)
		}
		apptest.Contains(t, text, reset.values.Get("token"), false)
	}

	late := makeLink()
	site.Clock.Advance(25 * time.Hour)
	visitor.Get(late).Want(http.StatusNotFound)
}

func TestSigningInByCodeBeforeActivatingAsksForAPassword(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers, func(c *apptest.Config) { c.SMTPURL = "smtp://127.0.0.1:1" })
	lin := site.Visitor().Browser()
	lin.Do(post, "/signup", form(applicant("lin")...)).Want(http.StatusOK)
	site.Clock.Advance(2 * time.Minute)
	lin.Do(post, "/signin/code", form("to", "lin@example.com")).Want(http.StatusOK)
	site.Restart(func(c *apptest.Config) { c.SMTPURL = "" }) // so that the mail is saved where it can be read
	code := strings.Join(apptest.Pluck(site.Mails("lin@example.com"), apptest.Mail.Code), "")

	next := send(lin, "/signin/code/confirm", "to", "lin@example.com", "code", code)
	apptest.Equal(t, "next page", next, "/settings/password")
	apptest.Contains(t, page(lin, next), "so that was removed. Please set one now", true)
	apptest.Equal(t, "mail", site.Mails("lin@example.com")[0].Subject, "Set a password")
	stranger := site.Visitor().Browser()
	stranger.Do(post, "/signin", form("login", "lin", "password", apptest.Password)).Want(http.StatusUnauthorized)
	send(lin, next, "new_password", "a brand new password")
	send(stranger, "/signin", "login", "lin", "password", "a brand new password")
}
