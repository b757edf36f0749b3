//go:build e2e

// Package browser_test tries the pages in Chromium. Run it with `go test -tags=e2e ./internal/e2e/browser`.
package browser_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
)

func openEditor(tab *browser.Tab, path string) {
	tab.Go(path)
	tab.Counts("#editor[data-ready]", 1)
}

func openSettings(tab *browser.Tab) {
	tab.Click("#editor-settings > summary")
	tab.Counts("#editor-settings[open]", 1)
}

func TestBrowserFromSignUpToFollowing(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	theirs := amy.Publish("Sourdough for beginners")
	tab := browser.Open(t, site)

	tab.Go("/")
	tab.Follow(".welcome .primary")
	tab.Type("#username", "小林")
	tab.Type("#email", "lin@example.com")
	tab.Type("#password", apptest.Password)
	tab.Follow("form.stack .primary")
	tab.Shows(".toast", "Welcome!")

	tab.Follow(".side-nav .button")
	tab.Counts("#editor[data-ready]", 1)
	tab.Type("#title", "周末露营")
	tab.Type("#body", "**注意：**带上头灯 @amy")
	tab.Shows("[data-status]", "Draft saved")
	tab.Until(`location.pathname.endsWith("/edit")`)
	apptest.Are(t, "public posts", amy.Titles("/posts"), theirs.Title)
	tab.Click("[data-pane=preview]")
	tab.Shows("#preview strong", "注意：")
	openSettings(tab)
	tab.Type("#tags", "露营, CI/CD")
	tab.Follow("footer [value=publish]")
	tab.Shows(".post h1", "周末露营")
	tab.Shows(".prose a.mention", "@amy")
	apptest.Are(t, "public posts", amy.Titles("/posts"), "周末露营", theirs.Title)

	tab.Go("/p/" + theirs.ID)
	tab.Run("window.samePage = true")
	tab.Type(".comment-form textarea", "谢谢")
	tab.Click(".comment-form .primary")
	tab.Shows(".comment:not(.pending)", "谢谢")
	tab.Click("[data-reply]")
	tab.Type(".comment .comment-form textarea", "And one more thing")
	tab.Do("send with the keyboard", chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	tab.Shows(".replies .comment:not(.pending)", "And one more thing")
	tab.Shows(".discussion h2", "Comments 2")

	tab.Click(".post .heart")
	tab.Click(".post .follow")
	tab.Shows(".post .heart[aria-pressed=true]", "1")
	tab.Shows(".post .follow", "Following")
	tab.Eventually("amy has a like and a follower", func() bool {
		return amy.Me().Counts.Likes == 1 && amy.Me().Counts.Followers == 1
	})

	tab.Run("window.confirm = () => true")
	tab.Click("[data-delete-comment] button")
	tab.Shows(".gone", "no longer available")
	tab.Shows(".discussion h2", "Comments 1")
	tab.Shows(".replies", "And one more thing")
	tab.Until("window.samePage")

	tab.Go("/following")
	tab.Shows(".card h2", theirs.Title)
	tab.Counts(".card .heart[aria-pressed=true]", 1)
}

func TestBrowserTakesBackWhatWasRefused(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	site.Member("bob")
	p := amy.Publish("Soon private")
	tab := browser.Open(t, site)
	tab.SignIn("bob")
	tab.Go("/p/" + p.ID)

	// However the requests fall, an odd number of presses is one like.
	tab.Run(`for (let i = 0; i < 5; i++) document.querySelector(".post .heart").click()`)
	tab.Eventually("one like", func() bool { return amy.Read(p).Counts.Likes == 1 })
	tab.Shows(".post .heart[aria-pressed=true]", "1")

	amy.Edit(p, apptest.JSON{"visibility": "private"})
	tab.Expect("status of 404")
	tab.Click(".post .bookmark")
	tab.Shows(".toast", "does not exist")
	tab.Counts(".post .bookmark[aria-pressed=false]", 1)
	tab.Type(".comment-form textarea", "Do not lose this")
	tab.Click(".comment-form .primary")
	tab.Shows(".comment-form .error", "does not exist")
	tab.Until(`document.querySelector(".comment-form textarea").value === "Do not lose this"`)
	tab.Counts(".comment", 0)
}

func TestBrowserSendsNothingWhileComposing(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("拼音")
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	press := func(selector, how string) {
		tab.Run(fmt.Sprintf(`document.querySelector(%q).dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", `+
			`bubbles: true, cancelable: true, %s}))`, selector, how))
	}

	tab.Go("/p/" + p.ID)
	tab.Type(".comment-form textarea", "xiexie")
	for _, how := range []string{
		"isComposing: true", "isComposing: true, ctrlKey: true", "keyCode: 229, metaKey: true",
	} {
		press(".comment-form textarea", how)
	}
	tab.Counts(".comment", 0) // a comment that is sent shows at once
	press(".comment-form textarea", "ctrlKey: true")
	tab.Counts(".comment:not(.pending)", 1)

	openEditor(tab, "/write")
	tab.Type("#title", "biaoti")
	press("#title", "isComposing: true")
	tab.Until(`document.activeElement.id === "title"`)
	tab.Type("#title", kb.Enter)
	tab.Until(`document.activeElement.id === "body"`)
	openSettings(tab)
	tab.Type("#tags", "biaoqian"+kb.Enter)
	tab.Shows("[data-status]", "Draft saved")
	apptest.Are(t, "public posts", amy.Titles("/posts"), p.Title)
}

func TestBrowserReachesEveryPageOnATallScreen(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	var p apptest.Post
	for i := range 45 {
		p = amy.Publish(fmt.Sprint("Post ", i))
	}
	first := amy.Comment(p, "first")
	for i := range 25 {
		amy.Comment(p, fmt.Sprint("comment ", i))
		amy.Reply(first, fmt.Sprint("reply ", i))
	}
	tab := browser.Open(t, site)
	tab.Resize(1280, 9000)
	tab.Go("/latest")
	tab.Counts(".card", 45)
	tab.Counts("[data-more]", 0)

	tab.Go("/p/" + p.ID)
	tab.Counts(".comment", 20+3)
	tab.Click("#list > [data-more]")
	tab.Counts(".comment", 26+3)
	tab.Click(".replies > [data-more]")
	tab.Counts(".comment", 26+23)
	tab.Click(".replies > [data-more]")
	tab.Counts(".comment", 26+25)
}

func TestBrowserLosesNoEdit(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Original", apptest.JSON{"body": "One."})
	tab := browser.Open(t, site)
	tab.SignIn("amy")

	openEditor(tab, "/p/"+p.ID+"/edit")
	tab.Run(`body.focus(); body.setSelectionRange(0, 3)`)
	tab.Click("[data-format=bold]")
	tab.Go("/")
	amy.Do(http.MethodPatch, p.Path(), apptest.JSON{"body": "From the phone."}).Want(http.StatusOK)

	openEditor(tab, "/p/"+p.ID+"/edit")
	tab.Click("[data-restore]")
	tab.Expect("status of 409")
	tab.Click("footer [value=publish]")
	tab.Shows(".banner.error", "changed somewhere else")
	apptest.Equal(t, "body", amy.Read(p).Body, "From the phone.")
	tab.Follow("[name=overwrite]")
	apptest.Equal(t, "body", amy.Read(p).Body, "**One**.")

	openEditor(tab, "/p/"+p.ID+"/edit")
	tab.Counts("#backup[hidden]", 1)
}

func TestBrowserShowsDatesInTheReadersZoneAndFitsAPhone(t *testing.T) {
	site := apptest.Start(t)
	site.Clock.Advance(time.Until(time.Date(time.Now().Year()+1, 3, 1, 20, 0, 0, 0, time.UTC)))
	amy := site.Member("a_name_that_is_as_long_as_can_be")
	long := fmt.Sprintf("%064d", 0)
	p := amy.Publish(long+long, apptest.JSON{
		"tags": []string{long}, "body": long + "\n\n```\n" + long + "\n```\n\n|" + long + "|b|\n|-|-|\n",
	})
	for c, depth := amy.Comment(p, long), 0; depth < 4; depth++ {
		c = amy.Reply(c, long)
	}
	site.Clock.Advance(40 * 24 * time.Hour)
	tab := browser.Open(t, site)
	tab.SignIn(amy.Name)
	tab.InZone("Asia/Shanghai")
	tab.Resize(360, 740)
	tab.Go("/latest")
	tab.Shows("time", "Mar 2")

	for _, path := range []string{
		"/", "/p/" + p.ID, "/p/" + p.ID + "/edit", "/p/" + p.ID + "/delete", "/u/" + amy.Name, "/tags/" + long,
		"/settings", "/explore", "/search?q=" + long, "/messages", "/notifications", "/p/" + p.ID + "/share", "/videos",
		"/write/video", "/u/" + amy.Name + "/videos",
	} {
		tab.Go(path)
		for _, look := range [][3]int64{{740, 360, 16}, {360, 740, 32}, {360, 740, 16}} { // on its side, and at 200%
			tab.Resize(look[0], look[1])
			tab.SetTextSize(look[2])
			tab.Until(fmt.Sprintf(`getComputedStyle(document.body).fontSize === "%dpx" && `+
				`document.documentElement.scrollWidth <= innerWidth /* %s %v */`, look[2], path, look))
		}
	}
}

func TestBrowserSearchesAndLearnsFromReading(t *testing.T) {
	site := apptest.Start(t)
	lin := site.Member("小林")
	site.Member("amy")
	lin.Publish("周末露营装备清单", apptest.JSON{"tags": []string{"露营"}})
	lin.Publish("Tents <b>compared</b>", apptest.JSON{"tags": []string{"露营"}})
	site.Drain()
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	tab.Shows(".reason", "Hot on Plaza")
	tab.Shows(".starter", "@小林")

	tab.Type(".search input", "ten")
	tab.Shows("[role=option]", "Tents <b>compared</b>")
	tab.Do("choose the suggestion", chromedp.KeyEvent(kb.ArrowDown), chromedp.KeyEvent(kb.Enter))
	tab.Shows(".post h1", "Tents <b>compared</b>")

	tab.Follow(".top-bar [href='/explore']")
	tab.Type(".search input", "清单"+kb.Enter)
	tab.Shows(".card h2 mark", "清单")
	tab.Counts(".card", 1)

	tab.Go("/")
	tab.Shows(".reason", "Because you read about 露营")
	tab.Go("/settings")
	tab.Follow("[formaction='/settings/history']")
	tab.Shows(".toast", "Reading history cleared.")
	tab.Go("/")
	tab.Until(`!document.body.innerText.includes("Because you read")`)
}

func TestBrowserKeepsAnOfferedBackupUntilItIsAnswered(t *testing.T) {
	site := apptest.Start(t)
	path := "/p/" + site.Member("amy").Publish("Title", apptest.JSON{"body": ""}).ID + "/edit"
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	for _, typed := range []string{"Precious", "x"} {
		openEditor(tab, path)
		tab.Type("#body", typed)
	}
	openEditor(tab, path)
	tab.Click("[data-discard]")
	openEditor(tab, path)
	tab.Click("[data-restore]")
	tab.Until(`body.value === "Precious"`)
}

func TestBrowserExplainsRefusalsAndPublishesOverAConflict(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Draft", apptest.JSON{"draft": true})
	tab := browser.Open(t, site)
	tab.Expect("status of 409")
	tab.Expect("status of 401")
	tab.Expect("HTTP Authentication failed") // the socket, if it was still connecting
	tab.SignIn("amy")
	openEditor(tab, "/p/"+p.ID+"/edit")
	tab.Type("#body", "Mine")
	tab.Shows("[data-status]", "Draft saved")
	amy.Edit(p, apptest.JSON{"title": "Elsewhere"})
	tab.Click("footer [value=publish]")
	tab.Shows(".banner.error", "It is still here")
	tab.Counts("[data-status]:empty", 1)
	tab.Follow("[name=overwrite]")
	apptest.Are(t, "posts", amy.Titles("/posts"), "Draft")

	site.Clock.Advance(31 * 24 * time.Hour)
	tab.Type(".comment-form textarea", "Late")
	tab.Click(".comment-form .primary")
	tab.Shows(".comment-form [data-sign-in]", "new tab")

	tab.SignIn("amy")
	openEditor(tab, "/write")
	site.Clock.Advance(31 * 24 * time.Hour)
	tab.Type("#title", "Late")
	tab.Shows("[data-status]", "Not saved · Sign in to do this.")
	tab.Shows("#editor [data-sign-in]", "new tab")
}

func TestBrowserKeepsItsPlaceAmongComments(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Title")
	var ids []string
	for i := range 12 {
		ids = append(ids, "#c"+amy.Comment(p, fmt.Sprint("comment ", i)).ID)
	}
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	tab.Resize(360, 740)
	tab.Go("/p/" + p.ID)

	tab.Run(fmt.Sprintf(`{ const link = document.querySelector("%s [data-reply]"); link.scrollIntoView({block: `+
		`"end"}); scrollBy(0, 60); link.click() }`, ids[6]))
	tab.Until(`document.querySelector(".comment .comment-form .primary").getBoundingClientRect().bottom <= ` +
		`document.querySelector(".post > footer").getBoundingClientRect().top`)

	tab.Run("window.confirm = () => true")
	tab.Click(ids[1] + " [data-delete-comment] button")
	tab.Counts(ids[1], 0)
	tab.Counts(ids[2]+":focus", 1)
}
