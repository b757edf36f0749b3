//go:build e2e

package browser_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
	"plaza/internal/infra/picture/picturetest"
	"plaza/internal/infra/video/videotest"
)

func fileOf(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// hand pastes or drops a file on an element.
func hand(tab *browser.Tab, how, selector string, content []byte) {
	event := map[string]string{
		"paste": `new ClipboardEvent("paste", {clipboardData: data, ...how})`,
		"drop":  `new DragEvent("drop", {dataTransfer: data, ...how})`,
	}[how]
	tab.Run(fmt.Sprintf(`{
		const data = new DataTransfer(), how = {bubbles: true, cancelable: true};
		data.items.add(new File([Uint8Array.from(atob(%q), (c) => c.charCodeAt(0))], "handed"));
		document.querySelector(%q).dispatchEvent(%s);
	}`, base64.StdEncoding.EncodeToString(content), selector, event))
}

// holdUploads keeps files from being sent until the page's release() is called.
func holdUploads(tab *browser.Tab) {
	tab.Run(`{
		const send = XMLHttpRequest.prototype.send, held = new Promise((resolve) => (window.release = resolve));
		XMLHttpRequest.prototype.send = function (body) { held.then(() => send.call(this, body)) };
	}`)
}

func TestBrowserPutsPicturesIntoAnArticle(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	sideways := picturetest.JPEG(t, 300, 200, 6)
	photo := fileOf(t, "photo.jpg", sideways)
	tab := browser.Open(t, site)
	tab.SignIn("amy")

	openEditor(tab, "/write")
	holdUploads(tab)
	tab.Type("#title", "Three photos")
	tab.Type("#body", "Before")
	tab.Choose("#pictures", photo)
	tab.Shows("#uploads", "photo.jpg")
	tab.Type("#body", "After")
	tab.Shows("[data-status]", "Draft saved")
	apptest.Contains(t, amy.Read(apptest.All[apptest.Post](amy, "/me/drafts")[0]).Body, "uploading", false)
	tab.Click("footer [value=publish]")
	tab.Shows("[data-status]", "An upload is under way")
	tab.Run("release()")
	tab.Until(`/^Before\n\n!\[\]\(\/media\/\d+\)\n\nAfter$/.test(body.value)`)

	hand(tab, "paste", "#body", sideways)
	hand(tab, "drop", "#body", sideways)
	tab.Expect("/complete")
	hand(tab, "paste", "#body", []byte("not a picture"))
	tab.Counts("#uploads .error:not(:empty)", 1)
	tab.Until(`body.value.match(/\/media\//g).length === 3 && !/uploading|\n{3}/.test(body.value)`)
	openSettings(tab)
	tab.Run(`document.querySelector("#cover-file").dataset.limit = 10`)
	tab.Choose("#cover-file", photo)
	tab.Shows("#cover-picker .error", "larger than")
	tab.Run(`document.querySelector("#cover-file").dataset.limit = 1e6`)
	hand(tab, "drop", "#cover-picker", sideways)
	tab.Until(`document.querySelector("#cover-picker img").naturalHeight === 300`)
	tab.Shows("[data-status]", "Draft saved")

	tab.Go("/me/drafts")
	tab.Follow(".card h2 a")
	tab.Until(`document.querySelector("#cover-picker img").naturalHeight === 300`)
	tab.Counts("#editor[data-ready]", 1)
	tab.Follow("footer [value=publish]")
	tab.Counts(".post .prose img[srcset][width='200'][height='300']", 3)
	tab.Until(`document.querySelector(".post-cover").naturalWidth > 0`)

	tab.Go("/settings")
	tab.Counts("#avatar-picker[data-state]", 1)
	tab.Choose("#avatar-file", photo)
	tab.Until(`document.querySelector(".me img[src^='/media/']")?.naturalWidth > 0`)
	tab.Follow("#avatar-picker .quiet")
	tab.Counts(".me img[src^='/avatars/']", 1)
}

func TestBrowserPublishesAVideoWhileItIsProcessed(t *testing.T) {
	site := apptest.Start(t, apptest.WithoutWorkers)
	amy := site.Member("amy")
	clip := videotest.Phone(t, 90, 160, 20)
	tab := browser.Open(t, site)
	tab.SignIn("amy")

	tab.Follow(".side-nav .button")
	tab.Follow("[href='/write/video']")
	tab.Counts("#editor[data-ready] #video-picker[data-state=empty]", 1)
	holdUploads(tab)
	tab.Choose("#video-file", clip)
	tab.Click("#video-picker [data-cancel]")
	tab.Shows("#video-picker", "Drop a video here")
	tab.Run("release()")
	tab.Run(`{ // the answer to the confirmation is lost once
		const real = fetch;
		window.fetch = async (url, how) => {
			const answer = await real(url, how);
			if (!url.endsWith("/complete")) return answer;
			window.fetch = real;
			throw new TypeError("lost");
		};
	}`)
	tab.Choose("#video-file", clip)
	tab.Shows("#video-picker", "You can publish now")
	tab.Type("#title", "At the lake")
	tab.Follow("footer [value=publish]")
	tab.Shows(".post", "Your video is being processed")
	apptest.Are(t, "public posts", amy.Titles("/posts"))

	tab.ExpectLostConnection() // while the site restarts with a worker
	address := site.Address
	site.Restart(apptest.WithWorkers, func(c *apptest.Config) { c.Listen = address })
	tab.Until(`document.querySelector(".player")?.duration > 19`)
	apptest.Are(t, "public posts", amy.Titles("/posts"), "At the lake")
	tab.Run(`window.player = document.querySelector(".player"); player.muted = true; player.currentTime = 15; void ` +
		`player.play()`)
	tab.Until(`player.currentTime > 15.2 && !player.paused && player.videoHeight === 160`)
}

// onlyPlays waits until one clip plays, from the top of the feed, and the others do not.
func onlyPlays(tab *browser.Tab, clip int) {
	tab.Until(fmt.Sprintf(`videos().every((v, i) => v.paused === (i !== %[1]d)) && videos()[%[1]d].currentTime > 0 &&
		Math.abs(videos()[%[1]d].getBoundingClientRect().top - clips.getBoundingClientRect().top) < 1`, clip))
}

func TestBrowserPlaysSeeksAndSwipesTheVideoFeed(t *testing.T) {
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	video := amy.Upload("video", apptest.File(t, videotest.Phone(t, 90, 160, 120)))
	for i := range 8 {
		amy.Publish(fmt.Sprint("Clip ", i), apptest.JSON{"body": "", "media_ids": []string{video.ID}})
	}
	second := apptest.All[apptest.Post](amy, "/posts")[1]
	tab := browser.Open(t, site)
	tab.SignIn("bob")
	tab.Resize(390, 844)
	tab.Follow(".tab-bar [href='/videos']")
	tab.Run(`window.videos = () => [...document.querySelectorAll("video")]`)

	onlyPlays(tab, 0)
	tab.Until(`videos()[0].muted && videos()[1].readyState > 1 && videos().slice(2).every((v) => v.readyState === 0 ` +
		`&& !v.src)`)
	tab.Swipe(150, 650, -500)
	onlyPlays(tab, 1)
	tab.Press(" ")
	tab.Until(`videos()[1].paused`)
	tab.Click(".current .seek")
	tab.Until(`Math.abs(videos()[1].currentTime - 60) < 2`)
	tab.Press(kb.ArrowRight)
	tab.Until(`Math.abs(videos()[1].currentTime - 65) < 2 && !videos()[1].seeking`)
	tab.Click(".current .clip-toggle")
	tab.Press("m")
	tab.Until(`!videos()[1].muted && !videos()[1].paused`)

	tab.Press("l")
	tab.Click(".current .bookmark")
	tab.Click(".current .follow")
	tab.Press("c")
	tab.Type("#sheet textarea", "lovely clip")
	tab.Click("#sheet .comment-form .primary")
	tab.Shows("#sheet .comment:not(.pending)", "lovely clip")
	tab.Press(kb.Escape)
	tab.Shows(".current [data-comment-count]", "1")
	tab.Counts(".clip [data-comment-count] [data-count]:not(:empty)", 1)
	tab.Press("s")
	// again, before its close event
	tab.Run(`sheet.close(); document.querySelector(".current [data-share-clip]").click()`)
	tab.Type("#sheet #to", "amy"+kb.Enter)
	tab.Shows("#sheet .toast", "Sent")
	tab.Click("#sheet [data-own-link] button")
	tab.Shows("#sheet .short-url", "/s/")
	tab.Press(kb.Escape)
	tab.Eventually("the second clip has it all", func() bool {
		return amy.Read(second).Counts == apptest.PostCounts{Likes: 1, Bookmarks: 1, Comments: 1} &&
			amy.Me().Counts.Followers == 1
	})
	apptest.Contains(t, bob.Get("/conversations").Body, second.Title, true)
	onlyPlays(tab, 1)

	for clip := 2; clip < 8; clip++ {
		tab.Until(fmt.Sprint("videos().length > ", clip))
		tab.Press(kb.ArrowDown)
		onlyPlays(tab, clip)
	}
	tab.Until(`!videos()[7].muted && videos().slice(0, 6).every((v) => !v.src)`)
	tab.Press(kb.ArrowUp)
	tab.Press(kb.ArrowUp)
	onlyPlays(tab, 5)
	tab.Counts(".follow[aria-pressed=true]", 8)
}

func TestBrowserCancelsAnAvatarWhileItIsConfirmed(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	before := amy.Me().AvatarURL
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	tab.Go("/settings")
	tab.Counts("#avatar-picker[data-state]", 1)
	tab.Run(`{
		const real = fetch, released = new Promise((resolve) => (window.release = resolve));
		window.fetch = async (url, request) => {
			const response = await real(url, request);
			if (url.endsWith("/cancel")) window.cancelled = response.ok;
			if (url.endsWith("/complete")) await ((window.confirmed = true), released);
			return response;
		};
	}`)
	tab.Choose("#avatar-file", fileOf(t, "me.jpg", picturetest.JPEG(t, 90, 60, 1)))
	tab.Until("window.confirmed")
	tab.Click("#avatar-picker [data-cancel]")
	tab.Run("release()")
	tab.Until("window.cancelled")
	apptest.Equal(t, "picture", amy.Me().AvatarURL, before)
}

// Two uploads can ask for their addresses in the same words. They are two writes, not one sent twice.
func TestBrowserTakesAFileAgainBeforeItsCancelledUploadIsAnswered(t *testing.T) {
	site := apptest.Start(t)
	site.Member("amy")
	photo := fileOf(t, "me.jpg", picturetest.JPEG(t, 90, 60, 1))
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	openEditor(tab, "/write")
	openSettings(tab)
	holdUploads(tab)
	tab.Run(`{
		const real = fetch, answered = new Promise((resolve) => (window.answer = resolve));
		window.begun = [];
		window.fetch = async (url, request) => {
			const response = await real(url, request);
			if (url.endsWith("/cancel")) window.cancelled = url;
			if (url === "/uploads") await (begun.push((await response.clone().json()).id), answered);
			return response;
		};
	}`)

	tab.Choose("#cover-file", photo)
	tab.Until("begun.length === 1")
	tab.Click("#cover-picker [data-cancel]")
	tab.Choose("#cover-file", photo)
	tab.Until("begun.length === 2")
	tab.Run("answer()")
	tab.Until("window.cancelled === `/uploads/${begun[0]}/cancel`")
	tab.Run("release()")
	tab.Until(`document.querySelector("#cover-picker img").naturalWidth === 90`)
}

func TestBrowserShowsAnSVGAndAnAttachment(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	drawing := amy.Upload("image", []byte(`<svg viewBox="0 0 240 80"><style>circle { fill: teal }</style>`+
		`<circle cx="40" cy="40" r="30"/><text x="90" y="45">Start 开始</text></svg>`))
	report := amy.Upload("attachment", []byte("%PDF-1.7\n%%EOF\n"))
	p := amy.Publish("Flow", apptest.JSON{
		"body": "![Flow](/media/" + drawing.ID + ")\n\nThe figures are in [报告.pdf](/media/" + report.ID + ").",
	})
	tab := browser.Open(t, site)
	tab.Go("/p/" + p.ID)
	tab.Until(`document.querySelector("img.drawing").naturalWidth > 0`)
	tab.Until(`getComputedStyle(document.querySelector("a.attachment"), "::after").content.includes("PDF · 15 B")`)
	tab.Screenshot("attachment")
}
