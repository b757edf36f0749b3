//go:build e2e

package browser_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
)

const connected = "body[data-live=open]"

func TestBrowsersHearFromEachOtherWithoutAReloadAlsoAfterARestart(t *testing.T) {
	site := apptest.Start(t)
	amyAPI, bobAPI := site.Member("amy"), site.Member("bob")
	amyAPI.Follow(site.Member("idol"))
	amyAPI.Follow(bobAPI)
	amyAPI.Follow(site.Member("star"))
	bobAPI.Follow(amyAPI)
	bobs := []apptest.Post{bobAPI.Publish("Before"), bobAPI.Publish("After")}
	site.Drain()
	bobAPI.Do(http.MethodPost, "/notifications/read", nil).Want(http.StatusNoContent)

	amy, bob := browser.Open(t, site), browser.Open(t, site)
	amy.SignIn("amy")
	bob.SignIn("bob")
	bob.Go("/messages/amy")
	bob.Counts(connected, 1)
	bob.Run("window.samePage = true")

	for i, p := range bobs {
		amy.Go("/u/bob")
		amy.Follow(".profile [href='/messages/bob']")
		amy.Counts("[data-chat][data-ready]", 1)
		amy.Type(".composer textarea", "你好 "+p.Title+kb.Enter)
		amy.Shows(".message.mine:not(.pending)", "你好 "+p.Title)
		bob.Shows("#thread .bubble", "你好 "+p.Title)
		bob.Shows("#inbox .conversation", "你好 "+p.Title)

		amy.Go("/p/" + p.ID)
		amy.Click(".post .heart")
		bob.Shows(".side-nav [data-badge=notifications]", []string{"1", "2"}[i])
		amy.Follow(".post [href$='/share']")
		amy.Counts("[data-share][data-ready]", 1)
		amy.Until(`document.querySelector(".contact").innerText.includes("@bob")`) // the mutual follow comes first
		amy.Click(".contact button")
		amy.Shows(".contact button", "Sent")
		bob.Shows("#thread .shared", p.Title)
		bob.Counts("[data-badge=messages]:not(:empty)", 0) // read as it arrived

		if i == 0 {
			for _, tab := range []*browser.Tab{amy, bob} { // while the server is away
				tab.ExpectLostConnection()
			}
			address := site.Address
			site.Restart(func(c *apptest.Config) { c.Listen = address })
			amyAPI.Do(http.MethodPost, "/conversations/bob/messages", apptest.JSON{"body": "While you were away"}).
				Want(http.StatusCreated)
			bob.Shows("#thread .bubble", "While you were away")
		}
	}
	bob.Counts("#thread .message", 5)
	bob.Until("window.samePage")

	bob.Go("/notifications")
	bob.Shows(".notification.unread", "amy liked your post")
	site.Member("cat").Comment(bobs[0], "Live from the API")
	bob.Shows(".notification.unread", "Live from the API")
	bob.Counts(".notification.unread", 3)
	bob.Follow(".notification.unread")
	bob.Back()
	bob.Counts(".notification.unread", 2)
	bob.Shows("[data-badge=notifications]", "2")
	bob.Follow("[action='/notifications/read'] button")
	bob.Counts(".notification.unread, [data-badge]:not(:empty)", 0)
}

func TestBrowserKeepsARefusedMessageForARetryAndSendsNothingWhileComposing(t *testing.T) {
	site := apptest.Start(t)
	site.Member("amy")
	bob := site.Member("bob")
	allow := func(who string) {
		bob.Do(http.MethodPut, "/me/message-settings", apptest.JSON{"allow": who}).Want(http.StatusOK)
	}
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	tab.Go("/messages/bob")
	tab.Counts("[data-chat][data-ready]", 1)

	tab.Type(".composer textarea", "nihao")
	for _, how := range []string{"isComposing: true", "keyCode: 229"} {
		tab.Run(`document.querySelector(".composer textarea").dispatchEvent(new KeyboardEvent("keydown", {key: ` +
			`"Enter", bubbles: true, cancelable: true, ` + how + `}))`)
	}
	tab.Counts(".message", 0) // one that is sent shows at once

	allow("nobody")
	tab.Expect("status of 403")
	tab.Click(".composer .primary")
	tab.Shows(".message.pending", "does not take messages")
	tab.Click("[data-edit]")
	tab.Counts(".message", 0)
	tab.Click(".composer .primary")
	tab.Shows(".message.pending", "does not take messages")

	// The open chat stays with its person, whoever has the name by now.
	allow("anyone")
	bob.Do(http.MethodPatch, "/me", apptest.JSON{"username": "robert"}).Want(http.StatusOK)
	site.Member("eve").Do(http.MethodPatch, "/me", apptest.JSON{"username": "bob"}).Want(http.StatusOK)
	tab.Click("[data-retry]")
	tab.Shows(".message:not(.pending)", "nihao")
	tab.Counts(".message", 1)
	apptest.Are(t, "messages", bob.Bodies("/conversations/amy/messages"), "nihao")
}
