//go:build e2e

package browser_test

import (
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
)

func TestTabGoesBackWhenThePageArrivesBeforeTheScriptsReply(t *testing.T) {
	site := apptest.Start(t)
	site.Member("amy")
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	tab.Go("/about")
	tab.Go("/explore")
	tab.Leave(`history.back(); for (const end = Date.now() + 1500; Date.now() < end; );`) // holds up the reply
	tab.Until(`location.pathname === "/about"`)
}
