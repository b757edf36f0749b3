package substack

import (
	"errors"
	"fmt"
	"html"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"plaza/internal/core/markdown"
	"plaza/internal/importer/exportdir/exporttest"
	"plaza/internal/importer/source"
)

const header = "post_id,post_date,is_published,email_sent_at,type,audience,title,subtitle,podcast_url\n"

func TestAnExportIsReadFromItsFolderOrItsTable(t *testing.T) {
	dir := exporttest.Folder(t, map[string]string{
		"posts.csv": header + "1.rain,2020-01-02T03:04:05.678Z,TRUE,,newsletter,everyone," +
			"\"Rain, again\",It&#x2019;s wet,\n" +
			"2.about,2020-01-02T03:04:05.678Z,true,,page,everyone,About,,\n3.x,,false,,newsletter,everyone,,,\n",
		"posts/1.rain.html": "<p>a</p>", "posts/9.lost.html": "", "posts/1.opens.csv": "post_id,timestamp\n",
		"email_list.amy.csv": "email\n",
	})
	for _, path := range []string{dir, filepath.Join(dir, "posts.csv")} {
		export := exporttest.Read(t, Open, path, source.Options{})
		p, page := export.Posts[0], export.Posts[1]
		got := fmt.Sprintln(p.Key, p.Slug, p.Title, p.Summary, p.Date.Day(), p.Addresses[0], p.Entry.File, p.Body,
			page.Page, page.Losses)
		if want := "1 rain Rain, again It’s wet 2 /p/rain posts/1.rain.html a " +
			"true [{3 its text, posts/2.about.html, is not in the export}]\n"; got != want {
			t.Errorf("got  %swant %s", got, want)
		}
		if want := []string{
			"posts.csv: it is an empty draft",
			"email_list.amy.csv: it is the list of subscribers; import it under Studio → Subscribers",
			"posts/9.lost.html: no row of posts.csv names it",
			"posts: its files of who got and opened each mail are not imported: 1",
		}; !slices.Equal(export.Others, want) {
			t.Errorf("got %q", export.Others)
		}
	}
}

func TestALinkFromTheAppIsThePublicationsOwn(t *testing.T) {
	p := exporttest.Read(t, Open, exporttest.Folder(t, map[string]string{
		"posts.csv": header + "1.a,,true,,newsletter,everyone,T,,\n",
		"posts/1.a.html": `<a href="https://open.substack.com/pub/amy/p/b">b</a> ` +
			`<a href="https://open.substack.com/pub/amy2/p/c">c</a>`,
	}), source.Options{OldURL: &url.URL{Scheme: "https", Host: "amy.substack.com"}}).Posts[0]
	if want := "[b](https://amy.substack.com/p/b) [c](https://open.substack.com/pub/amy2/p/c)"; p.Body != want {
		t.Errorf("got %q", p.Body)
	}
}

func TestNoPostIsMoreOpenThanItWas(t *testing.T) {
	for row, want := range map[string]string{ // its visibility, tiers, draft and teaser
		"true,,podcast,everyone":     "public [] false ",
		"true,,podcast,only_free":    "followers [] false ",
		"true,,podcast,only_paid":    "paid [] false free",
		",,podcast,only_paid":        "paid [] true free",
		"true,,podcast,founding":     "paid [Founding Member] false free",
		"true,,podcast,friends":      "private [] false free",
		"true,,adhoc_email,everyone": "private [] false free",
	} {
		p := exporttest.Read(t, Open, exporttest.Folder(t, map[string]string{
			"posts.csv":      header + "1.a,," + row + ",T,,https://a.example/secret.mp3\n",
			"posts/1.a.html": `<p>free</p><div class="paywall-jump"></div><p>secret</p>`,
		}), source.Options{}).Posts[0]
		got := fmt.Sprint(p.Visibility, " ", p.Tiers, " ", p.Draft, " ", markdown.Teaser(p.Body))
		if got != want || !strings.Contains(p.Body, "[secret.mp3]") {
			t.Errorf("%s gives %q with %q", row, got, p.Body)
		}
	}
}

func TestSubstacksMarkupBecomesMarkdown(t *testing.T) {
	const resized = "https://substackcdn.com/image/fetch/w_424,f_auto/https%3A%2F%2Fs3.example%2Fa.png"
	drawn := func(class, settings string) string {
		return `<div class="` + class + `" data-attrs="` + html.EscapeString(settings) + `"></div>`
	}
	for _, c := range [][3]string{ // the HTML, its Markdown, and a part of its only loss
		{`<figure><a class="image-link" href="` + resized + `"><div><picture><img src="` + resized + `"></picture>` +
			`<svg></svg></div></a><figcaption>Lake</figcaption></figure>`, `![](https://s3.example/a.png "Lake")`},
		{`<p>a<a class="footnote-anchor" id="footnote-anchor-1" href="#footnote-1">1</a></p><div class="footnote">` +
			`<a id="footnote-1" href="#footnote-anchor-1" class="footnote-number">1</a><div><p>b</p></div></div>`,
			"a[^1]\n\n[^1]: b"},
		{drawn("latex-rendered", `{"persistentExpression":"a_1"}`), "$$\na_1\n$$"},
		{drawn("youtube-wrap", `{"videoId":"a1"}`), "https://www.youtube.com/watch?v=a1"},
		{drawn("twitter-embed", `{"url":"https://x.example/1","name":"Amy","full_text":"Hi @bob"}`),
			"> [Amy](https://x.example/1)\n>\n> Hi \\@bob"},
		{drawn("image-gallery-embed", `{"gallery":{"images":[{"src":"a.png"}],"caption":"C"}}`), "![](a.png)\n\nC"},
		{`<p>By <span class="mention-wrap" data-attrs='{"name":"Amy"}'></span>.</p>`, "By Amy."},
		{`<p class="button-wrapper" data-attrs='{"url":"/shop"}'><a href="/shop">Shop</a></p>`, "[Shop](/shop)"},
		{`<p class="button-wrapper"><a href="%%checkout_url%%">Subscribe</a></p>`, "", "a button"},
		{drawn("poll-embed", `{"id":1}`), "", "a poll"},
		{drawn("hologram", `{"id":1}`), "", "hologram"},
		{drawn("digest-post-embed", `{"cut`), "", "digest-post-embed"},
	} {
		text, err := convert(source.Original{Text: c[0]}, "", "public")
		if lost := fmt.Sprint(text.Losses); err != nil || text.Body != c[1] || !strings.Contains(lost, c[2]) ||
			len(text.Losses) != min(len(c[2]), 1) {
			t.Errorf("%s\n got %q, losing %s, %v\nwant %q, losing %q", c[0], text.Body, lost, err, c[1], c[2])
		}
	}
}

func TestACutTableIsRefusedAndAnotherLeftAlone(t *testing.T) {
	for file, want := range map[string]string{
		header + "1.a,,true,,newsletter,every":        "line 2: the file is cut off",
		header + "1.a,,true,,newsletter,everyone,\"A": "2: ",
		"post_id,title\n1,a\n":                        "",
	} {
		_, err := Open(t.Context(), exporttest.Folder(t, map[string]string{"posts.csv": file}), source.Options{})
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, source.ErrOtherFormat) != (want == "") {
			t.Errorf("%s gives %v, want %s", file, err, want)
		}
	}
}
