package internal_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeSpan     = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	relativeLink = regexp.MustCompile(`\]\(([^:)#]*)(?:#([^)]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN _-]`)
)

func hasAnchor(page []byte, anchor string) bool {
	return slices.ContainsFunc(heading.FindAllSubmatch(page, -1), func(title [][]byte) bool {
		return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(title[1])), ""),
			" ", "-") == anchor
	})
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	top, _ := filepath.Glob("../*.md") // the patterns are valid
	pages, _ := filepath.Glob("../docs/*/*.md")
	readme, err := os.ReadFile("../README.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found %d pages: %v", len(pages), err)
	}
	for _, page := range pages {
		if !strings.Contains(string(readme), "("+strings.TrimPrefix(filepath.ToSlash(page), "../")+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
	for _, page := range append(top, pages...) {
		content, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range relativeLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(string(content), "code"),
			-1) {
			target, err := os.ReadFile(filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))))
			if err != nil || link[2] != "" && !hasAnchor(target, link[2]) {
				t.Errorf("%s links to %s#%s: %v", page, link[1], link[2], err)
			}
		}
	}
}
