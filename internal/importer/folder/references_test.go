package folder

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"plaza/internal/importer/source"
)

func TestReferencesLeadToPostsOfTheWholeSite(t *testing.T) {
	for _, c := range []struct {
		files  map[string]string
		from   string
		target string
		links  map[string]string // @ stands for the target
	}{
		{
			map[string]string{
				"hugo.toml": "[languages.en]\n[languages.fr]", "content/posts/z/index.fr.md": "a",
				"content/docs/twin.md": "a", "content/notes/twin.md": "a",
			},
			"content/posts/a.md", "content/posts/z/index.md",
			map[string]string{
				`[a]({{< ref "z" >}})`: "[a](@)", `[a]({{< relref "/posts/z/index.md#b" >}})`: "[a](@#b)",
				`[a]({{% ref path="posts/Z.md" %}})`: "[a](@)", `[a]({{< relref "#b" >}})`: "[a](#b)",
				"[a](@/posts/z/index.md)":         "[a](@)",
				`<a href="{{< ref "z" >}}">a</a>`: `<a href="@">a</a>`, `[a]({{< ref "twin" >}})`: "a",
				`[a]({{< ref path="z" lang="fr" >}})`: "[a](" + source.LinkTo("content/posts/z/index.fr.md") + ")",
			},
		},
		{
			map[string]string{"_config.yml": "url: https://a.test\nbaseurl: /blog"},
			"_posts/2020-01-01-a.md", "_posts/2020-01-02-b.md",
			map[string]string{
				"[a]({{ site.url }}{{ site.baseurl }}{% post_url 2020-01-02-b %}#c)": "[a](@#c)",
				"[a][]\n\n[a]: {% link _posts/2020-01-02-b.md %}":                    "[a][]\n\n[a]: @",
				"[a]({% link files/b.pdf %})":                                        "[a](/files/b.pdf)",
			},
		},
		{
			map[string]string{"_config.yml": "", "source/_posts/secret.md": "title: Plans\npublished: false\n---\na"},
			"source/_posts/a.md", "source/_posts/trips/b.md",
			map[string]string{
				"{% post_link trips/b %}": "[The title](@)", "{% post_link 'The title' 'A b' false %}": "[A b](@)",
				"[a]({% post_path b %})": "[a](@)",
				"{% post_link secret %}": "[secret](" + source.LinkTo("source/_posts/secret.md") + ")",
			},
		},
		{
			map[string]string{}, "a.md", "b c.md",
			map[string]string{
				"[next](./b%20c.md#d)": "[next](@#d)", "[a](b c.md)": "[a](@)",
				"<a href='b c.md'>a</a>": "<a href='@'>a</a>",
				"[a]: <b c.md>":          "[a]: @", "`[a](b c.md)` [a](d.md)": "`[a](b c.md)` [a](d.md)",
				"[a](https://a.test/b%20c.md)": "[a](https://a.test/b%20c.md)",
			},
		},
	} {
		for typed, want := range c.links {
			c.files[c.from], c.files[c.target] = typed, "---\ntitle: The title\n---\nText"
			got := textOf(t, readAll(t, filepath.Join(write(t, c.files), c.from))[0]).Body
			if got != strings.ReplaceAll(want, "@", source.LinkTo(c.target)) {
				t.Errorf("%s became %s", typed, got)
			}
		}
	}
}

func TestALossHasItsLineInTheFile(t *testing.T) {
	const page = "---\ntitle: T\n---\n\n`{{< odd >}}`\n\n{{< odd >}}\n{{< note >}}\n" +
		"[a]({{< ref b >}})\n{{< /note >}}\n<script>\n</script>\n{{< odd >}}"
	var lines []int
	for _, loss := range textOf(t, readFile(t, "a.md", page)[0]).Losses {
		lines = append(lines, loss.Line)
	}
	if !slices.Equal(lines, []int{7, 9, 11, 13}) {
		t.Errorf("got %v", lines)
	}
}

func TestAPostInHTMLIsConverted(t *testing.T) {
	entries := byFile(t, write(t, map[string]string{
		"_posts/2020-01-01-a.html": "---\ntitle: A\n---\n<p>An <em>old</em> " +
			"<a href=\"{% post_url 2020-01-02-b %}\">link</a></p>\n\n    {% comment %}secret{% endcomment %}\n" +
			"{% highlight go %}\nif a < b_c {\n{% endhighlight %}",
		"_posts/2020-01-02-b.html": "<p>Text",
	}))
	want := "An *old* [link](" + source.LinkTo("_posts/2020-01-02-b.html") + ")\n\n```go\nif a < b_c {\n```"
	if got := textOf(t, entries["_posts/2020-01-01-a.html"]).Body; got != want {
		t.Errorf("got %q", got)
	}
}

func TestASitesOwnIncludesAreWorkedOut(t *testing.T) {
	outside := write(t, map[string]string{"secret.html": "secret"})
	root := write(t, map[string]string{
		"_config.yml": "", "_includes/loop.html": "{% include loop.html %}",
		"_includes/shot.html": "<img\n    src=\"/shots/{{ include.file }}\"{% if include.alt %} alt=b{% endif %}>",
		"_posts/2020-01-02-a.md": "---\npicture: a.png\n---\n{% include shot.html file=page.picture %}\n\n" +
			"{% include loop.html %}{% include secret.html %}{% include_relative ../../" + filepath.Base(outside) +
			"/secret.html %}",
	})
	err := os.Symlink(filepath.Join(outside, "secret.html"), filepath.Join(root, "_includes/secret.html"))
	if err != nil {
		t.Skip("cannot make links here:", err)
	}
	text := textOf(t, readAll(t, root)[0])
	if text.Body != `<img src="/shots/a.png">` || len(text.Losses) != 3 {
		t.Errorf("got %q, %v", text.Body, text.Losses)
	}
}

func contentAt(t *testing.T, entry source.Entry, address string) string {
	t.Helper()
	opened, err := entry.Open(address)
	if err != nil {
		return ""
	}
	defer opened.Close()
	content, err := io.ReadAll(opened)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestAPictureIsFoundWhereTheOldSiteServedIt(t *testing.T) {
	around := write(t, map[string]string{
		"outside.png":    "outside",
		"site/hugo.toml": "baseURL = 'https://a.test/blog'\npermalinks.posts = '/posts/:slug/'",

		"site/content/posts/2020/a/index.md":     "---\nslug: trip\n---\nText",
		"site/content/posts/2020/a/images/1.jpg": "own", "site/content/posts/2020/a/a b.svg": "drawing",
		"site/content/posts/2020/a/featured.png": "cover",
		"site/content/posts/b/index.md": "---\nslug: other\n" +
			"resources: [{name: featured-image, src: 2.jpg}]\n---\nText",
		"site/content/posts/b/2.jpg": "other", "site/static/img/3.png": "static",
	})
	entries := readAll(t, filepath.Join(around, "site/content/posts"))
	for address, want := range map[string]string{
		"images/1.jpg": "own", "/blog/posts/trip/images/1.jpg": "own", "/posts/trip/images/1.jpg?v=2": "own",
		"a%20b.svg": "drawing", "../other/2.jpg": "other", "/blog/img/3.png": "static", "../../img/3.png": "static",
		`C:\Users\amy\1.jpg`: "own", textOf(t, entries[0]).Cover: "cover",
		"../../../../../outside.png": "", filepath.Join(around, "outside.png"): "",
	} {
		if got := contentAt(t, entries[0], address); got != want {
			t.Errorf("%s is %q, want %q", address, got, want)
		}
	}
	if got := contentAt(t, entries[1], textOf(t, entries[1]).Cover); got != "other" {
		t.Errorf("the named cover is %q", got)
	}
}
