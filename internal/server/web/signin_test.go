package web_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"plaza/internal/apptest"
	"plaza/internal/apptest/mailpit"
	"plaza/internal/infra/db"
)

func captchaAlways(c *apptest.Config) { c.Captcha = "always" }

// hidden returns the hidden fields of a page's first form, followed by what is typed.
func hidden(body string, typed ...string) (pairs []string) {
	body, _, _ = strings.Cut(body, "</form>")
	for _, name := range captures(body, `type="hidden" name="(\w+)"`) {
		pairs = append(pairs, name, captures(body, `name="`+name+`" value="(.*?)"`)[0])
	}
	return append(pairs, typed...)
}

// solved is hidden with the answer to the page's captcha.
func solved(t *testing.T, site *apptest.Site, body string, typed ...string) []string {
	t.Helper()
	challenges := captures(body, `name="captcha_id" value="(.*?)"`)
	if len(challenges) != 1 {
		t.Fatalf("the page has the captchas %v", challenges)
	}
	return hidden(body, append(typed, "captcha_id", challenges[0], "captcha", site.Captchas.Answer(challenges[0]))...)
}

// signUpBy sets who may sign up, and returns an invitation for one.
func signUpBy(t *testing.T, site *apptest.Site, way string) (code string) {
	t.Helper()
	options, err := site.Policy.Options(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	changed := *options
	changed.SignUp = way
	err = site.DB.Write(t.Context(), func(tx *db.Tx) error {
		invitation, err := site.Accounts.Invite(t.Context(), tx, 1, time.Hour)
		code = invitation.Code
		if err != nil {
			return err
		}
		return site.Policy.Set(t.Context(), tx, changed)
	})
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func appCode(t *testing.T, site *apptest.Site, secret string) string {
	t.Helper()
	site.Clock.Advance(30 * time.Second)
	code, err := totp.GenerateCode(secret, site.Clock.Now())
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func turnOnTwoStep(t *testing.T, site *apptest.Site, c *apptest.Client) (secret string, recovery []string) {
	t.Helper()
	pairing := c.Do(post, "/settings/two-step", form("password", apptest.Password)).Want(http.StatusOK).Body
	secret = captures(pairing, `class="codes">(\w+)`)[0]
	again := c.Do(post, "/settings/two-step/on", form(hidden(pairing, "totp", "x")...)).
		Want(http.StatusUnprocessableEntity).Body
	apptest.Are(t, "the QR code after a slip", captures(again, `<path d="(.*?)"`),
		captures(pairing, `<path d="(.*?)"`)[0])
	recovery = captures(c.Do(post, "/settings/two-step/on", form(hidden(again, "totp", appCode(t, site, secret))...)).
		Want(http.StatusOK).Body, `<li>([\w-]+)</li>`)
	if len(recovery) != 10 {
		t.Fatalf("the recovery codes are %v", recovery)
	}
	return secret, recovery
}

func applicant(name string, more ...string) []string {
	return append([]string{"username", name, "email", name + "@example.com", "password", apptest.Password}, more...)
}

func TestTheSignUpPageFollowsThePolicy(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	visitor := site.Visitor().Browser()
	apptest.Contains(t, page(visitor, "/signup"), `name="invitation"`, false)
	apptest.Contains(t, page(visitor, "/signin"), "/signin/code", false)
	apptest.Contains(t, page(visitor, "/signin/reset"), "This site sends no mail", true)

	signUpBy(t, site, "closed")
	apptest.Contains(t, page(visitor, "/signup"), `name="username"`, false)
	apptest.Contains(t, visitor.Do(post, "/signup", form(applicant("amy")...)).Want(http.StatusForbidden).Body,
		"takes no new members", true)

	signUpBy(t, site, "approval")
	apptest.Contains(t, visitor.Do(post, "/signup", form(applicant("amy")...)).Want(http.StatusOK).Body,
		"Waiting for approval", true)
	apptest.Contains(t, visitor.Do(post, "/signin", form("login", "amy", "password", apptest.Password)).Body,
		"Waiting for approval", true)
	apptest.Equal(t, "member", signedInAs(visitor), "")

	invitation := signUpBy(t, site, "invitation")
	apptest.Contains(t, page(visitor, "/signup?invitation="+invitation),
		`name="invitation" type="text" value="`+invitation, true)
	visitor.Do(post, "/signup", form(applicant("bob")...)).Want(http.StatusForbidden)
	send(visitor, "/signup", applicant("bob", "invitation", invitation)...)
	apptest.Equal(t, "member", signedInAs(visitor), "bob")
}

// Case A3.
func TestAMailScannerDoesNotSpendTheActivationLink(t *testing.T) {
	t.Parallel()
	mail := mailpit.Start(t)
	site := apptest.Start(t, apptest.MailTo(mail))
	lin, scanner := site.Visitor().Browser().WithHeader("Accept-Language", "zh-CN"), site.Visitor().Browser()
	apptest.Contains(t, lin.Do(post, "/signup", form(applicant("lin")...)).Want(http.StatusOK).Body, "请查收邮件", true)
	site.Drain()
	apptest.Equal(t, "subject", mail.Latest().Subject, "激活你的账号")
	link := captures(mail.Latest().Text, `(http\S+)`)[0]
	scanner.Do(http.MethodHead, link, nil).Want(http.StatusOK)
	page(scanner, link)
	lin.Do(post, "/signin", form("login", "lin", "password", apptest.Password)).Want(http.StatusForbidden)

	button := hidden(page(lin, link))
	apptest.Equal(t, "next", send(lin, "/activate", button...), "/signin?login=lin")
	send(lin, "/signin", "login", "lin", "password", apptest.Password)
	apptest.Contains(t, scanner.Do(post, "/activate", form(button...)).Want(http.StatusNotFound).Body,
		"has been used or has expired", true)
}

func TestAPhoneSignsUpAndInByCodeBehindCaptchas(t *testing.T) {
	t.Parallel()
	codes := make(chan string, 10)
	gateway := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var text struct{ Code string }
		if err := json.NewDecoder(r.Body).Decode(&text); err != nil {
			t.Error(err)
		}
		codes <- text.Code
	}))
	t.Cleanup(gateway.Close)
	site := apptest.Start(t, captchaAlways, func(c *apptest.Config) { c.SMSURL = gateway.URL })
	ask := func(c *apptest.Client, path, number string) (body, code string) {
		site.Clock.Advance(time.Minute)
		body = c.Do(post, path, form(solved(t, site, page(c, path+"?next=/hot"), "to", number)...)).
			Want(http.StatusOK).Body
		if site.Drain(); len(codes) != 1 {
			t.Fatalf("%d messages were sent", len(codes))
		}
		return body, <-codes
	}

	phone, laptop := site.Visitor().Browser(), site.Visitor().Browser()
	body, code := ask(phone, "/signup/code", "138 0013 8000")
	apptest.Equal(t, "next",
		send(phone, "/signup/code/confirm", solved(t, site, body, "code", code, "username", "小林")...), "/hot")
	apptest.Contains(t, page(phone, "/settings/security"), "+8613800138000 · Verified", true)

	body, code = ask(phone, "/settings/address", "+44 7700 900123")
	send(phone, "/settings/address/confirm", hidden(body, "code", code)...)

	body, code = ask(laptop, "/signin/code", "+447700900123")
	body = laptop.Do(post, "/signin/code/confirm", form(hidden(body, "code", "x")...)).
		Want(http.StatusUnprocessableEntity).Body
	send(laptop, "/signin/code/confirm", hidden(body, "code", code)...)
	apptest.Equal(t, "member", signedInAs(laptop), "小林")
}

func TestEveryRefusalBringsAFreshCaptcha(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	site.Restart(captchaAlways)
	visitor := site.Visitor().Browser()
	body := visitor.Do(post, "/signin", form("login", "amy", "password", apptest.Password)).
		Want(http.StatusForbidden).Body
	for _, source := range captures(body, `src="(/captcha/.*?)"`) {
		page(visitor, source)
	}
	apptest.Contains(t, body, "audio.wav?lang=en", true)

	spent := solved(t, site, body, "login", "amy", "password", "a guess")
	visitor.Do(post, "/signin", form(spent...)).Want(http.StatusUnauthorized)
	body = visitor.Do(post, "/signin", form(append(spent, "password", apptest.Password)...)).
		Want(http.StatusForbidden).Body
	send(visitor, "/signin", solved(t, site, body, "login", "amy", "password", apptest.Password)...)
}

func TestTwoStepSignInTakesTheAppsCodeOrARecoveryCodeOnce(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, laptop := site.Member("amy").Browser(), site.Visitor().Browser()
	secret, recovery := turnOnTwoStep(t, site, amy)
	step := laptop.Do(post, "/signin", form("login", "amy", "password", apptest.Password)).Want(http.StatusOK).Body
	apptest.Contains(t, step, apptest.Password, false)
	apptest.Equal(t, "member", signedInAs(laptop), "")
	send(laptop, "/signin", hidden(step, "totp", recovery[0])...)

	tablet := site.Visitor().Browser()
	step = tablet.Do(post, "/signin", form(hidden(step, "totp", recovery[0])...)).
		Want(http.StatusUnprocessableEntity).Body
	send(tablet, "/signin", hidden(step, "totp", appCode(t, site, secret))...)
	apptest.Contains(t, page(tablet, "/settings/security"), "Recovery codes left: 9", true)

	send(amy, "/settings/two-step/off", "totp", appCode(t, site, secret))
	send(site.Visitor().Browser(), "/signin", "login", "amy", "password", apptest.Password)
	apptest.Are(t, "untranslated", captures(page(amy, "/settings/security"), `(security\w*\.\w+)`))
}

func TestAMemberSignsOutDevicesAndDeletesTheAccount(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api, bob := site.Member("amy"), site.Member("bob").Browser()
	amy, tablet := api.Browser(), api.Browser()
	phone := api.WithHeader("User-Agent", "Mozilla/5.0 (Android 14; Mobile; rv:130.0) Gecko/130.0 Firefox/130.0").
		Browser()
	body := page(amy, "/settings/security")
	apptest.Contains(t, body, "Firefox · Phone", true)
	newest := captures(body, `action="(/settings/devices/\d+/signout)"`)[0]
	bob.Do(post, newest, form()).Want(http.StatusNotFound)
	send(amy, newest)
	apptest.Are(t, "members", []string{signedInAs(phone), signedInAs(tablet)}, "", "amy")
	send(amy, "/settings/devices/others/signout")
	apptest.Are(t, "members", []string{signedInAs(amy), signedInAs(tablet)}, "amy", "")

	right := []string{"confirm_username", "AMY", "password", apptest.Password}
	for _, wrong := range [][]string{{"confirm_username", "bob"}, {"password", "a guess"}} {
		amy.Do(post, "/settings/delete", form(slices.Concat(right, wrong)...)).Want(http.StatusUnprocessableEntity)
		page(bob, "/u/amy")
	}
	apptest.Contains(t, page(amy, send(amy, "/settings/delete", right...)), "Your account is deleted.", true)
	bob.Get("/u/amy").Want(http.StatusNotFound)
}

func TestAMutedMemberReadsWhyInSettings(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy").Browser()
	site.Exec("UPDATE members SET muted_until = $1, mute_reason = '<b>Spam'",
		site.Clock.Now().Add(time.Hour).UnixMilli())
	apptest.Contains(t, page(amy, "/settings"), "reason: &lt;b&gt;Spam", true)
	site.Clock.Advance(time.Hour)
	apptest.Contains(t, page(amy, "/settings"), "Spam", false)
}

func TestADropCanAskForAVerifiedBuyerAndACaptcha(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Seller("amy").Browser(), site.Member("bob").Browser()
	path := amy.Do(post, "/drops/new",
		offerForm(site, "verified_only", "1", "ask_captcha", "1", "starts_at", "2020-01-01T00:00")).
		Want(http.StatusSeeOther).Header.Get("Location")
	apptest.Are(t, "ticked", captures(page(amy, path+"/edit"), `name="(\w+)" value="1" checked`),
		"verified_only", "ask_captcha")
	apptest.Contains(t, page(site.Visitor().Browser(), path), "captcha", false)
	apptest.Contains(t, page(bob, path), "Verify in settings", true)

	site.Exec("UPDATE members SET email_verified = true")
	body := bob.Do(post, path+"/orders", form("note", "keep me")).Want(http.StatusForbidden).Body
	apptest.Contains(t, body, "keep me", true)
	apptest.Contains(t, send(bob, path+"/orders", solved(t, site, body)...), "/orders/", true)
}
