package search_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/feature/search"
)

type highlight struct{ Title, Snippet string }

type hit struct {
	ID, Title string
	Highlight highlight
}

func posts(text string) string  { return "/search?q=" + url.QueryEscape(text) }
func people(text string) string { return posts(text) + "&type=users" }

func body(text string) apptest.JSON { return apptest.JSON{"body": text} }

func suggested(c *apptest.Client, prefix string) []string {
	type suggestion struct{ Text string }
	return apptest.Pluck(apptest.All[suggestion](c, "/search/suggest?q="+url.QueryEscape(prefix)),
		func(s suggestion) string { return s.Text })
}

func highlights(c *apptest.Client, text string) []highlight {
	return apptest.Pluck(apptest.All[hit](c, posts(text)), func(h hit) highlight { return h.Highlight })
}

func editProfile(c *apptest.Client, fields apptest.JSON) { c.Do("PATCH", "/me", fields).Want(200) }

func TestChineseIsFoundByAnyPartInEitherScript(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	amy.Publish("周末露营装备清单", body("帐篷"))
	amy.Publish("请求", body("请把我加入黑名单吧"))
	amy.Publish("笔记", body("分散式系統設計"))
	site.Drain()
	for text, want := range map[string]highlight{
		"露营":  {"周末<mark>露营</mark>装备清单", "帐篷"},
		"清单":  {"周末露营装备<mark>清单</mark>", "帐篷"},
		"营":   {"周末露<mark>营</mark>装备清单", "帐篷"},
		"露營":  {"周末<mark>露营</mark>装备清单", "帐篷"},
		"黑名单": {"请求", "请把我加入<mark>黑名单</mark>吧"},
		"系统":  {"笔记", "分散式<mark>系統</mark>設計"},
	} {
		apptest.Are(t, text, highlights(site.Visitor(), text), want)
	}
}

func TestAnyTextIsAQuery(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	for _, title := range []string{
		"C++ templates", "C# records", "Plain C", "Go", "100% wool", "An unclosed door", "This or that", "Café",
	} {
		amy.Publish(title, body("text"))
	}
	site.Drain()
	for text, want := range map[string][]string{
		"C++": {"C++ templates"}, "c#": {"C# records"}, `"unclosed`: {"An unclosed door"}, "a OR": {"This or that"},
		"100%": {"100% wool"}, "ＧＯ": {"Go"}, "cafes": {"Café"}, "title:go* -(x) NEAR ^'\\": {"Go"}, "": nil, "  ": nil,
		`"*%_\'&|!:()`: nil, "🙂": nil, "go" + strings.Repeat(" 字", 3000): {"Go"},
		strings.Repeat(" ", search.MaxText) + "go wool": nil,
	} {
		apptest.Are(t, text, amy.Titles(posts(text)), want...)
		amy.Get(people(text)).Want(200)
		amy.Get("/search/suggest?q=" + url.QueryEscape(text)).Want(200)
	}
	for _, path := range []string{"/search?q=", "/search?type=users&q=", "/search/suggest?q=", "/search?q=go&tag="} {
		for _, text := range []string{"a%00", "a%FF"} {
			apptest.Equal(t, path+text+" is refused", amy.Get(path+text).Status/100, 4)
		}
	}
	amy.Get("/search?q=go&type=tags").Want(422)
}

func TestTitleOutranksTagsSummaryAndBody(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	filler := strings.Repeat("and so on ", 30)
	amy.Publish("A tent", body(filler))
	amy.Publish("B tags", apptest.JSON{"body": filler, "tags": []string{"tents"}})
	amy.Publish("C summ", apptest.JSON{"body": filler, "summary": "Tent"})
	amy.Publish("D body", body(filler+"tent"))
	amy.Publish("E none", body(filler))
	site.Drain()
	apptest.Are(t, "order", amy.Titles(posts("tent")), "A tent", "B tags", "C summ", "D body")
	apptest.Equal(t, "a match in the summary", highlights(amy, "tent")[2].Snippet, "<mark>Tent</mark>")
}

func TestSomeTermsDoOnlyWhenNoVisiblePostHasAll(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Publish("red tent")
	bob.Publish("red stove")
	bob.Publish("red lamp")
	site.Drain()
	apptest.Are(t, "all terms", bob.Titles(posts("tent red")), "red tent")
	apptest.Are(t, "a question", bob.Titles(posts("which stove is red?") + "&limit=1")[:1], "red stove")
	amy.Block(bob)
	apptest.Equal(t, "across a block", len(bob.Titles(posts("tent red")+"&limit=1")), 2)
}

func TestHighlightsAreEscapedPlainText(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	amy.Publish(`<img src=x> tent & "co"`, body("# A **tent**\n\n[link](https://example.com/hidden) `<script>`"))
	site.Drain()
	apptest.Are(t, "highlights", highlights(amy, "tent"),
		highlight{"&lt;img src=x&gt; <mark>tent</mark> &amp; &#34;co&#34;", "A <mark>tent</mark> link &lt;script&gt;"})
	apptest.Are(t, "an address", amy.Titles(posts("hidden")))
}

func TestTagFilterMatchesWholeTags(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	for _, tag := range []string{"算法", "算法总结", "CI/CD"} {
		amy.Publish("notes "+tag, apptest.JSON{"tags": []string{tag}})
	}
	site.Drain()
	for tag, want := range map[string][]string{"算法": {"notes 算法"}, "ci/cd": {"notes CI/CD"}, "ci": nil, "#": nil} {
		for _, text := range []string{"notes", "whose notes"} {
			apptest.Are(t, text+" in "+tag, amy.Titles(posts(text)+"&tag="+url.QueryEscape(tag)), want...)
		}
	}
}

func TestPeopleAreFoundByNamePrefixOrBio(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	moon, fox, lin, bob := site.Member("moon"), site.Member("moonfox_the_second"), site.Member(
		"lin"), site.Member("bob")
	editProfile(fox, apptest.JSON{"display_name": "Zoë Chen"})
	editProfile(lin, apptest.JSON{"display_name": "山里的小林", "bio": "I photograph the moon"})
	site.Drain()
	for text, want := range map[string][]string{
		"moon": {moon.Name, fox.Name, lin.Name}, "@MOO": {fox.Name, moon.Name}, "moonfox_the_s": {fox.Name},
		"moonfox_the_x": nil,
		"zoe ch":        {fox.Name}, "che": {fox.Name}, "小林": {lin.Name}, "photographs": {lin.Name}, "example.com": nil,
	} {
		apptest.Are(t, text, bob.Usernames(people(text)+"&limit=1"), want...)
	}
	fox.Block(bob)
	apptest.Are(t, "across a block", bob.Usernames(people("moo")), moon.Name)
}

func TestSuggestionsAreDistinctTitlesByPrefix(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	for i := range 10 {
		amy.Publish(fmt.Sprint("Diary ", i))
	}
	for _, title := range []string{"Running shoes", "Running shoes", "Running slowly", "On running", "周末露營"} {
		amy.Publish(title)
	}
	site.Drain()
	for prefix, want := range map[string][]string{
		"runni": {"Running slowly", "Running shoes"}, "ＲＵＮＮＩＮＧ  sh": {"Running shoes"}, "running x": nil,
		"周末露营": {"周末露營"}, "": nil,
	} {
		apptest.Are(t, prefix, suggested(amy, prefix), want...)
	}
	apptest.Equal(t, "most", len(suggested(amy, "d")), search.MaxSuggestions)
}

func TestAStaleIndexLeaksNothing(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t), apptest.WithoutWorkers)
	amy, visitor := site.Member("amy"), site.Visitor()
	editProfile(amy, apptest.JSON{"display_name": "Secret Agent", "bio": "secret"})
	hidden, deleted := amy.Publish("secret one"), amy.Publish("secret two")
	retitled, rewritten := amy.Publish("secret three", body("plans")), amy.Publish("four", body("secret plans"))
	site.Drain()
	apptest.Equal(t, "posts before", len(visitor.Titles(posts("secret"))), 4)
	apptest.Equal(t, "suggestions before", len(suggested(visitor, "sec")), 3)
	apptest.Are(t, "people before", visitor.Usernames(people("secret")), "amy")

	amy.Edit(hidden, apptest.JSON{"visibility": "private"})
	amy.Delete(deleted.Path())
	amy.Edit(retitled, apptest.JSON{"title": "three"})
	amy.Edit(rewritten, body("open plans"))
	editProfile(amy, apptest.JSON{"display_name": "Amy", "bio": ""})
	for _, index := range []string{"stale", "current"} {
		for _, c := range []*apptest.Client{visitor, amy} {
			apptest.Are(t, index+" posts", c.Titles(posts("secret")))
			apptest.Are(t, index+" question", c.Titles(posts("whose secret")))
			apptest.Are(t, index+" suggestions", suggested(c, "sec"))
			apptest.Are(t, index+" people", c.Usernames(people("secret")))
			apptest.Are(t, index+" people by prefix", c.Usernames(people("age")))
			apptest.Contains(t, c.Get(posts("plans")).Body, "secret", false)
			apptest.Equal(t, index+" posts that still match", len(c.Titles(posts("plans"))), 2)
		}
		site.Drain()
	}
	apptest.Are(t, "the new text", visitor.Titles(posts("open")), "four")
}

func TestPagingNeitherRepeatsNorSkipsWhileTheIndexChanges(t *testing.T) {
	t.Parallel()
	for _, rankings := range []string{"kept", "evicted"} {
		t.Run(rankings, func(t *testing.T) {
			t.Parallel()
			site := apptest.Start(t, apptest.Searching(t))
			amy := site.Member("amy")
			for i := range 22 {
				amy.Publish(fmt.Sprint("Post ", i), body("tent"+strings.Repeat(" more", i/3)))
			}
			site.Drain()
			want := amy.Titles(posts("tent") + "&limit=100")
			apptest.Equal(t, "matches", len(want), 22)

			var got []string
			var cursor *string
			for n := 0; n == 0 || cursor != nil; n++ {
				page := apptest.Page[apptest.Post](amy, posts("tent")+"&limit=5", cursor)
				got, cursor = slices.Concat(got,
					apptest.Pluck(page.Items, func(p apptest.Post) string { return p.Title })), page.Next
				amy.Publish("tent", body("tent tent")) // ranks first, and moves every score
				amy.Delete(page.Items[n%2*(len(page.Items)-1)].Path())
				if site.Drain(); rankings == "evicted" {
					site.Caches.Flush()
				}
			}
			apptest.Are(t, "pages", got, want...)
		})
	}
}

func TestACursorBelongsToItsQuery(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	amy.Publish("red tent")
	amy.Publish("red tent")
	site.Drain()
	cursor := apptest.Page[hit](amy, posts("tent")+"&limit=1", nil).Next
	for _, other := range []string{posts("red"), posts("red tent"), posts("tent") + "&tag=go", people("tent")} {
		amy.Get(other+"&cursor="+*cursor).Problem(422, "invalid_cursor")
	}
}

func TestEachViewerHasARateOfTheirOwn(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t), apptest.RateLimits)
	amy, visitor := site.Member("amy"), site.Visitor()
	answers := apptest.Race(200, func(int) *apptest.Response { return visitor.Get(posts("")) })
	if answers[200] < 120 || answers[429] == 0 {
		t.Errorf("answers by status: %v", answers)
	}
	amy.Get(posts("tent")).Want(200)
	visitor.Get("/search/suggest?q=t").Want(200)
}

func TestAChancePairDoesNotHideThePostsThatHaveBothWords(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	amy.Publish("周末露营装备清单")
	amy.Publish("公司运营清理", body("露营的清单"))
	amy.Publish("只有露营")
	site.Drain()
	apptest.Are(t, "found", slices.Sorted(slices.Values(amy.Titles(posts("露营清单")))), "公司运营清理", "周末露营装备清单")
}
