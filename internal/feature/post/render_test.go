package post_test

import (
	"regexp"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/post"
	"plaza/internal/infra/picture/picturetest"
)

func viewerOf(c *apptest.Client) access.Viewer {
	return access.Viewer{ID: id.OrNone(c.ID), Role: access.Member}
}

var sourceLine = regexp.MustCompile(` data-line="[0-9]+"`)

func TestPostsCommentsAndPreviewsRenderAlike(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	site.Member("小林")
	site.Member("Zoë")

	for _, c := range []struct{ source, has, lacks string }{
		{"**注意：**请先登录", "<strong>注意：</strong>请先登录", "*"},
		{"见https://example.com/a。谢谢", `href="https://example.com/a"`, "谢谢</a>"},
		{"@小林，你好", `href="/u/%E5%B0%8F%E6%9E%97?id=`, "你好</a>"},
		{"@Zoë hi", `href="/u/Zo%C3%AB?id=`, "hi</a>"},
		{"@AMY hi", `href="/u/amy?id=`, "hi</a>"},
		{"@nobody hi", "@nobody hi", "<a"},
		{"`@amy`", "<code>@amy</code>", "<a"},
		{"| a |\n|---|\n| ~~b~~ |", "<del>b</del>", "|"},
		{"```go\nfunc f() {}\n```", `<span class="`, "```"},
		{"<script>alert(1)</script>", "&lt;script&gt;", "<script"},
		{"[x](javascript:alert(1))", "x", "href"},
		{"![x](https://example.com/x.png)", `href="https://example.com/x.png"`, "<img"},
	} {
		p := amy.Publish("Title", apptest.JSON{"body": c.source})
		apptest.Contains(t, p.HTML, c.has, true)
		apptest.Contains(t, p.HTML, c.lacks, false)
		apptest.Equal(t, "comment", amy.Comment(p, c.source).HTML, p.HTML)
		rendered, err := site.Posts.Preview(t.Context(), viewerOf(amy), post.Content{Body: c.source})
		if preview := sourceLine.ReplaceAllString(rendered.HTML, ""); preview != p.HTML || err != nil {
			t.Errorf("preview: %q, %v, want %q", preview, err, p.HTML)
		}
	}
}

func TestAPictureKeepsTheWidthThatItsAuthorGave(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	address := "/media/" + amy.Upload("image", picturetest.JPEG(t, 400, 300, 1)).ID
	body := `<img src="` + address + `" width="50"> ![](` + address + ")"
	html := amy.Publish("Title", apptest.JSON{"body": body}).HTML
	apptest.Are(t, "widths", regexp.MustCompile(`width="\d+"`).FindAllString(html, -1), `width="50"`, `width="400"`)
}

func TestAMentionBesideCJKTextNotifiesTheMemberWhoseNameStartsIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	author, amy, ming := site.Member("bob"), site.Member("amy"), site.Member("小明")
	for body, mentioned := range map[string]*apptest.Client{"@amyさん": amy, "@小明你好": ming, "＠amy": amy} {
		p := author.Publish("Title", apptest.JSON{"body": body})
		commented := author.Publish("Title")
		author.Comment(commented, body)
		site.Drain()
		for _, id := range []string{p.ID, commented.ID} {
			apptest.Contains(t, mentioned.Get("/notifications").Body, id, true)
		}
	}
}
