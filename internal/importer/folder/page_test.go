package folder

import (
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/core/text"
	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/source"
)

// spellings all describe one post.
var spellings = map[string]string{
	"YAML": "---\ntitle: 1.10\ndate: 2024-01-02\ntags: [go, 2024]\nsummary: Short\ndraft: " +
		"true\n---\n\nText\n",
	"loose YAML": "\n--- \n# note\nTitle: 1.10\nDATE: 2024-01-02 00:00:00\nTags: go，2024\nExcerpt: >\n  " +
		"Short\nDraft: yes\n...\n \nText \n\n",
	"Jekyll": "---\r\ntitle: '1.10'\r\ndate: 2024-01-01 16:00:00 +0000\r\ntag: go\r\ncategory: " +
		"2024\r\ndescription: Short\r\npublished: false\r\n---\r\nText",
	"Hexo": "layout: post\ntitle: 1.10\ndate: 2024/1/2\ntags:\n- &g go\ncategories:\n- [*g, [Go, " +
		"2024]]\n-\nexcerpt: Short\ndraft: true\n---\nText",
	"doubled opening": "---\n---\ntitle: 1.10\npublished: Jan 2, 2024\ntags: go; 2024\nsummary: ~\nexcerpt: " +
		"Short\ndraft: true\n---\nText",
	"TOML": "+++\ntitle = '1.10'\ndate = 2024-01-02\ntags = ['go', 2024]\nsummary = 'Short'\ndraft = " +
		"true\n[params]\nx = 1\n+++\nText",
	"TOML local time": "+++\ntitle = '1.10'\npublishDate = 2024-01-02T00:00:00\ntags = 'go, 2024'\nsummary = " +
		"'Short'\ndraft = 'true'\n+++\nText",
	"TOML offset": "\uFEFF+++\ntitle = '1.10'\ndate = 2024-01-01T16:00:00Z\ntags = ['go', '2024']\nsummary = " +
		"'Short'\ndraft = true\n+++\nText",
	"JSON": "{\n \"title\": 1.10, \"date\": 1704124800, \"tags\": [\"go\", 2024],\n \"summary\": " +
		"\"Short\", \"draft\": true\n}\n\nText",
	"Hexo JSON": "\"title\": \"1.10\", \"date\": \"2024/1/2\",\n\"tags\": [\"go\", 2024], \"excerpt\": " +
		"\"Short\",\n\"published\": false\n;;;\nText",
	"fenced JSON": ";;;\n\"title\": \"1.10\", \"date\": \"2024/1/2\", \"tags\": \"go, 2024\", \"excerpt\": " +
		"\"Short\", \"draft\": true\n;;;\nText",
	"long fences": "-----\ntitle: 1.10\ndate: 2024-01-02\ntags: [go, 2024]\nsummary: Short\ndraft: " +
		"true\n-----\nText",
	"merge keys": "---\na: &a {draft: true, title: Other}\nb: &b {<<: *a, summary: Short}\nTitle: 1.10\n<<: " +
		"[*b, {draft: false, date: 2024-01-02}]\ntags: [go, 2024]\n---\nText",
	"heading": "---\ndate: 2024-01-02\ntags: [go, 2024]\nsummary: Short\ndraft: true\n---\n# 1.10\n\nText",
}

func TestEveryKindOfFrontMatterGivesTheSamePost(t *testing.T) {
	for name, content := range spellings {
		wantPost(t, readFile(t, name+".md", content)[0], post{
			Title: "1.10", Summary: "Short", Body: "Text", Tags: []string{"go", "2024"}, Date: january2, Draft: true,
		})
	}
}

func TestADraftIsNoticedHoweverItIsMarked(t *testing.T) {
	for _, content := range []string{
		"---\n<<: {draft: true}\n---\nText",
		"---\n<<: &self {<<: *self, draft: true}\n---\nText",
		"---\nkey: &key draft\n*key : true\n---\nText",
		"published: false\n---\nText",
		"---\npassword: 1234\n---\nText",
		"---\nprivate: true\n---\nText",
		"+++\nhidden = true\n+++\nText",
		"---\nhide: true\n---\nText",
		"draft: true\n------\nText",
		";;;\n{\"draft\": true}\n;;;\nText",
	} {
		wantPost(t, readFile(t, "a.md", content)[0], post{Title: "a", Body: "Text", Draft: true})
	}
}

func TestAPostThatIsNeitherLockedNorHiddenIsNoDraft(t *testing.T) {
	content := "---\npassword:\nprivate: false\nhidden: false\nhide: no\n---\nText"
	wantPost(t, readFile(t, "a.md", content)[0], post{Title: "a", Body: "Text"})
}

func TestProseIsNotTakenForFrontMatter(t *testing.T) {
	for _, content := range []string{
		"---\nA poem.\n\nhttps://example.com\n\n---\nText",
		"---\nAfter one rule.\n\nNote: none follows.",
		"Note: read this\n\n---\nText",
		"Date: Monday\nWe met at noon.\n\n---\nText",
		"{{< figure >}}\nText",
		"    indented code",
		"\"Hello\": that is what she said.\nText",
	} {
		wantPost(t, readFile(t, "a.md", content)[0], post{Title: "a", Body: content})
	}
	wantPost(t, readFile(t, "a.md", "---\n---\nText")[0], post{Title: "a", Body: "Text"})
}

func TestAHeadingStaysUnlessItBecameTheTitle(t *testing.T) {
	wantPost(t, readFile(t, "a.md", "---\ntitle: T\n---\n# H\nText")[0], post{Title: "T", Body: "# H\nText"})
	wantPost(t, readFile(t, "a.md", "Text\n\n## H")[0], post{Title: "H", Body: "Text\n\n## H"})
	wantPost(t, readFile(t, "a.md", "# H\n")[0], post{Title: "H", Body: "# H"})
	wantPost(t, readFile(t, "a.md", "H\n------\nText")[0], post{Title: "H", Body: "Text"})
}

func TestFrontMatterDateBeatsTheFileName(t *testing.T) {
	entry := readFile(t, "2020-05-06-a.md", "---\ndate: 2024-01-02\n---\nText")[0]
	wantPost(t, entry, post{Title: "a", Body: "Text", Date: january2})
}

var badPages = map[string]string{
	" \n":                                   "empty",
	";;;\n\"draft\": true\nText":            "no closing ;;;",
	"\"draft\": true,\n;;;\nText":           "not valid JSON",
	"---\n<<: draft\n---\nText":             "<<",
	"---toml\ndraft = true\n---\nText":      "---toml is not read",
	"a\x00b":                                "NUL",
	"---\ntitle: a\nText":                   "no closing ---",
	"+++\ntitle = 'a'\nText":                "no closing +++",
	"\n---\nx: 1\ntitle: a: b\n---\n":       "line 4",
	"layout: post\ntitle: a: b\n---\n":      "not valid YAML",
	"---\ntitle：你好\n---\n":                  `"key: value"`,
	"+++\nx = 1\ntitle = a\n+++\n":          "line 3",
	"{\"title\": }\nText":                   "not valid JSON",
	"---\ntitle: [a]\n---\n":                "title: it must be one value",
	"---\ntitle: \"a\\0\"\n---\n":           "NUL",
	"---\ntags: {a: b}\n---\n":              "tags: it must be",
	"---\ntags: &a [x, *a]\n---\n":          "at most 1000",
	"---\ndraft: maybe\n---\n":              `draft: "maybe"`,
	"---\ndate: soon\n---\n":                `date: "soon" is not a date`,
	"---\ndate: 01/02/2024\n---\nText":      "--date-order",
	"---\npublished: not yet\n---\nText\n ": `published: "not yet"`,
}

func TestABadPageNamesItsCause(t *testing.T) {
	for content, words := range badPages {
		wantError(t, readFile(t, "a.md", content)[0].Err, words)
	}
}

func TestDeeplyNestedFrontMatterIsAnError(t *testing.T) {
	deep := strings.Repeat("[", source.MaxEntryBytes/2)
	for _, content := range []string{
		"---\ntags: " + deep + "\n---\n", "+++\ntags = " + deep + "\n+++\n", `{"tags": ` + deep,
	} {
		wantError(t, readFile(t, "a.md", content)[0].Err, "front matter is not valid")
	}
}

func FuzzFrontMatter(f *testing.F) {
	for _, content := range spellings {
		f.Add(content)
	}
	for content := range badPages {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		var p page
		content = frontmatter.UnixLines(content)
		err := p.parse(content, frontmatter.Origin{Title: "name"}, false)
		if err != nil {
			t.Skip(err)
		}
		body := p.post.Wordings[len(p.post.Wordings)-1].Body
		if p.post.Title == "" || !strings.Contains(content, body) {
			t.Errorf("title %q, body %q", p.post.Title, body)
		}
		for _, s := range append(p.post.Tags, p.post.Title, p.post.Summary, body) {
			if err := text.Check("field", s, len(s)); err != nil {
				t.Errorf("%q: %v", s, err)
			}
		}
	})
}

func TestOptionalFieldsOfAnotherShapeDoNotCostThePost(t *testing.T) {
	for matter, want := range map[string]post{
		"---\nslug: 12\nlang: no\nseries: A, B\n---": {
			Slug: "12", Language: "no", Series: []source.Series{{Title: "A, B"}},
		},
		"+++\nseries = ['A']\nseries_weight = 2\n+++": {Series: []source.Series{{Title: "A", Order: 2}}},

		"---\nslug: [a]\nlanguage: {a: b}\nseries: {a: b}\nseries_order: x\nmedia: film\nfile_names: [a]\n---": {},
	} {
		want.Title, want.Body = "a", "Text"
		wantPost(t, readFile(t, "a.md", matter+"\nText")[0], want)
	}
}

func TestACoverIsFoundHoweverAThemeNamesIt(t *testing.T) {
	for matter, want := range map[string]string{
		"---\ncover: a.png\n---":                      "a.png",
		"---\ncover: true\nimage: {path: a.png}\n---": "a.png",
		"---\nimages: [a.png, b.png]\n---":            "a.png",
		"+++\n[cover]\nimage = 'a.png'\n+++":          "a.png",
		"---\nfeatured_image: /a.png\n---":            "/a.png",
		"---\ncover: https://example.com/a.png\n---":  "https://example.com/a.png",
		"---\nheader: {teaser: a.png}\n---":           "a.png",
		"---\nimage: wide\n---":                       "",
	} {
		wantPost(t, readFile(t, "a.md", matter+"\nText")[0], post{Title: "a", Body: "Text", Cover: want})
	}
}

func TestTagsAndTitlesAreReadAsPeopleWriteThem(t *testing.T) {
	for matter, want := range map[string]post{
		"---\ntags: 旅行 | 美食\n---":                      {Title: "a", Tags: []string{"旅行", "美食"}},
		"+++\n[taxonomies]\ntags = ['go', 'web']\n+++": {Title: "a", Tags: []string{"go", "web"}},
		"---\ntags: R&amp;D\n---":                      {Title: "a", Tags: []string{"R&D"}},
		"---\ntitle: A &quot;b&quot; c&copy=1\n---":    {Title: `A "b" c&copy=1`},
		"---\nsummary: A **[b](/c)**\n---":             {Title: "a", Summary: "A b"},
	} {
		want.Body = "Text"
		wantPost(t, readFile(t, "a.md", matter+"\nText")[0], want)
	}
}

func TestAPostKeepsTheWordingsByWhichEarlierReleasesKnewIt(t *testing.T) {
	const body = "{% youtube a %} {% comment %}b{% endcomment %}"
	entry := readFile(t, "a.md", "---\r\ntitle: A &amp; B\r\n---\r\n\r\n"+body+"\r\n")[0]
	want := []source.Wording{{Title: "A &amp; B", Body: "{% youtube a %} <!-- b -->"}, {Title: "A &amp; B", Body: body}}
	if !slices.Equal(entry.Post.Wordings, want) {
		t.Errorf("got %q", entry.Post.Wordings)
	}
}

func TestDatesOfChangeGalleriesAndSwitchesComeAlong(t *testing.T) {
	for _, key := range []string{"lastmod", "updated", "last_modified_at"} {
		entry := readFile(t, "a.md", "---\n"+key+": 2024-01-02\nsticky: 9\ncomments: false\nphotos: [a.png]\n---\nb")[0]
		got, media := entry.Post, textOf(t, entry).Media
		if !got.Updated.Equal(january2) || !got.Pinned || !got.CommentsClosed ||
			!slices.Equal(media, []string{"a.png"}) {
			t.Errorf("%s gives %+v with %q", key, got, media)
		}
	}
}

func TestOtherDatesOfTheFolderSayWhetherTheDayIsFirst(t *testing.T) {
	files := map[string]string{"a.md": "---\ndate: 02.01.2024\n---\nText", "b.md": "---\ndate: 25.01.2024\n---\nText"}
	wantPost(t, readAll(t, write(t, files))[0], post{Title: "a", Body: "Text", Date: january2})

	files["c.md"] = "---\nupdated: 01/25/2024\n---\nText"
	wantError(t, readAll(t, write(t, files))[0].Err, "--date-order")
}

func TestTheSitesZoneHoldsUnlessTheOperatorNamesOne(t *testing.T) {
	root := write(t, map[string]string{
		"_config.yml": "timezone: Asia/Tokyo\npermalink: :day/:hash/", "source/_posts/a.md": "date: 2024-01-02\n---\nb",
	})
	own, named := byFile(t, root)["source/_posts/a.md"].Post, readAll(t, root)[0].Post
	if !own.Date.Equal(january2.Add(-time.Hour)) || !named.Date.Equal(january2) {
		t.Errorf("got %v and %v", own.Date, named.Date)
	}
	if len(own.Addresses) != 1 || !slices.Equal(own.Addresses, named.Addresses) {
		t.Errorf("the addresses are %q and %q", own.Addresses, named.Addresses)
	}
}
