//go:build e2e

package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"plaza/internal/apptest"
)

func TestTwoHundredPeopleAtOneAddressSignUpActivateAndSignIn(t *testing.T) {
	t.Parallel()
	const people = 200
	site := apptest.Start(t, apptest.RateLimits, captchaAuto, apptest.WithoutWorkers)
	// Each hash takes a core for a while, so a few sign up with a password and the rest by code.
	withPassword := func(i int) bool { return i%10 == 0 }
	site.Restart(func(c *apptest.Config) { c.SMTPURL = "smtp://127.0.0.1:1" })
	browsers, codePages := make([]*apptest.Client, people), make([]string, people)
	for i := range browsers {
		name := fmt.Sprint("student", i)
		browsers[i] = site.Visitor().Browser()
		if withPassword(i) {
			patiently(t, site, browsers[i], "/signup", applicant(name)...).Want(http.StatusOK)
		} else {
			asked := patiently(t, site, browsers[i], "/signup/code", "to", name+"@example.com")
			codePages[i] = asked.Want(http.StatusOK).Body
		}
	}
	site.Restart(func(c *apptest.Config) { c.SMTPURL = "" }) // so that the mail is saved where it can be read

	for i, c := range browsers {
		name := fmt.Sprint("student", i)
		letter := site.Mails(name + "@example.com")[0]
		if withPassword(i) {
			patiently(t, site, c, captures(letter.Text, `(/activate\?token=\w+)`)[0]).Want(http.StatusSeeOther)
			patiently(t, site, c, "/signin", "login", name, "password", apptest.Password).Want(http.StatusSeeOther)
		} else {
			submitSolving(t, site, c, codePages[i], "/signup/code/confirm", "code", letter.Code(), "username", name).
				Want(http.StatusSeeOther)
		}
		page(c, "/settings")
	}
	apptest.Equal(t, "members", site.Rows("members WHERE activated"), people)
}
