package account_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/account"
)

const day = 24 * time.Hour

func refresh(c *apptest.Client) *apptest.Response {
	return c.Do("POST", "/auth/refresh", apptest.JSON{"refresh_token": c.Tokens.Refresh})
}

func refreshed(c *apptest.Client) *apptest.Client {
	return c.WithTokens(apptest.As[apptest.Tokens](refresh(c).Want(200)))
}

func amysCookie(t *testing.T, site *apptest.Site, remember bool) string {
	t.Helper()
	cookie, err := site.Accounts.SignInBrowser(t.Context(), account.Client{},
		account.Credentials{Login: "amy", Password: apptest.Password}, remember)
	if err != nil {
		t.Fatal(err)
	}
	return cookie.Value
}

func works(t *testing.T, site *apptest.Site, cookie string) bool {
	t.Helper()
	v, err := site.Accounts.ViewerOfCookie(t.Context(), cookie)
	if err != nil && !errors.Is(err, account.ErrLoginEnded) {
		t.Fatal(err)
	}
	return v.SignedIn()
}

func TestAccessTokenLastsFifteenMinutes(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	apptest.Equal(t, "token_type", amy.Tokens.Type, "Bearer")
	apptest.Equal(t, "expires_in", amy.Tokens.ExpiresIn, 900)

	site.Clock.Advance(14 * time.Minute)
	amy.Get("/me").Want(200)
	site.Clock.Advance(time.Minute)
	amy.Get("/me").Problem(401, "invalid_token")
	refreshed(amy).Get("/me").Want(200)
}

func TestRefreshTokenLastsThirtyDaysFromItsIssue(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	for range 2 {
		site.Clock.Advance(29 * day)
		amy = refreshed(amy)
		amy.Get("/me").Want(200)
	}
	site.Clock.Advance(30 * day)
	refresh(amy).Problem(401, "invalid_token")
}

func TestConcurrentRefreshesHaveOneWinnerWhoseTokensWork(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	for _, n := range []int{2, 8, 8} {
		won := make(chan apptest.Tokens, n)
		tally := apptest.Race(n, func(int) *apptest.Response {
			answer := refresh(amy)
			if answer.Status == 200 {
				won <- apptest.As[apptest.Tokens](answer)
			}
			return answer
		})
		if tally[200] != 1 || tally[409] != n-1 {
			t.Fatalf("answers: %v, want one 200 and otherwise 409", tally)
		}
		amy = amy.WithTokens(<-won)
		amy.Get("/me").Want(200)
	}
}

func TestLateReuseOfARefreshTokenEndsThatLoginOnly(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	old := site.Member("amy")
	elsewhere, current := old.SignIn(), refreshed(old)

	site.Clock.Advance(20 * time.Second)
	refresh(old).Problem(409, "token_already_refreshed")
	current.Get("/me").Want(200)

	site.Clock.Advance(11 * time.Second)
	refresh(old).Problem(401, "invalid_token")
	current.Get("/me").Problem(401, "invalid_token")
	refresh(current).Problem(401, "invalid_token")
	elsewhere.Get("/me").Want(200)
}

func TestSignOutEndsBothTokensAtOnce(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	elsewhere := amy.SignIn()
	amy.Get("/me").Want(200)

	amy.Do("POST", "/auth/logout", nil).Want(204)
	amy.Get("/me").Problem(401, "invalid_token")
	refresh(amy).Problem(401, "invalid_token")
	elsewhere.Get("/me").Want(200)
	amy.SignIn().Get("/me").Want(200) // the dead token that it still sends is no obstacle
}

func TestConcurrentRequestsCannotKeepAnEndedLoginAlive(t *testing.T) {
	t.Parallel()
	first := apptest.Start(t).Member("amy")
	for range 10 {
		amy := first.SignIn()
		var renewal *apptest.Response
		apptest.Together(5, func(i int) {
			switch i {
			case 0:
				amy.Do("POST", "/auth/logout", nil).Want(204)
				amy.Get("/me").Want(401)
			case 1:
				renewal = refresh(amy)
			default:
				amy.Get("/me")
			}
		})
		if renewal.Status == 200 {
			amy.WithTokens(apptest.As[apptest.Tokens](renewal)).Get("/me").Want(401)
		} else {
			renewal.Problem(401, "invalid_token")
		}
	}
}

func TestLoginsAndTheirEndSurviveARestart(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	cookie := amysCookie(t, site, false)
	bob.Do("POST", "/auth/logout", nil).Want(204)

	site.Restart()
	apptest.Equal(t, "member", amy.Me().Username, "amy")
	refresh(amy).Want(200)
	apptest.Equal(t, "cookie works", works(t, site, cookie), true)
	bob.Get("/me").Want(401)
}

func TestCookieLastsSevenDaysOrThirtyWhenRemembered(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	plain, remembered := amysCookie(t, site, false), amysCookie(t, site, true)
	for _, step := range []struct {
		wait time.Duration
		want []bool
	}{
		{7*day - time.Hour, []bool{true, true}},
		{time.Hour, []bool{false, true}},
		{23*day - time.Hour, []bool{false, true}},
		{time.Hour, []bool{false, false}},
	} {
		site.Clock.Advance(step.wait)
		apptest.Are(t, "cookies work", []bool{works(t, site, plain), works(t, site, remembered)}, step.want...)
	}
}

func TestCookieWorksOnlyWholeAndUntilSignOut(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	cookie := amysCookie(t, site, false)
	login, secret, _ := strings.Cut(cookie, ".")
	for _, forged := range []string{"", login, login + ".", cookie + "A", "1." + secret, "\x00." + secret} {
		apptest.Equal(t, forged+" works", works(t, site, forged), false)
	}

	v, err := site.Accounts.ViewerOfCookie(t.Context(), cookie)
	if err := errors.Join(err, site.Accounts.SignOut(t.Context(), v)); err != nil {
		t.Fatal(err)
	}
	apptest.Equal(t, "works after sign-out", works(t, site, cookie), false)
}

func TestScheduleDeletesOnlyWhatHasExpired(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	amysCookie(t, site, false)
	rowsAfter := func(wait time.Duration) []int {
		site.Drain()
		site.Clock.Advance(wait)
		site.Drain()
		return []int{site.Rows("logins"), site.Rows("refresh_tokens"), site.Rows("setup_tokens")}
	}

	apptest.Are(t, "after two hours", rowsAfter(2*time.Hour), 2, 1, 1)
	apptest.Are(t, "after eight days", rowsAfter(8*day), 1, 1, 0)
	refreshed(amy)
	apptest.Are(t, "once the spent token has expired", rowsAfter(23*day), 1, 1, 0)
	apptest.Are(t, "once its successor has", rowsAfter(8*day), 0, 0, 0)
}
