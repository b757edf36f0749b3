package folder

import (
	"path/filepath"
	"strings"
	"testing"

	"plaza/internal/core/markdown"
)

func TestWhatAGeneratorDoesNotBuildIsADraft(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"contentDir": {
			"config/_default/hugo.toml":    "contentDir = 'blog'\n[frontmatter]\nexpiryDate = ['until']",
			"config/_default/cascade.toml": "draft = true\n[_target]\npath = '/diary/**'",
			"blog/ok.md":                   "shown", "blog/_a.md": "shown", "blog/diary/a.md": "hidden",
			"blog/until.md": "---\nuntil: 2020-01-01\n---\nhidden", "content/old.md": "hidden",
		},
		"mounts": {
			"hugo.yaml": "disableLanguages: [fr]\nmodule:\n  mounts:\n" +
				"  - {source: content, target: content, excludeFiles: ['private/**']}\n" +
				"  - {source: docs, target: content/docs, includeFiles: /a.md}",
			"content/a.md": "shown", "content/a.fr.md": "hidden", "content/private/a.md": "hidden",
			"docs/a.md": "shown", "docs/b.md": "hidden",
		},
		"languages": {
			"config/_default/languages.yaml": "en: {contentDir: content/en}\n" +
				"de: {contentDir: content/de, disabled: true}",
			"content/en/a.md": "shown", "content/de/a.md": "hidden", "content/a.md": "hidden",
		},
		"a file for each language": {
			"config/_default/languages.de.toml": "disabled = true", "config/_default/languages.en.toml": "weight = 1",
			"content/a.md": "shown", "content/a.de.md": "hidden",
		},
		"Jekyll": {
			"_config.yml": "source: src", "planning/plan.md": "hidden", "src/_posts/2024-01-02-a.md": "shown",
			"src/_posts/nodate.md": "hidden", "src/_posts/#2024-01-02-u.md": "hidden", "src/~a.md": "hidden",
			"src/_posts/2024-01-02-b.md": "---\ndate: 2200-01-01\npublishDate: 2020-01-01\n---\nhidden",
		},
		"Hexo": {
			"_config.yml": "encrypt: {tags: [{name: diary, password: abc}]}", "notes/plan.md": "hidden",
			"source/_posts/a.md": "shown", "source/_posts/b.md": "---\ntags: [life, diary]\n---\nhidden",
		},
	} {
		t.Run(name, func(t *testing.T) {
			root, posts := write(t, files), 0
			for file := range files {
				if isMarkdown(file) {
					posts++
				}
			}
			wantDrafts(t, root, posts)
			if name == "contentDir" {
				wantDrafts(t, filepath.Join(root, "blog"), 4)
			}
		})
	}
}

func TestHugoShowsAFutureDateFromItsPublishDateOn(t *testing.T) {
	entries := readAll(t, write(t, map[string]string{
		"hugo.toml": "buildFuture = true", "content/b.md": "---\ndate: 2200-01-01\n---\nText",
		"content/a.md": "---\ndate: 2200-01-01\npublishDate: 2024-01-02\n---\nText",
	}))
	wantPost(t, entries[0], post{Title: "a", Body: "Text", Date: january2})
	if !strings.Contains(entries[1].Post.Reason, "its date has not come") {
		t.Errorf("got %+v", entries[1])
	}
}

func TestABadConfigurationNamesItsCause(t *testing.T) {
	for _, c := range [][3]string{
		{"_config.yml", "a:\n\tb: c", "it is not valid YAML (indent with spaces, not tabs)"},
		{"hugo.toml", "a = '你'\nb =\u00a01", "U+00A0 (a no-break space)"},
		{"hugo.toml", "\u00a0b = 1", "U+00A0 (a no-break space)"},
		{"hugo.toml", "b = “a”", "U+201C"},
	} {
		wantError(t, readAll(t, write(t, map[string]string{c[0]: c[1], "a.md": "Text"}))[0].Err, c[2])
	}
}

func TestFrontMatterBelowOtherTextGivesADraft(t *testing.T) {
	for _, above := range []string{"<!-- x -->", "stray"} {
		got := readFile(t, "a.md", above+"\n---\ntitle: T\ndraft: true\n---\nText")[0].Post
		if !got.Draft || got.Title != "T" || got.Wordings[0].Body != above+"\n\nText" || len(got.Wordings) != 2 {
			t.Errorf("got %+v", got)
		}
	}
	const example = "Write:\n\n```\n---\ndraft: true\n---\n```"
	wantPost(t, readFile(t, "a.md", example)[0], post{Title: "a", Body: example})
}

func TestATemplatesCommentsAreKeptFromReaders(t *testing.T) {
	for _, body := range []string{
		"a {% comment %}secret{% endcomment %} b",
		"a {%- comment -%}x --> \n\nsecret{%- endcomment -%} b",
		"{% comment %}\n# secret\n\n```\nsecret\n```\n{% endcomment %}\nb",
		"{% comment %}{% comment %}x{% endcomment %}secret{% endcomment %} b",
		"> a {% # secret %}", "a {# secret #}", "{::comment}\nsecret\n{:/}\n\nb",
		"a {{< comment >}}secret{{< /comment >}}",
	} {
		entry := readFile(t, "source/_posts/a.md", body)[0]
		converted := textOf(t, entry).Body
		shown := entry.Post.Title + markdown.WithoutNotes(converted)
		if entry.Post.Draft || !strings.Contains(converted, "secret") || strings.Contains(shown, "secret") {
			t.Errorf("%q gives %+v and %q", body, entry.Post, converted)
		}
	}
	for body, draft := range map[string]bool{
		"`{% comment %}a{% endcomment %}`": false, "```\n{% comment %}a{% endcomment %}\n```": false,
		"{% raw %}{% comment %}a{% endcomment %}{% endraw %}": false, "a {#b} c #}": false, "a {% comment %} b": true,
	} {
		wantPost(t, readFile(t, "a.md", body)[0], post{Title: "a", Body: body, Draft: draft})
	}
	const inCode = "{% highlight html %}\n<!-- a -->{% comment %}secret{% endcomment %}\n{% endhighlight %}"
	if got := textOf(t, readFile(t, "a.md", inCode)[0]).Body; got != "```html\n<!-- a -->\n```" {
		t.Errorf("a comment in a tag for code gives %q", got)
	}
	if !readFile(t, "a.md", "|a|b|\n|-|-|\n|{% comment %}c|d{% endcomment %}|")[0].Post.Draft {
		t.Error("a comment that a table splits is public")
	}
}

func TestAPostWithALockedPartIsADraft(t *testing.T) {
	const locked = `{{% fixit-encryptor "secret" %}}a{{% /fixit-encryptor %}}`
	wantPost(t, readFile(t, "a.md", locked)[0], post{Title: "a", Body: locked, Draft: true})
	wantPost(t, readFile(t, "a.md", "`"+locked+"`")[0], post{Title: "a", Body: "`" + locked + "`"})
}
