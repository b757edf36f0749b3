//go:build e2e

package browser_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
	"plaza/internal/infra/picture/picturetest"
	"plaza/internal/infra/video/videotest"
)

var withoutBackForwardCache = chromedp.Flag("disable-back-forward-cache", true)

func holdsText(tab *browser.Tab, selector, text string) {
	tab.Until(fmt.Sprintf(`document.querySelector(%q)?.value === %q`, selector, text))
}

// photograph takes pictures at a phone's width and at a desktop's.
func photograph(tab *browser.Tab, name string) {
	tab.Resize(390, 844)
	tab.Until("document.documentElement.scrollWidth <= innerWidth")
	tab.Screenshot(name + " phone")
	tab.Resize(1280, 900)
	tab.Screenshot(name + " desktop")
}

func onlyDraft(t *testing.T, c *apptest.Client) apptest.Post {
	t.Helper()
	drafts := apptest.All[apptest.Post](c, "/me/drafts")
	if len(drafts) != 1 {
		t.Fatalf("the drafts are %+v", drafts)
	}
	return c.Read(drafts[0])
}

func TestBrowserKeepsEachTabsEditAndShowsWhatDiffers(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Title", apptest.JSON{"body": ""})
	a := browser.Open(t, site)
	a.Expect("status of 409")
	a.SignIn("amy")
	openEditor(a, "/p/"+p.ID+"/edit")
	b := a.NewTab()
	openEditor(b, "/p/"+p.ID+"/edit")
	b.Type("#body", "Written in the second tab")
	a.Front()
	a.Type("#body", "Written in the first tab")
	a.Run(`visibility.value = "private"`)
	a.Follow("footer [value=publish]")

	b.Front()
	b.Reload()
	b.Shows("#backup", "Written in the second tab")
	photograph(b, "offer")
	b.Click("[data-restore]")
	holdsText(b, "#body", "Written in the second tab")
	b.Click("footer [value=publish]")
	b.Shows(".differences mark", "first")
	b.Shows(".differences mark", "second")
	b.Shows("#conflict", "its audience stays")
	photograph(b, "conflict")
	b.Follow("[name=overwrite]")
	saved := amy.Read(p)
	apptest.Are(t, "saved", []string{saved.Body, saved.Visibility}, "Written in the second tab", "private")
}

func TestBrowserGoesBackToTheSavedDraft(t *testing.T) {
	browsers := map[string][]chromedp.ExecAllocatorOption{"default": nil, "no cache": {withoutBackForwardCache}}
	for name, options := range browsers {
		t.Run(name, func(t *testing.T) {
			site := apptest.Start(t)
			amy := site.Member("amy")
			tab := browser.Open(t, site, options...)
			tab.SignIn("amy")
			openEditor(tab, "/write")
			tab.Type("#title", "Mine")
			tab.Type("#body", "Old")
			tab.Shows("[data-status]", "Draft saved")
			draft := onlyDraft(t, amy)

			tab.Go("/about")
			amy.Edit(draft, apptest.JSON{"body": "From the phone", "visibility": "private"})
			tab.Back()
			tab.Counts("#editor[data-ready]", 1)
			if tab.Value("#body") == "Old" { // the whole page was kept, with its version
				tab.Expect("status of 409")
				tab.Type("#body", "!")
				tab.Shows(".differences", "From the phone")
				tab.Reload()
				tab.Counts("#editor[data-ready]", 1)
			}
			holdsText(tab, "#body", "From the phone")
			openSettings(tab)
			tab.Type("#tags", "camping")
			tab.Shows("[data-status]", "Draft saved")
			saved := onlyDraft(t, amy)
			apptest.Are(t, "saved", []string{saved.Body, saved.Visibility}, "From the phone", "private")

			tab.Go("/about")
			tab.Back()
			tab.Counts("#editor[data-ready]", 1)
			holdsText(tab, "#tags", "camping")
			tab.Run(`document.querySelector("#editor-settings").open = true`) // Back may have kept it open
			tab.Type("#summary", "Again")
			tab.Eventually("it is saved without a conflict", func() bool { return amy.Read(draft).Summary == "Again" })
		})
	}
}

func TestBrowserSavesWhileTypingAfterALostReplyAndAfterADeletion(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Draft", apptest.JSON{"draft": true, "body": ""})
	first := browser.Open(t, site)
	first.Expect("status of 409")
	first.SignIn("amy")
	tab := first.NewTab()
	openEditor(tab, "/p/"+p.ID+"/edit")

	tab.DropReply(false)
	tab.Run(`window.typing = setInterval(() => {
		body.value += "a"; body.dispatchEvent(new Event("input", {bubbles: true}));
	}, 100)`)
	tab.Until("window.dropped")
	tab.Run("clearInterval(typing)")
	apptest.Contains(t, amy.Read(p).Body, "aaa", true)
	tab.Type("#body", "z")
	tab.Shows("[data-status]", "Draft saved")
	apptest.Equal(t, "the end is saved", strings.Contains(amy.Read(p).Body, "z"), true)

	amy.Delete(p.Path())
	tab.Type("#body", "!")
	tab.Shows("[data-status]", "saved as a new draft")
	again := onlyDraft(t, amy)
	apptest.Equal(t, "body", again.Body, tab.Value("#body"))

	amy.Edit(again, apptest.JSON{"draft": false, "body": "Finished"})
	tab.Type("#body", "half a thought")
	tab.Shows("#conflict", "It has been published")
	photograph(tab, "published")
	tab.Follow("[name=overwrite]")
	tab.Shows(".toast", "saved as a new draft")
	apptest.Equal(t, "the published text", amy.Read(again).Body, "Finished")
	apptest.Contains(t, onlyDraft(t, amy).Body, "half a thought", true)

	openEditor(tab, "/p/"+again.ID+"/edit")
	tab.Type("#body", "Closed too soon")
	tab.Close()
	first.Front()
	openEditor(first, "/p/"+again.ID+"/edit")
	first.Shows("#backup", "Closed too soon")
}

func TestBrowserKeepsABioAcrossTheOtherSettings(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	tab := browser.Open(t, site)
	tab.Expect("status of 409")
	tab.SignIn("amy")
	tab.Go("/settings")
	tab.Type("#bio", "Camps a lot ")
	tab.Counts("#avatar-picker[data-state]", 1)
	tab.Choose("#avatar-file", fileOf(t, "me.jpg", picturetest.JPEG(t, 90, 60, 1)))
	tab.Shows(".toast", "Your picture is changed")
	holdsText(tab, "#bio", "Camps a lot ")
	tab.Shows("[data-keep] .banner", "not saved yet")
	photograph(tab, "settings")

	amy.Do("PATCH", "/me", apptest.JSON{"language": "en", "display_name": "Amelia"}).Want(http.StatusOK)
	tab.Follow("[action='/settings/profile'] .primary")
	tab.Shows(".toast", "Saved.")
	tab.Counts("[data-keep] .banner", 0)
	apptest.Are(t, "profile", []string{amy.Me().Bio, amy.Me().DisplayName}, "Camps a lot", "Amelia")

	amy.Do("PATCH", "/me", apptest.JSON{"bio": "From the phone"}).Want(http.StatusOK)
	tab.Type("#bio", "!")
	tab.Follow("[action='/settings/profile'] .primary")
	tab.Shows(".differences", "From the phone")
	photograph(tab, "settings conflict")
	tab.Follow("[action='/settings/profile'] .primary")
	apptest.Contains(t, amy.Me().Bio, "Camps a lot", true)
}

func TestBrowserKeepsCommentsAndSendsThemOnce(t *testing.T) {
	const text = "#comments > .comment-form textarea"
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Title")
	amy.Comment(p, "One")
	amy.Comment(p, "Two")
	a := browser.Open(t, site)
	a.SignIn("amy")
	a.Go("/p/" + p.ID)
	a.Type(text, "First tab")
	a.Click("[data-reply]")
	a.Type(".comment .comment-form textarea", "A reply")
	b := a.NewTab()
	b.Go("/p/" + p.ID)
	b.Type(text, "Second tab")

	a.Front()
	a.Follow("#comments .segments a:last-child")
	holdsText(a, text, "First tab")
	holdsText(a, ".comment .comment-form textarea", "A reply")
	b.Front()
	b.Reload()
	holdsText(b, text, "Second tab")

	b.DropReply(false)
	b.Click("#comments > .comment-form .primary")
	b.Shows(".comment-form .error", "Could not reach")
	b.Reload()
	holdsText(b, text, "Second tab")
	b.Click("#comments > .comment-form .primary")
	b.Counts(".comment.fresh", 1)
	b.Counts(".comment", 3)
	b.Type(text, "Second tab")
	b.Click("#comments > .comment-form .primary")
	b.Counts(".comment.fresh", 2)
	apptest.Are(t, "comments", amy.Bodies(p.Path()+"/comments"), "One", "Two", "Second tab", "Second tab")
	b.Reload()
	holdsText(b, text, "")
}

func TestBrowserKeepsACommentThatFailsAfterItsSheetWasClosed(t *testing.T) {
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Follow(bob)
	bob.Follow(amy)
	clip := amy.Await(amy.Upload("video", apptest.File(t, videotest.Phone(t, 90, 160, 1))))
	p := amy.Publish("Clip", apptest.JSON{"media_ids": []string{clip.ID}})
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	tab.Resize(1000, 900) // too narrow for the comments to stand beside the clip
	tab.Go("/videos")
	tab.Counts(".stage[data-ready]", 1)
	open := func(button string) {
		tab.Run("sheet.close()")
		tab.Click(".clip " + button)
		tab.Counts("#sheet textarea", 1)
	}

	open("[data-comment-count]")
	tab.Type("#sheet textarea", "Lovely")
	open("[data-share-clip]")
	tab.Type("#sheet textarea", "One")
	tab.Click("#sheet .contact .primary")
	tab.Shows("#sheet .contact .primary", "Sent")
	tab.Run(`document.querySelector("#sheet textarea").value = ""`)
	tab.Type("#sheet textarea", "Two")
	tab.Click("#sheet .contact .primary:enabled")
	tab.Shows("#sheet .contact .primary", "Sent")
	apptest.Are(t, "notes", bob.Bodies(amy.ConversationPath()+"/messages"), "Two", "One")

	open("[data-comment-count]")
	holdsText(tab, "#sheet textarea", "Lovely")
	tab.DropReply(true)
	tab.Click("#sheet .comment-form .primary")
	tab.Until("window.dropped")
	open("[data-share-clip]")
	tab.Run("release()")
	tab.Shows(".toast", "Your comment was not sent")
	open("[data-comment-count]")
	holdsText(tab, "#sheet textarea", "Lovely")
	tab.Click("#sheet .comment-form .primary")
	tab.Counts("#sheet .comment.fresh", 1)
	apptest.Are(t, "comments", amy.Bodies(p.Path()+"/comments"), "Lovely")
}

func TestBrowserKeepsAChatUntilSigningOut(t *testing.T) {
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	bob.Follow(amy)
	amy.Follow(bob)
	bob.Say(amy, "A secret")
	tab := browser.Open(t, site)
	tab.Expect("WebSocket connection")
	tab.Expect("status of 401")
	tab.SignIn("amy")
	tab.Go("/messages/bob")
	tab.Counts("[data-chat][data-ready]", 1)
	tab.Run(`{
		const real = fetch;
		window.fetch = (url, request) => (request?.method === "POST" ? Promise.reject(new TypeError()) : real(url,
			request));
	}`)
	tab.Type(".composer textarea", "Sent offline")
	tab.Click(".composer .primary")
	tab.Shows(".pending [data-failed]", "Could not reach")
	tab.Type(".composer textarea", "Still typing")
	tab.Reload()
	holdsText(tab, ".composer textarea", "Still typing")
	tab.Shows(".pending", "Sent offline")
	tab.Click("[data-retry]")
	tab.Counts(".pending", 0)
	apptest.Are(t, "messages", bob.Bodies(amy.ConversationPath()+"/messages"), "Sent offline", "A secret")

	other := tab.NewTab()
	other.Go("/messages/bob")
	other.Type(".composer textarea", "In another tab")
	tab.Front()
	tab.Click(".side-nav .me summary")
	tab.Follow(".side-nav [action='/signout'] button")
	tab.Shows(".toast", "signed out")
	other.Until(`location.pathname === "/" && document.readyState === "complete"`)
	tab.Until(`!JSON.stringify(localStorage).includes("typing") && !JSON.stringify(localStorage).includes("another")`)
	tab.Back()
	tab.Until(`!document.body.innerText.includes("A secret") && !document.body.dataset.member`)
}

func TestBrowserStaysInTheEditorAfterReplacingADraft(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	draft := amy.Publish("Draft", apptest.JSON{"draft": true, "body": "", "tags": []string{"lake", "tent"}})
	tab := browser.Open(t, site)
	tab.Expect("status of 409")
	tab.SignIn("amy")
	openEditor(tab, "/p/"+draft.ID+"/edit")
	amy.Edit(draft, apptest.JSON{"body": "We went camping 在湖边", "visibility": "private"})

	tab.Run(`tags.value = "#lake、tent"; body.value = "We went climbing 在山边"`)
	openSettings(tab)
	tab.Type("#summary", "!")
	tab.Click("[data-close]")
	tab.Until(
		`[...document.querySelectorAll(".differences mark")].slice(0, 2).map((mark) => mark.textContent).join() ===
		"camping 在湖,climbing 在山"`)
	tab.Until(`!document.querySelector(".differences").textContent.includes("tent")`)
	photograph(tab, "draft conflict")
	tab.Follow("[name=overwrite]")

	tab.Counts("#editor[data-ready] #backup[hidden]", 1)
	holdsText(tab, "#body", "We went climbing 在山边")
	tab.Type("#title", "!")
	tab.Eventually("the next edit is saved", func() bool { return strings.Contains(amy.Read(draft).Title, "!") })
	apptest.Equal(t, "audience", amy.Read(draft).Visibility, "private")
}

func TestBrowserKeepsTheButtonsInReachOfALongConflict(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	text := func(word string) string {
		return strings.Repeat("我们去"+word+"散步，看到了很多花。\n\n今天天气很好。\n\n", 20)
	}
	draft := amy.Publish("Draft", apptest.JSON{"draft": true, "body": text("公园")})
	tab := browser.Open(t, site)
	tab.Expect("status of 409")
	tab.SignIn("amy")
	openEditor(tab, "/p/"+draft.ID+"/edit")
	amy.Edit(draft, apptest.JSON{"body": text("河边")})
	tab.Type("#body", "!")
	tab.Shows(".differences mark", "河边")
	tab.Resize(390, 844)

	inReach(tab, "footer [value=publish], [name=overwrite], .formats button")
	photograph(tab, "long conflict")
}
