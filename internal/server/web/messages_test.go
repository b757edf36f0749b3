package web_test

import (
	"net/http"
	"testing"

	"plaza/internal/apptest"
)

func TestMessagesAndNotificationsWorkWithPlainForms(t *testing.T) {
	t.Parallel()
	const hostile = `"><img src=x onerror=a()>`
	site := apptest.Start(t)
	amyAPI, bobAPI := site.Member("amy"), site.Member("bob")
	amy, bob := amyAPI.Browser(), bobAPI.Browser()
	p := bobAPI.Publish(hostile)
	amyAPI.Comment(p, hostile)

	apptest.Equal(t, "new chat", amy.Get("/messages?to=@BOB").Want(http.StatusSeeOther).Header.Get("Location"),
		"/messages/bob")
	apptest.Contains(t, page(amy, "/messages?to=nobody"), "There is no member", true)
	for range 2 {
		send(amy, "/messages/bob", "body", hostile, "client_key", "pressed twice")
	}
	send(amy, "/p/"+p.ID+"/share", "to", "bob")
	site.Drain()
	for _, path := range []string{"/messages/amy", "/notifications", "/p/" + p.ID + "/share"} {
		body := page(bob, path)
		apptest.Contains(t, body, "<img src=x", false)
		apptest.Contains(t, body, "&lt;img src=x", true)
		apptest.Contains(t, body, `data-badge="messages">2<`, true)
		apptest.Contains(t, body, `data-badge="notifications">1<`, true)
	}
	apptest.Contains(t, page(site.Member("dan").Browser(), "/messages/amy"), "img src=x", false)

	send(bob, "/messages/amy/read")
	send(bob, "/notifications/read")
	apptest.Are(t, "badges", captures(page(bob, "/"), `data-badge="\w+">(\d+)`))

	send(bob, "/settings/contact", "allow", "nobody", "like", "1")
	apptest.Contains(t, amy.Do(post, "/messages/bob", form("body", "keep me")).Want(http.StatusForbidden).Body,
		"keep me</textarea>", true)
	apptest.Are(t, "switches",
		captures(page(bob, "/settings"), `name="(like|comment|reply|mention|follow)" value="1" checked`), "like")
	send(bob, "/messages/amy/clear")
	apptest.Contains(t, page(bob, "/messages"), "Say hello from", true)
}

func TestOpeningANotificationMarksOnlyThatOne(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amyAPI, bob := site.Member("amy"), site.Member("bob")
	p := amyAPI.Publish("Title")
	bob.Follow(amyAPI)
	site.Drain()
	bob.Put(p.Path() + "/like")
	site.Drain()
	amy := amyAPI.Browser()
	unread := func() []string {
		return captures(page(amy, "/notifications"), `class="notification unread" href="(.*?)"`)
	}
	both := unread()
	apptest.Equal(t, "unread", len(both), 2)
	amy.WithHeader("Sec-Purpose", "prefetch").Get(both[0]).Want(http.StatusPreconditionFailed)
	apptest.Equal(t, "for another member", bob.Browser().Get(both[0]).Header.Get("Location"), "/notifications")
	apptest.Are(t, "unread", unread(), both...)

	apptest.Contains(t, amy.Get(both[0]).Want(http.StatusSeeOther).Header.Get("Location"), p.ID, true)
	apptest.Are(t, "unread", unread(), both[1])
	apptest.Contains(t, page(amy, "/"), `data-badge="notifications">1<`, true)
}

func TestAConversationCanBeBlockedAndUnblocked(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amyAPI, bob := site.Member("amy"), site.Member("bob")
	amy := amyAPI.Browser()
	bob.Say(amyAPI, "Hello there")
	send(amy, "/messages/bob/block", "on", "1")
	bob.Send(amyAPI, apptest.JSON{"body": "Hi"}).Problem(http.StatusForbidden, "messages_blocked")
	apptest.Contains(t, page(amy, "/messages/bob"), ">Unblock<", true)
	send(amy, "/messages/bob/block", "on", "0")
	apptest.Contains(t, page(amy, "/messages/bob"), "Hello there", true)
}
