package lang_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"plaza/internal/core/text"
	"plaza/internal/server/web/lang"
)

func load(t *testing.T) *lang.Catalog {
	t.Helper()
	catalog, err := lang.Load()
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

// inSource returns every match of a pattern in the hand-written code below root.
func inSource(t *testing.T, root, pattern string) (matches [][]string) {
	t.Helper()
	find := regexp.MustCompile(pattern)
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		code := strings.HasSuffix(path, ".go") || strings.HasSuffix(path, ".templ")
		if err != nil || !code || strings.HasSuffix(path, "_test.go") || strings.HasSuffix(path, "_templ.go") {
			return err
		}
		source, err := os.ReadFile(path)
		matches = append(matches, find.FindAllStringSubmatch(string(source), -1)...)
		return err
	})
	if err != nil || len(matches) == 0 {
		t.Fatalf("found %d matches of %s: %v", len(matches), pattern, err)
	}
	return matches
}

func TestEveryMessageExistsInEveryLanguage(t *testing.T) {
	t.Parallel()
	for _, l := range load(t).All {
		for _, use := range inSource(t, "..", `\.(T|With|Count)\("(\w+\.\w+)"[,)]`) {
			method, key := use[1], use[2]
			got := map[string][]string{"T": {l.T(key)}, "With": {l.With(key, "x")}, "Count": {l.Count(key, 1), l.Count(key, 2)}}[method]
			if slices.Contains(got, key) {
				t.Errorf("%s has no message %s", l.Code, key)
			}
		}
		for prefix, pattern := range map[string]string{"notice.": `(?:goTo|welcome)\(.*, "(\w+)"\)`, "field.": `input\{name: "(\w+)"`} {
			for _, use := range inSource(t, "..", pattern) {
				if !l.Has(prefix + use[1]) {
					t.Errorf("%s has no message %s%s", l.Code, prefix, use[1])
				}
			}
		}
	}
}

func TestEveryFaultHasAChineseMessageWithItsArguments(t *testing.T) {
	t.Parallel()
	chinese := load(t).Find("zh")
	placeholders := func(s string) []string {
		return slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`\{\w+\}`).FindAllString(s, -1))))
	}
	for _, declared := range inSource(t, "../../..", `New\((?:fault\.)?[A-Z]\w+, "(\w+)",\s*"(.*?)"`) {
		key, english := "error."+declared[1], declared[2]
		if !chinese.Has(key) || !slices.Equal(placeholders(chinese.T(key)), placeholders(english)) {
			t.Errorf("%s is %q in Chinese and %q in English", key, chinese.T(key), english)
		}
	}
}

func TestFaultsAreExplainedWithTheirField(t *testing.T) {
	t.Parallel()
	catalog, tooLong := load(t), text.ErrTooLong.On("title").With("max", 3).With("length", 4)
	for code, want := range map[string]string{"en": "The title may have at most 3 characters; it has 4.", "zh": "标题最多 3 个字符，现在有 4 个。"} {
		if got := catalog.Find(code).Explain(tooLong); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAChoiceOutweighsTheBrowser(t *testing.T) {
	t.Parallel()
	catalog := load(t)
	for _, c := range [][3]string{
		{"", "", "en"}, {"", "zh-CN,zh;q=0.9,en;q=0.8", "zh"}, {"", "zh-TW", "zh"}, {"", "zh-HK,en;q=0.5", "zh"}, {"", "fr,en;q=0.5,zh;q=0.1", "en"},
		{"", "de", "en"}, {"", ";;;", "en"}, {"en", "zh-CN", "en"}, {"zh", "en", "zh"}, {"xx", "zh", "zh"},
	} {
		if got := catalog.Choose(c[0], c[1]).Code; got != c[2] {
			t.Errorf("choice %q with Accept-Language %q gives %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
