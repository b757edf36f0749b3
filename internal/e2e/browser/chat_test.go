//go:build e2e

package browser_test

import (
	"fmt"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
)

// An admin has the longest navigation, which can be taller than the window.
func TestBrowserKeepsAChatsHeaderAndComposerInView(t *testing.T) {
	site := apptest.Start(t)
	amy, bob := site.Admin("amy"), site.Member("bob")
	amy.Follow(bob)
	for i := range 20 {
		bob.Say(amy, fmt.Sprint("Message ", i))
	}
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	for _, size := range [][2]int64{{1280, 850}, {1280, 600}, {1000, 500}, {390, 844}} {
		tab.Resize(size[0], size[1])
		tab.Go("/messages/bob")
		tab.Run(`scrollTo(0, 1e4); document.querySelector("#thread").scrollTop = -200`)
		tab.Screenshot(fmt.Sprint("chat ", size))
		tab.Until(`document.querySelector("#thread").scrollTop < 0`)
		tab.Until(`[".pane > header", ".composer"].every((selector) => {
			const part = document.querySelector(selector), box = part.getBoundingClientRect();
			return [box.top + 1, box.bottom - 1].every((y) => part.contains(document.elementFromPoint(box.x + 40, y)));
		})`)
	}
}
