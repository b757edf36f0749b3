package postfile

import (
	"strings"
	"testing"

	"plaza/internal/core/text"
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
		wantPost(t, readFile(t, name+".md", content)[0], Post{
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
		wantPost(t, readFile(t, "a.md", content)[0], Post{Title: "a", Body: "Text", Draft: true})
	}
}

func TestAPostThatIsNeitherLockedNorHiddenIsNoDraft(t *testing.T) {
	content := "---\npassword:\nprivate: false\nhidden: false\nhide: no\n---\nText"
	wantPost(t, readFile(t, "a.md", content)[0], Post{Title: "a", Body: "Text"})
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
		wantPost(t, readFile(t, "a.md", content)[0], Post{Title: "a", Body: content})
	}
	wantPost(t, readFile(t, "a.md", "---\n---\nText")[0], Post{Title: "a", Body: "Text"})
}

func TestAHeadingStaysUnlessItBecameTheTitle(t *testing.T) {
	wantPost(t, readFile(t, "a.md", "---\ntitle: T\n---\n# H\nText")[0], Post{Title: "T", Body: "# H\nText"})
	wantPost(t, readFile(t, "a.md", "Text\n\n## H")[0], Post{Title: "H", Body: "Text\n\n## H"})
	wantPost(t, readFile(t, "a.md", "# H\n")[0], Post{Title: "H", Body: "# H"})
	wantPost(t, readFile(t, "a.md", "H\n------\nText")[0], Post{Title: "H", Body: "Text"})
}

func TestFrontMatterDateBeatsTheFileName(t *testing.T) {
	entry := readFile(t, "2020-05-06-a.md", "---\ndate: 2024-01-02\n---\nText")[0]
	wantPost(t, entry, Post{Title: "a", Body: "Text", Date: january2})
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
	deep := strings.Repeat("[", MaxEntryBytes/2)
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
		post, err := parsePage(content, pathInfo{title: "name"}, local)
		if err != nil {
			t.Skip(err)
		}
		if post.Title == "" || !strings.Contains(unixLines(content), post.Body) {
			t.Errorf("title %q, body %q", post.Title, post.Body)
		}
		for _, s := range append(post.Tags, post.Title, post.Summary, post.Body) {
			if err := text.Check("field", s, len(s)); err != nil {
				t.Errorf("%q: %v", s, err)
			}
		}
	})
}
