package folder

import (
	"fmt"
	"strings"
	"testing"
)

func TestPlainMarksOfPrivacyMakeADraft(t *testing.T) {
	files := map[string]string{"drafts/a.md": "hidden", "b/Private/a.md": "hidden", "drafting/a.md": "shown"}
	for matter, body := range map[string]string{
		"is_private: true": "hidden", "isDraft: 1": "hidden", "isPublic: false": "hidden", "trashed: yes": "hidden",
		"is_published: false": "hidden", "deleted: 2020-01-01": "hidden", "is_deleted: 0": "shown",
		"deleted_at: null": "shown", "is_public: true": "shown",
	} {
		files[strings.ReplaceAll(matter, ":", "")+".md"] = "---\n" + matter + "\n---\n" + body
	}
	wantDrafts(t, write(t, files), len(files))
}

func TestAFileThatJekyllMayNotHaveBuiltIsADraft(t *testing.T) {
	wantDrafts(t, write(t, map[string]string{
		"_config.yml": "title: A", "TODO.md": "hidden", "notes/a.md": "hidden", "assets/a.md": "---\n---\nhidden",
		"about.md": "---\n---\nshown", "_posts/2020-01-01-a.md": "shown",
	}), 5)
}

func TestAPostWhoseHiddenTextWouldShowIsADraft(t *testing.T) {
	for _, body := range []string{"<div hidden>a", "a %%b", "# A %%b%%\n\nc"} {
		if post := readFile(t, "a.md", body)[0].Post; !post.Draft {
			t.Errorf("%q is published", body)
		}
	}
}

// wantText checks a post's text, and the start of each loss after its line.
func wantText(t *testing.T, files map[string]string, name, body string, losses ...string) {
	t.Helper()
	entry := byFile(t, write(t, files))[name]
	text := textOf(t, entry)
	if text.Body != body || entry.Post.Draft || len(text.Losses) != len(losses) {
		t.Fatalf("%s is %q with %v, %+v", name, text.Body, text.Losses, entry.Post.Audience)
	}
	for i, loss := range text.Losses {
		if !strings.HasPrefix(fmt.Sprint(loss.Line, " ", loss.What), losses[i]) {
			t.Errorf("%s lost %v, want %q", name, loss, losses[i])
		}
	}
}

func TestObsidiansMarkupIsConverted(t *testing.T) {
	wantText(t, map[string]string{
		"a.md":   "![[p.png|300]] [[b]] [[b#C d|e]] [[none]] `[[b]]` 5%% %%note%%",
		"x/b.md": "b", "files/p.png": "p",
	}, "a.md", "![](/files/p.png) [b](post:x%2Fb.md) [e](post:x%2Fb.md#c-d) [[none]] `[[b]]` 5%% <!-- note -->")
}

func TestZolasCommentsAndShortcodesAreConverted(t *testing.T) {
	wantText(t, map[string]string{
		"config.toml": `base_url = "https://a.test"`,
		"content/blog/2020-01-01-a.md": "+++\ntitle = 'A'\n+++\n## A {#b}\n\nc {# d #} {{ youtube(id=\"e\", x=1) }}" +
			"\n\n{% quote(author=\"F, G\") %}\nh\n{% end %}\n\n{{ odd() }}",
	}, "content/blog/2020-01-01-a.md",
		"## A {#b}\n\nc <!-- d --> <https://www.youtube.com/watch?v=e>\n\n> h\n>\n> — F, G",
		"12 the shortcode odd is unknown")
}

func TestWhatAHugoSiteLosesIsReported(t *testing.T) {
	wantText(t, map[string]string{
		"hugo.toml": `timeZone = "Mars/Base"`, "layouts/shortcodes/myAside.html": "{{ if .Inner }}{{ end }}",
		"content/posts/a.md": "---\ncover: {image: a.png, caption: By Ann}\n---\na {{< myAside >}}b{{< /myAside >}}",
	}, "content/posts/a.md", "a <!-- b -->",
		`0 the cover's caption "By Ann"`, "0 it has no date", "0 the site's timezone", "4 the site's template")
}

func TestLossesInHTMLHaveTheirLines(t *testing.T) {
	wantText(t, map[string]string{
		"_posts/2020-01-01-a.html": "<p>a</p>\n<p hidden>b</p>\n<noscript>c</noscript><noscript><img src=d></noscript>",
	}, "_posts/2020-01-01-a.html", "a", "2 hidden text", "3 the text in <noscript>")
}

func TestJekyllRunsLiquidInCodeUnlessAPostSaysOtherwise(t *testing.T) {
	const code = "`a{% comment %}b{% endcomment %}`"
	files := map[string]string{
		"_config.yml": "title: A", "_posts/2020-01-01-a.md": code,
		"_posts/2020-01-01-b.md": "---\nrender_with_liquid: false\n---\n" + code,
	}
	wantText(t, files, "_posts/2020-01-01-a.md", "`a`", "1 Jekyll ran the tag comment in code")
	wantText(t, files, "_posts/2020-01-01-b.md", code)
}
