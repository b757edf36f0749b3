//go:build e2e

package browser_test

import (
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
)

func TestBrowserSubscribesGetsAMailAndUnsubscribes(t *testing.T) {
	inbox := apptest.NewInbox(t)
	site := apptest.Start(t, inbox.Receive)
	p := site.Admin("amy").Publish("Notes on light")
	tab := browser.Open(t, site)

	tab.Go("/p/" + p.ID)
	tab.Type(".subscribe-box [name=email]", "li@example.com")
	tab.Follow(".subscribe-box button")
	tab.Shows("h1", "Check your mail")
	site.Drain()
	tab.Go(inbox.One("li@example.com").Link())
	tab.Follow(".panel button")
	tab.Shows("h1", "You are subscribed")

	seen := make(chan struct{})
	inbox.Reply(func(string) string {
		select {
		case <-seen:
		case <-t.Context().Done():
		}
		return ""
	})
	tab.SignIn("amy")
	tab.Go("/p/" + p.ID + "/send")
	tab.Follow("[value=send]")
	tab.Shows("#mailing .badge", "Sending")
	close(seen)
	tab.Shows("#mailing .badge", "Finished")

	tab.Go(inbox.One("li@example.com").Link())
	tab.Follow(".panel button")
	tab.Shows("h1", "You are unsubscribed")
	tab.Go("/studio/subscribers")
	tab.Shows(".subscriber-row .badge", "Unsubscribed")
}
