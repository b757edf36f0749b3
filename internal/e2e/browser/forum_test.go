//go:build e2e

package browser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
	"plaza/internal/infra/picture/picturetest"
)

func TestBrowserAsksAnswersAndAcceptsOnAPhone(t *testing.T) {
	site := apptest.Start(t)
	site.Member("amy")
	member := site.Member("bob")
	amy, bob := browser.Open(t, site), browser.Open(t, site)
	for name, tab := range map[string]*browser.Tab{"amy": amy, "bob": bob} {
		tab.Resize(390, 844)
		tab.SignIn(name)
		tab.Go("/sections/tech")
	}

	amy.Follow(`.forum-start a[href*="question"]`)
	amy.Type("#title", "Which lens for birds?")
	amy.Follow(`button[value="publish"]`)
	amy.Shows(".post-byline", "Question")

	bob.Go("/sections/tech?show=unanswered")
	bob.Shows(".topic-mark", "New")
	bob.Follow(".topic h2 a")
	picture := filepath.Join(t.TempDir(), "bird.jpg")
	if err := os.WriteFile(picture, picturetest.JPEG(t, 400, 300, 1), 0o600); err != nil {
		t.Fatal(err)
	}
	bob.Choose(".comment-form input[type=file]", picture)
	bob.Until(`document.querySelector(".attached-picker").dataset.state === "ready"`)
	bob.Type(".comment-form textarea", "A 400 mm")
	bob.Click(".comment-form .primary")
	bob.Counts(".comment-picture", 1)
	bob.Click("[data-edit-comment]")
	bob.Type(".comment > .comment-form textarea", " prime")
	bob.Reload()
	bob.Until(`document.querySelector(".comment > .comment-form textarea")?.value === "A 400 mm prime"`)
	question := apptest.All[apptest.Post](member, "/posts")[0]
	answer := apptest.All[apptest.Comment](member, question.Path()+"/comments")
	member.Do("PATCH", answer[0].Path(), apptest.JSON{"body": "From elsewhere"}).Want(200)
	bob.Expect("409")
	bob.Click(".comment > .comment-form .primary")
	bob.Shows(".comment > .comment-form [data-error]", "From elsewhere")
	bob.Screenshot("editing an answer")
	bob.Click(".comment > .comment-form .primary")
	bob.Shows(".comment-body", "A 400 mm prime")
	bob.Shows(".comment-body .byline", "Edited")
	bob.Counts(".comment-picture", 1)
	bob.Until(`!Object.keys(localStorage).some((key) => key.startsWith("plaza:settings"))`)

	amy.Go("/sections/tech")
	amy.Shows(".topic-mark", "1 new reply")
	amy.Screenshot("a section with an unread reply")
	amy.Follow(".topic h2 a")
	amy.Follow(`form[action$="/accept"] button`)
	amy.Shows(".comment.accepted", "Accepted answer")
	amy.Screenshot("an accepted answer")
	amy.Go("/sections/tech")
	amy.Shows(".topic", "Solved")
	amy.Go("/sections/tech?show=unanswered")
	amy.Counts(".topic", 0)
}

func TestBrowserJumpsToTheFirstUnreadCommentAndBackClearsTheMark(t *testing.T) {
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	p := bob.Publish("Long", apptest.JSON{"section": "tech"})
	var last apptest.Comment
	for i := range 15 {
		last = bob.Comment(p, fmt.Sprint("Read ", i))
	}
	amy.Do("POST", p.Path()+"/read", nil).Want(204)
	tab := browser.Open(t, site)
	tab.Resize(390, 844)
	tab.SignIn("amy")
	jump := func(want string, shown int) {
		tab.Go("/sections/tech")
		tab.Shows(".topic-mark", "1 new reply")
		tab.Follow(".topic h2 a")
		tab.Until(fmt.Sprintf(`(() => {
			const mark = document.querySelector("#unread"), { top, bottom } = mark.getBoundingClientRect();
			return top > 0 && bottom < innerHeight && mark.closest(".comment-body").textContent.includes(%q);
		})()`, want))
		tab.Counts(".comment", shown)
		tab.Screenshot("unread " + want)
		tab.Back()
		tab.Counts(".topic", 1)
		tab.Counts(".topic-mark", 0)
	}
	last = bob.Reply(last, "In the tree")
	jump("In the tree", 16)

	for range 4 {
		last = amy.Reply(last, "Deeper")
	}
	bob.Reply(last, "Beyond the tree")
	jump("Beyond the tree", 5)
}
