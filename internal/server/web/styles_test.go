package web_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// All styles are one sheet, and the oldest browsers that we support have no @scope. So each selector of an
// area needs an anchor: a class that only this area uses and styles, on the styled element or around it.

var (
	cssComment  = regexp.MustCompile(`(?s)/\*.*?\*/`)
	cssFrames   = regexp.MustCompile(`@keyframes.*`)
	cssArgument = regexp.MustCompile(`\([^()]*\)|\[[^\]]*\]`)
	cssCompound = regexp.MustCompile(`([^\s>+~]+)\s*([>+~]?)`)
)

const cssClass = `\.([a-z][\w-]*)`

// selectorsOf returns a sheet's selectors without what is in brackets, since a class in :is() or :not() anchors
// nothing.
func selectorsOf(sheet string) (selectors []string) {
	sheet = cssFrames.ReplaceAllString(cssComment.ReplaceAllString(sheet, ""), "")
	for _, list := range captures(sheet, `([^{}]+)\{`) {
		for cssArgument.MatchString(list) {
			list = cssArgument.ReplaceAllString(list, "")
		}
		if !strings.Contains(list, "@") {
			selectors = append(selectors, strings.Split(list, ",")...)
		}
	}
	return selectors
}

// classesOf returns the classes that a file puts on elements or, if it is a stylesheet, names.
func classesOf(file source) []string {
	if strings.HasSuffix(file.name, ".css") {
		return captures(cssComment.ReplaceAllString(file.text, ""), cssClass)
	}
	lists := captures(file.text, `(?:class=|classList\.\w+\(|className(?::| =) )"([^"]*)"`)
	for _, expression := range captures(file.text, `class=\{(.*?) \}`) {
		lists = append(lists, captures(expression, `"([^"]*)"`)...)
	}
	return strings.Fields(strings.Join(lists, " "))
}

// styleLeaks describes each way in which one area's styles could reach another's elements.
func styleLeaks(files []source) (leaks []string) {
	areasOf, used, animations := map[string][]string{}, map[[2]string]bool{}, map[string]bool{}
	for _, file := range files {
		for _, class := range classesOf(file) {
			if !slices.Contains(areasOf[class], file.area) {
				areasOf[class] = append(areasOf[class], file.area)
			}
			if !strings.HasSuffix(file.name, ".css") {
				used[[2]string{file.area, class}] = true
			}
		}
	}
	for _, file := range files {
		if !strings.HasSuffix(file.name, ".css") {
			continue
		}
		for _, name := range captures(file.text, `@keyframes (\S+)`) {
			if animations[name] {
				leaks = append(leaks, fmt.Sprintf("%s: the animation %s is defined twice", file.name, name))
			}
			animations[name] = true
		}
		isAnchor := func(class string) bool { return len(areasOf[class]) == 1 && used[[2]string{file.area, class}] }
		for _, selector := range selectorsOf(file.text) {
			anchored := slices.ContainsFunc(cssCompound.FindAllStringSubmatch(selector, -1), func(part []string) bool {
				leadsOutside := part[2] == "+" || part[2] == "~"
				return !leadsOutside && slices.ContainsFunc(captures(part[1], cssClass), isAnchor)
			})
			if !anchored && file.area != "ui" {
				leaks = append(leaks,
					fmt.Sprintf("%s: %q has no class that is only this area's", file.name, strings.TrimSpace(selector)))
			}
		}
	}
	return leaks
}

func TestNoAreasStylesReachAnother(t *testing.T) {
	t.Parallel()
	for _, leak := range styleLeaks(sources(t, ".", ".css", ".templ", ".js", ".go")) {
		t.Error(leak)
	}
}

func TestStyleLeaksAreFound(t *testing.T) {
	t.Parallel()
	others := []source{
		{"ui", "base.css", ".button { margin: 0 }\n@keyframes pop { to { opacity: 0 } }"},
		{"editor", "editor.templ", `<div class="padded options">`},
		{"admin", "admin.templ", `<div class="case"><p class={ "options", "button" }>`},
	}
	for sheet, want := range map[string]int{
		".case .options, .case > .button + p, a.case:hover { padding: 0 }": 0,
		".options { padding: 0 }":                           1, // the editor uses it too
		"@media (hover: hover) { .button { padding: 0 } }":  1, // it is ui's
		"legend, #preview, [data-list] { padding: 0 }":      3,
		".case + p, p:not(.case), :is(.case, p) { top: 0 }": 3,
		".unused { padding: 0 }":                            1,
		"@keyframes pop { to { opacity: 1 } }":              1,
	} {
		if leaks := styleLeaks(append(others[:3:3], source{"admin", "style.css", sheet})); len(leaks) != want {
			t.Errorf("%s: found %q, want %d", sheet, leaks, want)
		}
	}
}
