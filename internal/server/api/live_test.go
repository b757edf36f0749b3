package api_test

import (
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"plaza/internal/apptest"
)

func pair(t *testing.T) (site *apptest.Site, amy, bob *apptest.Client) {
	t.Helper()
	t.Parallel()
	site = apptest.Start(t)
	return site, site.Member("amy"), site.Member("bob")
}

func TestMessageReachesEveryTabOfBothPeopleAsTheAPIShowsIt(t *testing.T) {
	_, amy, bob := pair(t)
	hers, his, other := amy.Listen(), bob.Listen(), bob.SignIn().Listen()
	sent := apptest.As[apptest.Message](amy.Send(bob, apptest.JSON{"body": "你好", "client_key": "k"}))
	apptest.Equal(t, "the sender's", apptest.Next[apptest.Message](hers, "message"), sent)
	for _, tab := range []*apptest.Socket{his, other} {
		apptest.Equal(t, "the recipient's", apptest.Next[apptest.Message](tab, "message"), bob.Messages(amy)[0])
		tab.AwaitBadges(apptest.Badges{Messages: 1})
	}
	bob.Do("POST", "/conversations/amy/read", nil).Want(204)
	apptest.Equal(t, "what was read", apptest.Next[apptest.JSON](other, "conversation"),
		apptest.JSON{"with_id": amy.ID})
	other.AwaitBadges(apptest.Badges{})
}

func TestRetriedAndRefusedMessagesAreNotPushed(t *testing.T) {
	_, amy, bob := pair(t)
	tab := bob.Listen()
	for _, status := range []int{201, 200} {
		amy.Send(bob, apptest.JSON{"body": "First", "client_key": "k"}).Want(status)
	}
	amy.Send(bob, apptest.JSON{"body": "Refused", "post_id": "12"}).Want(404)
	amy.Say(bob, "Second")
	for _, want := range []string{"First", "Second"} {
		apptest.Equal(t, "push", apptest.Next[apptest.Message](tab, "message").Body, want)
	}
}

func TestNotificationIsPushedAndItsBadgeFollowsTheCause(t *testing.T) {
	site, amy, bob := pair(t)
	tab, like := amy.Listen(), amy.Publish("Title").Path()+"/like"
	bob.Put(like)
	site.Drain()
	apptest.Equal(t, "push", apptest.Next[apptest.Notification](tab, "notification"),
		apptest.All[apptest.Notification](amy, "/notifications")[0])
	tab.AwaitBadges(apptest.Badges{Notifications: 1})
	bob.Delete(like)
	site.Drain()
	tab.AwaitBadges(apptest.Badges{})
}

func TestSocketTakesTheCookieOnlyFromOurOwnPages(t *testing.T) {
	site, amy, bob := pair(t)
	browser := amy.Browser()
	for _, origin := range []string{
		"", "null", "https://other.example", "http://127.0.0.1:1", site.URL + ".other.example",
	} {
		_, answer := browser.WithHeader("Origin", origin).Dial()
		answer.Want(403)
	}
	for _, c := range []*apptest.Client{
		browser.WithHeader("Origin", site.URL), amy.WithHeader("Origin", "https://other.example"),
	} {
		tab := c.Listen()
		sent := bob.Say(amy, "Hi")
		apptest.Equal(t, "push", apptest.Next[apptest.Message](tab, "message").ID, sent.ID)
	}
	forged := site.Visitor().WithHeader("Cookie", "plaza_login=forged").WithHeader("Origin", site.URL)
	for _, c := range []*apptest.Client{site.Visitor(), forged, browser.WithHeader("Authorization", "Bearer forged")} {
		_, answer := c.Dial()
		answer.Want(401)
	}
	amy.Get("/live").Problem(400, "websocket_required")
}

func TestSocketClosesWhenItsLoginEnds(t *testing.T) {
	site, amy, bob := pair(t)
	leaving := amy.SignIn()
	kept, signedOut, elsewhere := amy.Listen(), leaving.Listen(), amy.Browser().WithHeader("Origin", site.URL).Listen()
	leaving.Do("POST", "/auth/logout", nil).Want(204)
	apptest.Equal(t, "after signing out", signedOut.Closed(), 1008)
	amy.Do("PUT", "/me/password", apptest.JSON{"current_password": apptest.Password, "new_password": "a new password"}).
		Want(204)
	apptest.Equal(t, "after a new password", elsewhere.Closed(), 1008)
	bob.Say(amy, "Still here")
	apptest.Equal(t, "on the login that stays", apptest.Next[apptest.Message](kept, "message").Body, "Still here")

	site.Clock.Advance(5 * 365 * 24 * time.Hour)
	bob.SignIn().Say(amy, "Too late")
	apptest.Equal(t, "after expiry", kept.Closed(), 1008)
	apptest.Contains(t, kept.Heard, "Too late", false)
}

func TestMemberHasAtMostTwentySocketsUnderConcurrentOpening(t *testing.T) {
	_, amy, bob := pair(t)
	leaving := amy.SignIn()
	first := leaving.Listen()
	apptest.Equal(t, "answers", apptest.Race(25, func(int) *apptest.Response {
		_, answer := amy.Dial()
		return answer
	}), map[int]int{101: 19, 429: 6})
	_, answer := amy.Dial()
	answer.Problem(429, "too_many_connections")
	bob.Listen()
	leaving.Do("POST", "/auth/logout", nil).Want(204)
	first.Closed()
	amy.Listen()
}

func TestSocketClosesOnALargeFrameOrAFlood(t *testing.T) {
	_, amy, bob := pair(t)
	write := func(tab *apptest.Socket, size int) {
		apptest.Equal(t, "writing",
			tab.Conn.Write(t.Context(), websocket.MessageText, []byte(strings.Repeat("x", size))), nil)
	}
	large, flood, modest := amy.Listen(), amy.Listen(), amy.Listen()
	write(modest, 1024)
	write(large, 1025)
	apptest.Equal(t, "after a large frame", large.Closed(), 1009)
	for range 61 {
		write(flood, 1)
	}
	apptest.Equal(t, "after a flood", flood.Closed(), 1013)
	bob.Say(amy, "Hi")
	apptest.Equal(t, "within the limits", apptest.Next[apptest.Message](modest, "message").Body, "Hi")
}

func TestRestartClosesSocketsAndLosesNothing(t *testing.T) {
	site, amy, bob := pair(t)
	tab, closed := amy.Listen(), make(chan int)
	go func() { closed <- tab.Closed() }()
	site.Restart()
	apptest.Equal(t, "code", <-closed, 1001)
	bob.Say(amy, "Meanwhile")
	apptest.Equal(t, "first frame", apptest.Next[apptest.Badges](amy.Listen(), "badges"), apptest.Badges{Messages: 1})
	apptest.Equal(t, "caught up", amy.Messages(bob)[0].Body, "Meanwhile")
}
