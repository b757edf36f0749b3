package web_test

import (
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"slices"
	"testing"
	"testing/fstest"

	"plaza/internal/apptest"
	"plaza/internal/core/lang"
	"plaza/internal/core/text"
)

// loadStrings fails on a key that is defined twice.
func loadStrings(t *testing.T, folders ...string) *lang.Catalog {
	t.Helper()
	var sources []fs.FS
	for _, folder := range slices.Compact(folders) {
		sources = append(sources, os.DirFS(folder))
	}
	catalog, err := lang.Load(sources...)
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func TestEveryStringIsInItsAreaUIOrAFeatureInEveryLanguage(t *testing.T) {
	t.Parallel()
	catalogs, checked := map[string]*lang.Catalog{"web.go": {}}, 0
	for _, file := range sources(t, ".", ".go", ".templ") {
		if catalogs[file.area] == nil {
			catalogs[file.area] = loadStrings(t, "../../feature", "ui", file.area)
		}
		for prefix, pattern := range map[string]string{
			"":        `\.(?:T|Count|Date)\("(\w+\.\w+)"[,)]`,
			"notice.": `(?:Redirect|welcome|backToSecurity)\(.*, "(\w+)"\)`,
			"field.":  `(?:Input\{\s*Name: |(?:Number|newPassword)Field\(v, form, |Select\(v, )"(\w+)"`,
		} {
			for _, key := range captures(file.text, pattern) {
				checked++
				for _, l := range catalogs[file.area].All {
					if !l.Translates(prefix + key) {
						t.Errorf("%s: %s has no string %s%s", file.name, l.Code, prefix, key)
					}
				}
			}
		}
	}
	apptest.Equal(t, "uses were found", checked > 500, true)
}

// This also covers the keys that templates put together, such as "order_state." + state.
func TestEveryEnglishStringIsTranslatedWithItsArguments(t *testing.T) {
	t.Parallel()
	catalog := loadStrings(t, ".", "../../feature")
	arguments := func(s string) []string {
		return slices.Compact(slices.Sorted(slices.Values(captures(s, `(\{\{.*?\}\})`))))
	}
	for _, file := range append(sources(t, ".", ".toml"), sources(t, "../../feature", ".toml")...) {
		for _, key := range captures(file.text, `(?m)^(\w+\.\w+) =`) {
			if !catalog.All[0].Has(key) || regexp.MustCompile(`^noun\.`).MatchString(key) {
				continue // errors need translating, and the nouns in English errors do not
			}
			for _, l := range catalog.All {
				if !l.Translates(key) || !slices.Equal(arguments(l.T(key)), arguments(catalog.All[0].T(key))) {
					t.Errorf("%s is %q in %s", key, l.T(key), l.Code)
				}
			}
		}
	}
}

func TestEveryFaultHasAChineseMessageWithItsArguments(t *testing.T) {
	t.Parallel()
	chinese, checked := loadStrings(t, ".").Find("zh"), 0
	placeholders := func(s string) []string {
		return slices.Compact(slices.Sorted(slices.Values(captures(s, `\{(\w+)\}`))))
	}
	joined := regexp.MustCompile(`" ?\+\s*"`) // a long message is in several parts
	declaration := regexp.MustCompile(`New\((?:fault\.)?[A-Z]\w+, "(\w+)",\s*"(.*?)"`)
	for _, file := range sources(t, "../..", ".go") {
		for _, declared := range declaration.FindAllStringSubmatch(joined.ReplaceAllString(file.text, ""), -1) {
			checked++
			key, english := "error."+declared[1], declared[2]
			if !chinese.Translates(key) || !slices.Equal(placeholders(chinese.T(key)), placeholders(english)) {
				t.Errorf("%s is %q in Chinese and %q in English", key, chinese.T(key), english)
			}
		}
	}
	apptest.Equal(t, "faults were found", checked > 0, true)
}

func TestFaultsAreExplainedWithTheirField(t *testing.T) {
	t.Parallel()
	catalog, tooLong := loadStrings(t, "."), text.ErrTooLong.On("title").With("max", 3).With("length", 4)
	apptest.Equal(t, "English", catalog.Find("en").Explain(tooLong),
		"The title may have at most 3 characters; it has 4.")
	apptest.Equal(t, "Chinese", catalog.Find("zh").Explain(tooLong), "标题最多 3 个字符，现在有 4 个。")
}

func TestAChoiceOutweighsTheBrowser(t *testing.T) {
	t.Parallel()
	visitor := apptest.Start(t).Visitor().Browser()
	for _, c := range [][3]string{{"en", "zh-CN", "en"}, {"zh", "en", "zh-Hans"}, {"xx", "zh", "zh-Hans"}} {
		asker := visitor.WithHeader("Cookie", "plaza_language="+c[0]).WithHeader("Accept-Language", c[1])
		apptest.Contains(t, page(asker, "/about"), `<html lang="`+c[2]+`"`, true)
	}
}

func TestAThirdLanguageNeedsOnlyItsFiles(t *testing.T) {
	t.Parallel()
	const french = "language.name = 'Français'\nnav.home = 'Accueil'\nmail.changed = 'Votre connexion a changé'"
	site := apptest.Start(t, func(c *apptest.Config) { c.Strings = fstest.MapFS{"fr.toml": {Data: []byte(french)}} })
	body := page(site.Visitor().Browser().WithHeader("Accept-Language", "fr-CA,en;q=0.5"), "/about")
	for _, part := range []string{
		`<html lang="fr"`, ">Accueil<", ">Explore<", `value="fr" lang="fr" aria-pressed="true">Français<`,
	} {
		apptest.Contains(t, body, part, true)
	}

	amy := site.Member("amy")
	site.Verify(amy)
	amy.Do("PATCH", "/me", apptest.JSON{"language": "fr"}).Want(http.StatusOK)
	amy.Do("PUT", "/me/password", apptest.JSON{
		"current_password": apptest.Password, "new_password": "un autre mot de passe",
	}).Want(http.StatusNoContent)
	subjects := apptest.Pluck(site.Mails("amy@example.com"), func(l apptest.Mail) string { return l.Subject })
	apptest.Are(t, "mail", subjects, "Votre connexion a changé")
}

func TestChineseHasOneWordForAPostAndNoSpacesBetweenWords(t *testing.T) {
	t.Parallel()
	aboutArticles := []string{"video.article", "error.video_is_image", "nav.write", "editor.new"}
	for _, file := range append(sources(t, ".", ".toml"), sources(t, "../../feature", ".toml")...) {
		for _, key := range captures(file.text, `(?m)^(\S+) = .*(?:文章|帖子)`) {
			if !slices.Contains(aboutArticles, key) {
				t.Errorf("%s: %s should call a post 作品", file.name, key)
			}
		}
		apptest.Are(t, "spaces in "+file.name, captures(file.text, `(\p{Han} +\p{Han})`))
	}
}

func TestPhrasesAreJoinedWithASpaceExceptInChinese(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Admin("amy")
	p := amy.Publish("Light")
	for _, name := range []string{"bob", "cat"} {
		site.Member(name).Do("PUT", "/posts/"+p.ID+"/like", nil).Want(http.StatusOK)
	}
	site.Drain()
	english, chinese := amy.Browser(), amy.Browser().WithHeader("Accept-Language", "zh")
	apptest.Contains(t, page(english, "/notifications"), "</b> and 1 other liked your post", true)
	apptest.Contains(t, page(chinese, "/notifications"), "</b> 和另外 1 人赞了你的作品", true)
	apptest.Contains(t, page(english, "/admin/members"), "Joined <time", true)
	apptest.Contains(t, page(chinese, "/admin/members"), "加入于<time", true)
}
