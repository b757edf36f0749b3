package release_test

import (
	"net/url"
	"testing"

	"plaza/internal/apptest"
)

// secrets are what a site has handed out since v0.2.0. All but the API key are paths.
type secrets struct {
	APIKey       string `json:"api_key"`       // bob's, which may only read
	UnlistedPost string `json:"unlisted_post"` // with its key
	PrivateFeed  string `json:"private_feed"`  // bob's, of amy's posts
	Unsubscribe  string `json:"unsubscribe"`
	ResetLink    string `json:"reset_link"` // bob's
	PaidPost     string `json:"paid_post"`  // in a tier that bob pays for
	Lesson       string `json:"lesson"`     // in a course that he has bought
}

// sinceSecondRelease runs a test on the upgraded site of each fixture from v0.2.0 on.
func sinceSecondRelease(t *testing.T, test func(t *testing.T, s upgraded)) {
	eachRelease(t, func(t *testing.T, fixture string) {
		if fixture == firstRelease {
			t.Skip("v0.1.0 had none of this")
		}
		test(t, upgrade(t, fixture))
	})
}

func TestAnOldAPIKeyKeepsItsMemberAndScope(t *testing.T) {
	sinceSecondRelease(t, func(t *testing.T, s upgraded) {
		script := s.Visitor().WithTokens(apptest.Tokens{Access: s.Secrets.APIKey})
		apptest.Equal(t, "member", script.Me().Username, "bob")
		script.Do("POST", "/posts", JSON{"title": "By a script", "body": "Text"}).Want(403)
	})
}

func TestAnOldUnlistedPostOpensOnlyWithItsKey(t *testing.T) {
	sinceSecondRelease(t, func(t *testing.T, s upgraded) {
		apptest.Contains(t, s.Visitor().At("GET", s.Secrets.UnlistedPost, nil).Want(200).Body, "By link only", true)
		s.Visitor().At("GET", "/p/"+s.amysPost(t, "By link only").ID, nil).Want(404)
	})
}

func TestAnOldPrivateFeedStillHasPaidPosts(t *testing.T) {
	sinceSecondRelease(t, func(t *testing.T, s upgraded) {
		apptest.Contains(t, s.Visitor().At("GET", s.Secrets.PrivateFeed, nil).Want(200).Body, paidText, true)
	})
}

func TestTheLinkInAnOldNewsletterStillUnsubscribes(t *testing.T) {
	sinceSecondRelease(t, func(t *testing.T, s upgraded) {
		state := func() string {
			return apptest.All[struct{ State string }](s.as("amy"), "/me/subscribers?q="+subscriber)[0].State
		}
		apptest.Equal(t, "state", state(), "subscribed")
		s.Visitor().At("POST", s.Secrets.Unsubscribe, url.Values{"List-Unsubscribe": {"One-Click"}}).Want(200)
		apptest.Equal(t, "state after a click", state(), "unsubscribed")
	})
}

func TestWhatWasPaidForStaysOpenToItsPayerAlone(t *testing.T) {
	sinceSecondRelease(t, func(t *testing.T, s upgraded) {
		for path, text := range map[string]string{s.Secrets.PaidPost: paidText, s.Secrets.Lesson: lessonText} {
			apptest.Contains(t, s.as("bob").Get(path).Want(200).Body, text, true)
			apptest.Contains(t, s.as("tom").Get(path).Want(200).Body, text, false)
		}
	})
}

func TestOldResetLinksAndRedirectsStillLead(t *testing.T) {
	sinceSecondRelease(t, func(t *testing.T, s upgraded) {
		visitor := s.Visitor()
		apptest.Contains(t, visitor.At("GET", s.Secrets.ResetLink, nil).Want(200).Body, `type="password"`, true)
		moved := visitor.At("GET", oldAddress, nil).Want(301).Header.Get("Location")
		apptest.Contains(t, visitor.At("GET", local(moved), nil).Want(200).Body, "First firing", true)
	})
}
