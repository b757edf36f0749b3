package web_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// source is a hand-written file. area is its top folder, which is "ui" for the shared ones.
type source struct{ area, name, text string }

// sources reads the files below root that have one of the extensions, without tests and generated code.
func sources(t *testing.T, root string, extensions ...string) (all []source) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		skipped := strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, "_templ.go")
		if err != nil || skipped || !slices.Contains(extensions, path.Ext(name)) {
			return err
		}
		text, err := os.ReadFile(path.Join(root, name))
		area, _, _ := strings.Cut(name, "/")
		all = append(all, source{area, name, string(text)})
		return err
	})
	if err != nil || len(all) == 0 {
		t.Fatalf("found %d files: %v", len(all), err)
	}
	return all
}

func TestAreasImportOnlyUIAndTheFewThatTheyShow(t *testing.T) {
	t.Parallel()
	allowed := map[string][]string{
		"post":         {"comment", "forum", "newsletter", "tier"}, // comments, staff menu, subscribe box and paywall
		"comment":      {"forum"},                                  // the button that follows
		"browse":       {"forum", "newsletter"},                    // likewise, and the subscribe box
		"subscription": {"newsletter"},                             // the subscribe box
		"people":       {"newsletter"},                             // the subscribe box
		"link":         {"csvimport"},                              // the page of an import
		"newsletter":   {"csvimport"},                              // likewise
		"video":        {"people"},                                 // a tab of the profile
		"series":       {"people"},                                 // likewise
		"tier":         {"people"},                                 // likewise
		"shop":         {"people"},                                 // likewise
		"message":      {"link"},                                   // the share page
		"editor":       {"upload"},                                 // a video's subtitles and its frame as a cover
		"admin":        {"report"},                                 // the page of what was reported
		"desk":         {"shop", "csvimport"},                      // an order's controls, and the page of an import
		"notification": {"report", "shop"},                         // likewise, and the name of an order's change
	}
	for _, file := range sources(t, ".", ".go", ".templ", ".js") {
		if file.name == "web.go" {
			continue
		}
		for _, other := range captures(file.text, `"(?:plaza/internal/server/web|\.\.)/(\w+)`) {
			if other != "ui" && !slices.Contains(allowed[file.area], other) {
				t.Errorf("%s imports %s; move what they share to ui", file.name, other)
			}
		}
	}
}

func TestEveryScriptIsLoadedByItsOwnArea(t *testing.T) {
	t.Parallel()
	loaded := map[string]bool{"ui/js/main.js": true}
	for _, file := range sources(t, ".", ".go", ".templ") {
		for _, script := range captures(file.text, `\.(?:Script|Assets\.Content)\("(.+?)"\)`) {
			_, err := os.Stat(script)
			if err != nil || file.area != "ui" && !regexp.MustCompile(`^(ui|`+file.area+`)/`).MatchString(script) {
				t.Errorf("%s names %s, which is missing or another area's", file.name, script)
			}
			loaded[script] = true
		}
	}
	scripts := sources(t, ".", ".js")
	for _, file := range scripts {
		for _, imported := range captures(file.text, `(?:import|from) "(\..+?)"`) {
			loaded[path.Join(path.Dir(file.name), imported)] = true
		}
	}
	for _, file := range scripts {
		if !loaded[file.name] {
			t.Errorf("nothing loads %s", file.name)
		}
	}
}
