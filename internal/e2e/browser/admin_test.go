//go:build e2e

package browser_test

import (
	"os"
	"path/filepath"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
	"plaza/internal/infra/picture/picturetest"
)

func TestBrowserFromReportToRemovalAndBack(t *testing.T) {
	site := apptest.Start(t)
	site.Admin("root")
	site.Member("bob")
	p := site.Member("amy").Publish("Cheap pills")
	tab := browser.Open(t, site)
	become := func(name string) {
		site.Drain()
		tab.Go("/")
		tab.Click(".me summary")
		tab.Follow(".me [action='/signout'] button")
		tab.SignIn(name)
	}

	tab.SignIn("bob")
	tab.Go("/p/" + p.ID)
	tab.Click(".post summary")
	tab.Follow(".post [href^='/report']")
	tab.Click("[value=spam]")
	tab.Follow("main .primary")
	tab.Shows(".toast", "Thank you")
	tab.Shows(".post h1", p.Title)

	become("root")
	tab.Click(".side-nav .me summary")
	tab.Follow(".side-nav [href='/admin']")
	tab.Shows(".admin .tabs .count", "1")
	tab.Shows(".case .badge", "Spam or a scam")
	tab.Shows(".evidence", p.Title)
	tab.Type(".case [name=reason]", "No advertising")
	tab.Follow(".case [value=remove]")
	tab.Counts(".case", 0)

	become("amy")
	tab.Go("/notifications")
	tab.Shows(".notification", "The moderators removed your post.")
	tab.Shows(".notification", "No advertising")
	tab.Follow(".notification")
	tab.Shows(".post .pill", "Removed by moderators")

	become("root")
	tab.Go("/admin/handled")
	tab.Follow(".case [value=restore]")
	apptest.Are(t, "public posts", site.Visitor().Titles("/posts"), p.Title)

	tab.Go("/admin/members/amy")
	tab.Run(`addEventListener("submit", () => document.title = "Sent")`)
	tab.Type("#reason", "Enter chooses no sanction\r.")
	tab.Until(`document.querySelector("#reason").value.endsWith("sanction.") && document.title != "Sent"`)

	tab.Go("/admin/appearance")
	tab.Click(`[data-colour="#1864c9"]`)
	tab.Follow("main .primary")
	tab.Until(`getComputedStyle(document.body).getPropertyValue("--accent").trim() == "#1864c9"`)

	tab.Go("/admin/access")
	tab.Click("[name=links]")
	tab.Reload() // what was not saved comes back, and all else stays as it is
	tab.Until(`[...document.querySelectorAll("main :checked")].map(c => c.name).join() == ` +
		`"kind,publishers,sign_up,videos,drops,messages"`)

	picture := filepath.Join(t.TempDir(), "team.png")
	err := os.WriteFile(picture, picturetest.PNG(t, picturetest.Quarters(40, 30)), 0o600)
	apptest.Equal(t, "writing the picture", err, nil)
	tab.Go("/admin/pages/new")
	tab.Type("#title", "Team")
	tab.Choose("#page-picture-file", picture)
	tab.Until(`document.querySelector("#body").value.includes("/media/")`)
	tab.Follow("main .primary")
	tab.Until(`document.querySelector(".prose img").naturalWidth > 0`)

	tab.Resize(360, 740)
	for _, path := range []string{
		"/admin", "/admin/handled", "/admin/members", "/admin/invitations", "/admin/filters", "/admin/log",
		"/admin/activity", "/admin/site", "/admin/sections", "/admin/jobs", "/admin/members/amy", "/report",
		"/admin/overview", "/admin/access", "/admin/pages", "/p/" + p.ID,
	} {
		tab.Go(path)
		tab.Until("document.documentElement.scrollWidth <= innerWidth /* " + path + " */")
	}
}
