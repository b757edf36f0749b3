package importer_test

import (
	"net/url"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/importer"
	"plaza/internal/importer/source"
)

func at(addresses ...string) func(*source.Post) {
	return func(p *source.Post) { p.Addresses = addresses }
}

func oldBlog(entries ...source.Entry) *source.Source {
	from := apptest.SourceOf(entries...)
	from.URL = &url.URL{Scheme: "https", Host: "blog.example", Path: "/log/"}
	return from
}

func TestOldAddressesLeadToTheirPostsAndShadowNothing(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor()
	own := amy.Publish("Written here")
	tagged := func(p *source.Post) { p.Tags, p.TagPages = []string{"Go"}, map[string]string{"/category/go/": "Go"} }
	from := oldBlog(
		file("a", "", tagged, at("/log/2020/%E9%9C%B2%E8%90%A5.html", "/?p=12", "/p/on-substack",
			"/about/", "/write/", "/tags/")),
		file("b", "", at("/b/", "//greek/b/",
			"/signin", "/admin/", "/u/bob", "/api/v1/posts", "/", "/p/"+own.ID, "/log/2020/露营/")))
	from.Redirects = []source.Redirect{
		{From: "/older", To: "/old"}, {From: "/old", To: "/b/"}, {From: "/shop", To: "https://shop.example/"},
		{From: "/lost", To: "/nowhere"},
	}
	got := run(t, site.App, from, importer.Request{})
	for _, part := range []string{"/signin is one of this site's own", "/log/2020/露营 is another post's", "from /lost"} {
		apptest.Contains(t, got.said(), part, true)
	}

	posts, feed := postsOf(amy), "/u/amy/feed.atom"
	a, b := pathOf(posts["a"]), pathOf(posts["b"])
	for old, want := range map[string]string{
		"/log/2020/%E9%9C%B2%E8%90%A5.html": a, "/LOG/2020/%e9%9c%b2%e8%90%a5/index.html?utm_source=x": a,
		"/?p=12": a, "/index.php?p=12": a, "/p/on-substack": a, "/p/on-substack/": a,
		"/about/": a, "/b": b, "/older": b,
		"/index.xml": feed, "/atom.xml": feed, "/feed": feed, "/rss/": feed, "/log/feed.xml": feed, "/?feed=rss2": feed,
		"/log/": "/u/amy", "/category/go/": "/tags/go", "/shop": "https://shop.example/",
		"/greek/b/": b, "/b/amp/": b, "/b/comment-page-2/": b,
		"/write/": a, "/tags/": a, "/write": "303", "/latest/": "/latest",
		"/about": "200", "/signin": "200", "/admin/": "/admin", "/u/bob": "404", "/api/v1/posts": "200", "/": "200",
		"/?p=13": "200", "/p/" + own.ID: "200", "/lost": "404", "/%00": "404", "/%ff": "404",
	} {
		apptest.Equal(t, old, leadsTo(visitor, old), want)
	}

	bob := site.Member("bob")
	amy.Block(bob)
	apptest.Are(t, "across a block", []string{leadsTo(bob, "/b/"), leadsTo(bob, "/log/")}, "404", "404")
	amy.Edit(posts["b"], apptest.JSON{"visibility": "unlisted"})
	apptest.Equal(t, "unlisted", leadsTo(visitor, "/b/"), "404")
	amy.Delete(posts["a"].Path())
	apptest.Equal(t, "deleted", leadsTo(amy, "/p/on-substack"), "404")
	bob.Import(file("his", "", at("/p/on-substack")))
	apptest.Equal(t, "taken from a deleted post", leadsTo(visitor, "/p/on-substack"), pathOf(postsOf(bob)["his"]))
}

func TestLinksBetweenPostsAreRewritten(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	run(t, site.App, oldBlog(file("earlier", "", at("/log/earlier/"))), importer.Request{})
	cases := [][2]string{
		{"[x](" + source.LinkTo("next.md") + "#part)", "[x](NEXT#part)"},
		{"[x](" + source.LinkTo("earlier.md") + ")", "[x](EARLIER)"},
		{"[x](http://www.blog.example/log/next/?ref=a \"Title\")", "[x](NEXT \"Title\")"},
		{"[x](../next/) [y](/next) [z](/log/earlier/)", "[x](NEXT) [y](NEXT) [z](EARLIER)"},
		{"<a href='/?p=2'>x</a>", `<a href="NEXT">x</a>`},
		{"See https://blog.example/log/next/.", "See [https://blog.example/log/next/](NEXT)."},
		{"[x][n]\n\n[n]: /log/next/", "[x][n]\n\n[n]: NEXT"},
		{"`[x](/log/next/)` [x](https://other.example/log/next/) [x](#top) [x](mailto:a@b.example)", ""},
		{"[x](/log/lost/)", "[x](https://blog.example/log/lost/)"},
		{"[**x**](" + source.LinkTo("gone.md") + ")", "**x**"},
		{"[x](/log/secret/)", "[x](SECRET)"},
		{"[x](/log/2019/next.html) [x](/archives/)", "[x](NEXT) [x](/u/amy)"},
		{"[x](/log/tags/deep-sea/) [x](/series/the-walk/)", "[x](/tags/deep%20sea) [x](SERIES)"},
		{"[x]((https://a.example/b)) [x](git@a.example:b.git)", "[x](https://a.example/b) [x](git@a.example:b.git)"},
		{"[x](https://blog.example/tool/docs/next/)", ""},
	}
	listed := func(p *source.Post) { p.Tags, p.Series = []string{"Deep sea"}, []source.Series{{Title: "The Walk"}} }
	var body, want []string
	for _, c := range cases {
		if c[1] == "" {
			c[1] = c[0]
		}
		body, want = append(body, c[0]), append(want, c[1])
	}
	got := run(t, site.App, oldBlog(file("first", strings.Join(body, "\n\n"), at("/log/first/")),
		file("next", "", at("/log/next/", "/?p=2"), listed), file("secret", "", at("/log/secret/"), asDraft)),
		importer.Request{})

	posts := postsOf(amy)
	ids := strings.NewReplacer("SERIES", "/series/"+posts["next"].SeriesID,
		"NEXT", "/p/"+posts["next"].ID, "EARLIER", "/p/"+posts["earlier"].ID, "SECRET", "/p/"+posts["secret"].ID)
	apptest.Equal(t, "body", posts["first"].Body, ids.Replace(strings.Join(want, "\n\n")))
	apptest.Are(t, "report", got.lines,
		"first.md:19 lost the link to /log/lost/ still leads to the old site: no imported post has that address",
		"first.md:21 lost the link to gone.md keeps only its text: that post is not imported",
		"first.md:23 lost the link to /log/secret/ leads to a post that not everyone can open",
		"first.md:31 lost the link to https://blog.example/tool/docs/next/ still leads to the old site: "+
			"no imported post has that address",
		"secret.md draft draft is true")
}
