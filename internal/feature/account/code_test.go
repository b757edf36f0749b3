package account_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

const amysMail = "amy@example.com"

func askCode(c *apptest.Client, purpose, to string) *apptest.Response {
	return c.Do("POST", "/auth/codes", apptest.JSON{"purpose": purpose, "to": to})
}

// mailedCode asks for a code after the cooldown, and reads it.
func mailedCode(t *testing.T, site *apptest.Site, c *apptest.Client, purpose, to string) string {
	t.Helper()
	site.Clock.Advance(time.Minute)
	askCode(c, purpose, to).Want(204)
	letters := site.Mails(to)
	if len(letters) == 0 {
		t.Fatalf("nothing was sent to %s", to)
	}
	return letters[len(letters)-1].Code()
}

func TestAResetWorksInAnyCaseEndsEveryLoginAndLogsNoSecret(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor()
	amy.Do("PATCH", "/me", apptest.JSON{"language": "zh"}).Want(200)
	askCode(visitor, "reset", "AMY@Example.com").Want(204)
	letter := site.Mails(amysMail)[0]
	apptest.Contains(t, letter.Subject, "重置密码", true)
	apptest.Contains(t, letter.HTML, letter.Code(), true)

	// another purpose
	visitor.Do("POST", "/auth/login", apptest.JSON{"login": amysMail, "code": letter.Code()}).Problem(422, "code_spent")
	reset := apptest.JSON{"to": "Amy@example.COM", "code": letter.Code(), "password": "a new password"}
	visitor.Do("POST", "/auth/reset", reset).Want(204)
	visitor.Do("POST", "/auth/reset", reset).Problem(422, "code_spent")
	amy.Get("/me").Want(401)
	visitor.Do("POST", "/auth/login", apptest.JSON{"login": "amy", "password": apptest.Password}).Want(401)
	amy = amy.WithTokens(apptest.As[apptest.Tokens](
		visitor.Do("POST", "/auth/login", apptest.JSON{"login": "amy", "password": "a new password"}).Want(200)))

	security := amy.Get("/me/security").Want(200)
	events := apptest.As[struct{ Events []struct{ Kind string } }](security).Events
	apptest.Equal(t, "log", fmt.Sprint(events), "[{signed_in} {wrong_password} {password_reset} {signed_in}]")
	for _, secret := range []string{`"` + letter.Code(), "a new password", apptest.Password, amy.Tokens.Refresh} {
		apptest.Contains(t, security.Body+site.Log(), secret, false)
	}
}

func TestAskingForACodeDoesNotTellWhoHasAnAccount(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	for _, purpose := range []string{"reset", "sign_in", "sign_up"} {
		site.Clock.Advance(time.Minute)
		for _, to := range []string{amysMail, "nobody@example.com"} {
			askCode(site.Visitor(), purpose, to).Want(204)
			askCode(site.Visitor(), purpose, to).Problem(429, "code_too_soon")
			site.Visitor().Do("POST", "/auth/reset", apptest.JSON{
				"to": to, "code": "wrong", "password": apptest.Password,
			}).Problem(422, "wrong_code")
		}
		known, unknown := site.Mails(amysMail), site.Mails("nobody@example.com")
		apptest.Are(t, purpose, []bool{known[0].Code() != "", len(unknown) > 0}, purpose != "sign_up",
			purpose == "sign_up")
	}
}

func TestConcurrentUsesAndGuessesOfACodeAreBounded(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	signIn := func(code string) *apptest.Response {
		return site.Visitor().Do("POST", "/auth/login", apptest.JSON{"login": amysMail, "code": code})
	}
	code := mailedCode(t, site, site.Visitor(), "sign_in", amysMail)
	apptest.Equal(t, "uses", apptest.Race(100, func(int) *apptest.Response { return signIn(code) }),
		map[int]int{200: 1, 422: 99})

	code, verdicts := mailedCode(t, site, site.Visitor(), "sign_in", amysMail), make([]string, 100)
	apptest.Together(100, func(i int) { verdicts[i] = apptest.As[apptest.Problem](signIn(fmt.Sprint("x", i))).Code })
	apptest.Equal(t, "guesses judged", strings.Count(fmt.Sprint(verdicts), "wrong_code"), 5)
	signIn(code).Problem(422, "code_spent")

	code = mailedCode(t, site, site.Visitor(), "sign_in", amysMail)
	site.Clock.Advance(10 * time.Minute)
	signIn(code).Problem(422, "code_spent")
}

func TestConcurrentRequestsKeepToTheCooldownAndTheDailyCap(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	ask := func(i int) *apptest.Response {
		return askCode(site.Visitor(), []string{"sign_up", "reset"}[i%2], amysMail)
	}
	sent := 0
	for range 12 {
		answers := apptest.Race(10, ask)
		sent += answers[204]
		if answers[204] > 1 {
			t.Errorf("answers %v", answers)
		}
		site.Clock.Advance(time.Minute)
	}
	apptest.Equal(t, "sent", sent, 10)
	site.Clock.Advance(24 * time.Hour)
	ask(0).Want(204)
}

func TestAPhoneSignsUpAndInThroughTheWebhookAlsoAfterAnOutage(t *testing.T) {
	t.Parallel()
	texts, down := make(chan map[string]string, 10), make(chan bool, 1)
	down <- true
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-down:
			w.WriteHeader(http.StatusBadGateway)
		default:
			var text map[string]string
			apptest.Equal(t, "decode", json.NewDecoder(r.Body).Decode(&text), nil)
			texts <- text
		}
	}))
	defer gateway.Close()
	askCode(apptest.Start(t).Visitor(), "sign_up", "13800138000").Problem(422, "phone_not_supported")
	site := apptest.Start(t, func(c *apptest.Config) { c.SMSURL = gateway.URL })
	visitor := site.Visitor()
	askCode(visitor, "sign_up", "138 0013 8000").Want(204)
	site.Drain()
	site.Clock.Advance(time.Minute)
	text := <-texts
	apptest.Equal(t, "number", text["to"], "+8613800138000")
	apptest.Contains(t, text["text"], text["code"], true)

	visitor.Do("POST", "/accounts", apptest.JSON{
		"username": "小林", "phone": "+86 138-0013-8000", "password": apptest.Password,
	}).Problem(422, "wrong_code")
	visitor.Do("POST", "/accounts", apptest.JSON{"username": "小林", "phone": "13800138000", "code": text["code"]}).
		Want(201)
	askCode(visitor, "sign_in", "008613800138000").Want(204)
	lin := visitor.WithTokens(apptest.As[apptest.Tokens](
		visitor.Do("POST", "/auth/login", apptest.JSON{"login": "13800138000", "code": (<-texts)["code"]}).Want(200)))
	visitor.Do("POST", "/auth/login", apptest.JSON{"login": "小林", "password": ""}).Want(401)
	lin.Do("PUT", "/me/password", apptest.JSON{"current_password": "", "new_password": apptest.Password}).Want(204)
	visitor.Do("POST", "/auth/login", apptest.JSON{"login": "+8613800138000", "password": apptest.Password}).Want(200)
}

func TestAChangeOfAddressNeedsThePasswordAndTheNewMailbox(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	site.Verify(amy)
	site.Member("bob")
	askCode(site.Visitor(), "contact", "new@example.com").Want(401)
	apptest.Equal(t, "code for a taken address", mailedCode(t, site, amy, "contact", "bob@example.com"), "")
	change := apptest.JSON{
		"to": "new@example.com", "code": mailedCode(t, site, amy, "contact", "new@example.com"), "password": "not mine",
	}
	amy.Do("PUT", "/me/contact", change).Problem(422, "wrong_password")
	change["password"] = apptest.Password
	amy.Do("PUT", "/me/contact", change).Want(204)
	apptest.Equal(t, "address", amy.Me().Email, "new@example.com")
	apptest.Equal(t, "warnings to the old one", len(site.Mails(amysMail)), 1)
}
