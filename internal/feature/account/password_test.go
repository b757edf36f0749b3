package account_test

import (
	"strconv"
	"testing"
	"time"

	"plaza/internal/apptest"
)

func changePassword(c *apptest.Client, current, next string) *apptest.Response {
	return c.Do("PUT", "/me/password", apptest.JSON{"current_password": current, "new_password": next})
}

func behindProxy(c *apptest.Config) { c.TrustedProxies = []string{"127.0.0.1"} }

func from(site *apptest.Site, host int) *apptest.Client {
	return site.Visitor().WithHeader("X-Forwarded-For", "203.0.113."+strconv.Itoa(host))
}

func TestWrongPasswordAndUnknownAccountLookAlike(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	wrong := signIn(site.Visitor(), "amy", "not her password").Problem(401, "wrong_credentials")
	unknown := signIn(site.Visitor(), "nobody", "not her password").Problem(401, "wrong_credentials")
	apptest.Equal(t, "detail", unknown.Detail, wrong.Detail)
}

func TestWrongPasswordsAreThrottledWithoutLockingTheOwnerOut(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits, behindProxy)
	site.Member("amy")
	guesser, owner := from(site, 1), from(site, 2)
	for _, login := range []string{"amy", "AMY", "amy@example.com", "ａｍｙ", " amy"} {
		signIn(guesser, login, "a guess").Want(401)
	}

	refused := signIn(guesser, "amy", apptest.Password)
	refused.Problem(429, "rate_limited")
	for range 10 {
		signIn(owner, "amy", apptest.Password).Want(200) // right passwords use up nothing
	}

	wait, err := strconv.Atoi(refused.Header.Get("Retry-After"))
	if err != nil {
		t.Fatal(err)
	}
	site.Clock.Advance(time.Duration(wait) * time.Second)
	signIn(guesser, "amy", apptest.Password).Want(200)
}

func TestGuessesAreThrottledAcrossAddressesAndAcrossAccounts(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits, behindProxy)
	crowd := site.Crowd(15)
	for name, c := range map[string]struct {
		allowed int
		guess   func(i int) *apptest.Response
	}{
		"one account": {
			100, func(i int) *apptest.Response { return signIn(from(site, 1+i), crowd[0].Name, "a guess") },
		},
		"one address": {
			50, func(i int) *apptest.Response { return signIn(from(site, 0), crowd[1+i%14].Name, "a guess") },
		},
	} {
		judged := 0
		for judged < c.allowed+10 && c.guess(judged).Status == 401 {
			judged++
		}
		if judged < c.allowed || judged > c.allowed+1 { // one may be given back meanwhile
			t.Errorf("%s: %d guesses were judged, want %d", name, judged, c.allowed)
		}
	}
}

func TestConcurrentGuessesCannotPassTheThrottle(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits)
	site.Member("amy")
	tally := apptest.Race(30, func(int) *apptest.Response { return signIn(site.Visitor(), "amy", "a guess") })
	apptest.Equal(t, "answers", tally, map[int]int{401: 5, 429: 25})
}

func TestChangingThePasswordIsNoWayAroundTheThrottle(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t, apptest.RateLimits).Member("amy")
	for range 5 {
		changePassword(amy, "a guess", "a new password").Problem(422, "wrong_password")
	}
	changePassword(amy, "a guess", "a new password").Problem(429, "rate_limited")
}

func TestPasswordChangeEndsEveryOtherLogin(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	elsewhere, cookie := amy.SignIn(), amysCookie(t, site, true)
	elsewhere.Get("/me").Want(200)
	apptest.Equal(t, "cookie works before", works(t, site, cookie), true)

	changePassword(amy, apptest.Password, "cafe\u0301 au lait").Want(204)
	amy.Get("/me").Want(200)
	elsewhere.Get("/me").Want(401)
	refresh(elsewhere).Want(401)
	apptest.Equal(t, "cookie works after", works(t, site, cookie), false)
	signIn(site.Visitor(), "amy", apptest.Password).Want(401)
	signIn(site.Visitor(), "amy", "caf\u00e9 au lait").Want(200) // as another keyboard composes it
}

func TestConcurrentSignInsDoNotOutliveAPasswordChange(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	apptest.Together(4, func(i int) {
		if i == 0 {
			changePassword(amy, apptest.Password, "a new password").Want(204)
			return
		}
		for range 1000 {
			if signIn(site.Visitor(), "amy", apptest.Password).Status != 200 {
				return
			}
		}
	})
	apptest.Equal(t, "logins", site.Rows("logins"), 1)
}
