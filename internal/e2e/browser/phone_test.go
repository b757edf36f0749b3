//go:build e2e

package browser_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
	"plaza/internal/infra/video/videotest"
)

// openCard scrolls through a list to its nth card and opens it. It returns the post's id, and a condition that holds
// when the list is as it was left.
func openCard(tab *browser.Tab, n int) (post, asLeft string) {
	tab.Until(fmt.Sprintf(`(scrollTo(0, 1e6), document.querySelectorAll("#list > article").length > %d)`, n))
	tab.Run(fmt.Sprintf(`{
		const cards = [...document.querySelectorAll("#list > article")], card = cards[%d];
		card.scrollIntoView({block: "center"});
		const ids = cards.slice(0, %[1]d + 1).map((each) => each.id);
		const condition = "Math.abs(" + card.id + ".getBoundingClientRect().top - " +
			card.getBoundingClientRect().top + ") < 2 && " +
			"[...document.querySelectorAll('#list > article')].map((c) => c.id).join().includes('" + ids + "')";
		document.body.append(Object.assign(document.createElement("input"), {
			id: "note", type: "hidden", value: card.id.slice(1) + " " + condition,
		}));
	}`, n))
	post, asLeft, _ = strings.Cut(tab.Value("#note"), " ")
	tab.Leave(`note.remove(); p` + post + `.querySelector("h2 a").click()`)
	return post, asLeft
}

func TestBrowserComesBackToTheSameCardWithCurrentCounts(t *testing.T) {
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	for i := range 45 {
		amy.Publish(fmt.Sprint("Tent ", i), apptest.JSON{"tags": []string{fmt.Sprint("camp", i%3)}})
	}
	site.Drain()
	tab := browser.Open(t, site)
	tab.Resize(390, 844)

	// A visitor's page is kept by the browser.
	tab.Go("/explore")
	post, asLeft := openCard(tab, 25)
	bob.Do("PUT", "/posts/"+post+"/like", nil).Want(http.StatusOK)
	tab.Back()
	tab.Shows("#p"+post+" .heart [data-count]", "1")
	tab.Until(asLeft)

	// A member's is loaded anew, and each like changes the ranking meanwhile.
	tab = browser.Open(t, site, chromedp.Flag("disable-back-forward-cache", true))
	tab.Resize(390, 844)
	tab.SignIn("bob")
	for path, n := range map[string]int{"/": 42, "/hot": 12, "/search?q=tent": 30} {
		tab.Go(path)
		post, asLeft = openCard(tab, n)
		bob.Do("PUT", "/posts/"+post+"/like", nil).Want(http.StatusOK)
		bob.Do("POST", "/posts/"+post+"/comments", apptest.JSON{"body": "Seen on " + path}).Want(http.StatusCreated)
		amy.Publish("Another tent on " + path)
		site.Clock.Advance(time.Minute)
		site.Drain()
		tab.Back()
		tab.Counts("#p"+post+" .heart[aria-pressed=true]", 1)
		tab.Counts("#p"+post+" [data-comment-count] [data-count]:not(:empty)", 1)
		tab.Until(asLeft)
	}

	tab.Go("/latest")
	post, _ = openCard(tab, 25)
	amy.Do("DELETE", "/posts/"+post, nil).Want(http.StatusNoContent)
	tab.Back()
	tab.Until(`!window.p` + post + ` && document.querySelectorAll(".card")[25]?.getBoundingClientRect().top < 844`)
}

func expectOutage(tab *browser.Tab) {
	tab.ExpectLostConnection()
	tab.Expect("net::ERR_FAILED")
}

func TestBrowserKeepsItsPlaceInTheVideoFeedThroughBackAndAnOutage(t *testing.T) {
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	video := amy.Await(amy.Upload("video", apptest.File(t, videotest.Phone(t, 90, 160, 1))))
	for i := range 9 {
		amy.Publish(fmt.Sprint("Clip ", i), apptest.JSON{"body": "", "media_ids": []string{video.ID}})
	}
	clips := apptest.All[apptest.Post](amy, "/posts")
	tab := browser.Open(t, site)
	tab.SignIn("bob")
	tab.Resize(390, 844)
	line := tab.GoSlowly("/videos")
	tab.Counts(".clip.current", 1)
	show := func(n int) {
		tab.Run(`p` + clips[n].ID + `.scrollIntoView()`)
		tab.Counts("#p"+clips[n].ID+".current", 1)
	}

	expectOutage(tab)
	line.Cut(true)
	show(4)
	tab.Shows("#clips > .more", "Try again")
	tab.Click(".current [data-comment-count]")
	tab.Shows("#sheet", "Could not reach")
	line.Cut(false)
	tab.Click("#sheet [role=alert] button")
	tab.Counts("#sheet #comments", 1)
	tab.Run("history.back()")
	tab.Until(`!sheet.open && location.pathname === "/videos"`)
	show(5)
	tab.Counts(".clip", 9)

	show(7)
	tab.Leave(`document.querySelector(".current h2 a").click()`)
	bob.Do("PUT", clips[7].Path()+"/like", nil).Want(http.StatusOK)
	tab.Back()
	tab.Counts("#p"+clips[7].ID+".current .heart[aria-pressed=true]", 1)

	tab.Expect("status of 404")
	amy.Do("DELETE", clips[7].Path(), nil).Want(http.StatusNoContent)
	tab.Click(".current [data-comment-count]")
	tab.Shows("#sheet", "no longer available")
	tab.Click("#sheet > form button")
	tab.Until(`!sheet.open && !history.state.sheet`)

	bob.Comment(clips[8], "On the last clip")
	tab.Resize(1280, 900)
	show(6)
	tab.Counts("#beside [data-post='"+clips[6].ID+"']", 1)
	show(8)
	tab.Shows("#beside .comment", "On the last clip")
}

func TestBrowserSaysThatItIsOfflineAndKeepsNothingAfterALoginEnds(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	site.Member("bob")
	draft := amy.Publish("A secret", apptest.JSON{"draft": true})
	tab := browser.Open(t, site)
	tab.Resize(390, 844)
	tab.SignIn("amy")
	const keepsOnlyTheOfflinePage = `void caches.keys().then(async (names) => {
		const requests = await (await caches.open(names[0])).keys();
		const text = await (await caches.match(requests[0])).text();
		window.clean = names.length === 1 && requests.length === 1 && !text.includes("data-member");
	})`
	mentionsDraft := `JSON.stringify([sessionStorage, localStorage, history.state]).includes("` + draft.ID + `")`

	line := tab.GoSlowly("/me/drafts")
	tab.Click(".top-bar summary")
	tab.Follow(".top-bar [name=theme][value=dark]")
	tab.Click(".top-bar summary")
	tab.Follow(".top-bar [name=language][value=zh]")
	tab.Until(`(navigator.serviceWorker.getRegistration().then((r) => { window.active = r?.active }), ` +
		`caches.match("/offline").then((page) => { window.stored = page?.url }), ` +
		`window.active?.state === "activated" && active.scriptURL.endsWith("/worker.js") && ` +
		`window.stored?.includes("language=zh&theme=dark"))`)
	expectOutage(tab)
	line.Cut(true)
	tab.Leave(`location.assign("/me/drafts?again")`)
	tab.Shows("h1", "暂时连不上")
	tab.Until(`getComputedStyle(document.documentElement).colorScheme === "dark"`)
	tab.Screenshot("offline")
	line.Cut(false)
	tab.Follow(".button")
	tab.Shows(".card", "A secret")

	tab.Follow(".tab-bar [href='/']")
	tab.Until(mentionsDraft)
	tab.Click(".top-bar summary")
	tab.Follow(".top-bar [action='/signout'] button")
	tab.Until("!" + mentionsDraft)
	tab.Run(keepsOnlyTheOfflinePage)
	tab.Until("window.clean")
	tab.Leave("history.go(-2)")
	tab.Until(`!document.body.innerText.includes("A secret") && !document.body.dataset.member`)

	// The login runs out while its page is out of sight.
	const isGone = `location.pathname === "/" && !document.body?.innerText.includes("A secret")`
	tab.SignIn("amy")
	tab.Go("/me/drafts")
	tab.Shows(".card", "A secret")
	site.Clock.Advance(2 * 365 * 24 * time.Hour)
	tab.Leave(`document.dispatchEvent(new Event("visibilitychange"))`)
	tab.Until(isGone + " && !" + mentionsDraft)

	// Another member signs in beside it.
	tab.SignIn("amy")
	tab.Go("/me/drafts")
	site.Clock.Advance(2 * 365 * 24 * time.Hour)
	tab.NewTab().SignIn("bob")
	tab.Until(isGone + " && !" + mentionsDraft)
}
