package post_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/infra/budget"
)

// linkBomb is a comment of the greatest length that uses one long address 2,100 times.
var linkBomb = "[a]: https://example.com/" + strings.Repeat("x", 880) + "\n\n" + strings.Repeat("[a] ", 2100)

func TestTextThatWouldExplodeIsRefused(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	p := amy.Publish("Title")
	for _, path := range []string{"/posts", p.Path() + "/comments"} {
		fields := apptest.JSON{"body": linkBomb}
		if path == "/posts" {
			fields["title"], fields["draft"] = "Title", true
		}
		apptest.Equal(t, "field", amy.Do("POST", path, fields).Problem(422, "markdown_output_too_large").Field, "body")
	}
}

func TestOversizedHTMLThatIsStoredIsShownAsItsSource(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Seller("amy")
	p, d := amy.Publish("Title"), amy.Sell(1)
	for range 20 {
		amy.Comment(p, "Hello")
	}
	source := linkBomb + "<script><!-- secret -->"
	huge := strings.Repeat(`<a href="https://example.com/`+strings.Repeat("x", 880)+`">a</a> `, 2100)
	site.Exec("UPDATE comments SET body = $1, html = $2", source, huge)
	site.Exec("UPDATE post_texts SET body = $1, html = $2", source, huge)
	site.Exec("UPDATE drop_texts SET description = $1, html = $2", source, huge)

	visitor := site.Visitor()
	for _, path := range []string{
		"/p/" + p.ID, d.Path(), "/api/v1" + p.Path(), "/api/v1" + p.Path() + "/comments?limit=100",
	} {
		body := visitor.At("GET", path, nil).Want(200).Body
		apptest.Equal(t, path+" is small", len(body) < 600<<10, true)
		apptest.Contains(t, body, "[a] [a] &lt;script&gt;", true)
		apptest.Contains(t, body, "secret", false)
	}
	apptest.Equal(t, "comments", len(visitor.Bodies(p.Path()+"/comments")), 20)
}

func TestPagesOfHeavyCommentsEndEarlyAndLeadOn(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Title")
	heavy := "[a]: https://example.com/" + strings.Repeat("x", 900) + "\n\n" + strings.Repeat("[a] ", 80) +
		strings.Repeat("字", 8500)
	for range 12 {
		c := amy.Comment(p, heavy)
		amy.Reply(c, heavy)
		amy.Reply(c, heavy)
	}
	apptest.Equal(t, "the page is under a megabyte",
		len(site.Visitor().At("GET", p.URL, nil).Want(200).Body) < 1<<20, true)
	first := apptest.Page[apptest.Comment](amy, p.Path()+"/comments?limit=100", nil)
	apptest.Equal(t, "the first page is short", len(first.Items) < 7, true)
	apptest.Are(t, "all comments", amy.Bodies(p.Path()+"/comments?limit=100"), slices.Repeat([]string{heavy}, 12)...)
}

func TestAFeedOfLongPostsListsAllAndCarriesAMegabyte(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	for i := range 20 {
		amy.Publish(strconv.Itoa(i), apptest.JSON{"body": strings.Repeat("x", 190_000)})
	}
	feed := site.Visitor().At("GET", "/feed.atom", nil).Want(200).Body
	apptest.Are(t, "entries, and those with their text",
		[]int{strings.Count(feed, "</entry>"), strings.Count(feed, "<content ")}, 20, 5)
	apptest.Equal(t, "about a megabyte", len(feed) < 1100<<10, true)
}

func TestLongTextsWaitForTheSharedBudgetAndShortOnesDoNot(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	release, err := site.Memory.Acquire(t.Context(), budget.Size)
	apptest.Equal(t, "taking the budget", err, nil)
	amy.Publish("Short")

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	long := strings.Repeat("[a](/b) ", 2000)
	_, err = site.Posts.Render(ended, long)
	apptest.Equal(t, "a long text while the budget is taken", errors.Is(err, context.Canceled), true)
	release()
	amy.Publish("Long", apptest.JSON{"body": long})
}
