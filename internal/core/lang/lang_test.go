package lang_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"plaza/internal/core/lang"
)

func file(name, content string) fs.FS { return fstest.MapFS{name: {Data: []byte(content)}} }

func load(t *testing.T) *lang.Catalog {
	t.Helper()
	catalog, err := lang.Load(
		file("en.toml",
			"[post]\nedit = 'Edit'\nby = 'By {{.}}'\nlikes = { one = '{{.}} like', other = '{{.}} likes' }"),
		file("mail/en.toml", "[mail]\nhello = '{{.Name}} of {{.Site}}'\ndate = 'Jan 2, 2006'"),
		file("zh.toml", "[language]\nname = '简体中文'\ntag = 'zh-Hans'"),
		file("pl.toml", `
			[language]
			name = "Polski"
			short_months = "sty, lut, mar, kwi, maj, cze, lip, sie, wrz, paź, lis, gru"
			[post]
			likes = { one = "{{.}} głos", few = "{{.}} głosy", many = "{{.}} głosów", other = "{{.}} głosu" }
			[mail]
			date = "2 Jan 2006"`),
	)
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func TestAThirdLanguageIsOnlyData(t *testing.T) {
	t.Parallel()
	catalog, day := load(t), time.Date(2030, time.October, 5, 0, 0, 0, 0, time.UTC)
	en, pl := catalog.All[0], catalog.Match("pl-PL")
	for _, c := range [][2]string{
		{pl.Name, "Polski"}, {pl.Tag, "pl"}, {catalog.Find("zh").Tag, "zh-Hans"},
		{pl.Count("post.likes", 1), "1 głos"}, {pl.Count("post.likes", 22), "22 głosy"},
		{pl.Count("post.likes", 5), "5 głosów"}, {en.Count("post.likes", 1), "1 like"},
		{en.Count("post.likes", 0), "0 likes"},
		{pl.Date("mail.date", day), "5 paź 2030"}, {en.Date("mail.date", day), "Oct 5, 2030"},
		{pl.Format(1234567), "1\u00a0234\u00a0567"}, {en.Format(1234567), "1,234,567"},
		{pl.T("post.edit"), "Edit"}, {pl.T("post.missing"), "post.missing"},
		{en.T("post.by", "{{.}}"), "By {{.}}"},
		{en.T("mail.hello", map[string]string{"Name": "Amy", "Site": "Plaza"}), "Amy of Plaza"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestTheBrowsersBestLanguageIsChosen(t *testing.T) {
	t.Parallel()
	catalog := load(t)
	for header, want := range map[string]string{
		"": "en", "zh-CN,zh;q=0.9,en;q=0.8": "zh", "zh-TW": "zh", "zh-HK,en;q=0.5": "zh",
		"fr,en;q=0.5,zh;q=0.1": "en", "de": "en", ";;;": "en", "en;q=0.1,zh": "zh", "zh;q=0": "en",
	} {
		if got := catalog.Match(header).Code; got != want {
			t.Errorf("%q gives %s, want %s", header, got, want)
		}
	}
}

func TestFaultyFilesAreRefused(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"[post]\nedit = 'Again'":       "post.edit is defined twice",
		"[post]\nn = { one = 'x' }":    `plural forms with "other"`,
		"[post]\nn = { single = 'x' }": "not a plural form",
		"[post]\nby = '{{.Name'":       "unclosed action",
	} {
		_, err := lang.Load(file("en.toml", "[post]\nedit = 'Edit'"), file("en.toml", content))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
