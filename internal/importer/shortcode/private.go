package shortcode

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// privateName matches the name of a tag whose text is not for everyone.
	privateName = regexp.MustCompile(`private|secret|hidden|todo|draft|fixme|confidential|unpublished|invisible|` +
		`redact|protected|password|paywall|^hide|(^|[_./-])(hide|wip|internal|ignore|comment|members?|paid|premium|` +
		`dev|debug|(dev|local|admin|author|members?)only)($|[_./-])`)

	templateComment = regexp.MustCompile(`(?s)\{\{-?\s*/\*.*?\*/\s*-?\}\}|<!--.*?-->`)
	templateAction  = regexp.MustCompile(`(?s)\{\{-?\s*(.*?)\s*-?\}\}`)
	templateWord    = regexp.MustCompile(`[$.]\w+`)
	assignment      = regexp.MustCompile(`^(\$\w+)\s*:?=`)
	// environmentTest matches a condition that tells the author's machine from the site, or that never holds.
	environmentTest = regexp.MustCompile(
		`(?i)Is(Server|Development|Production)|Environment|getenv|BuildDrafts|\.Draft\b|localhost|^if false$`)
	// handOver matches an action by which text may be printed elsewhere, as a tab's is by the tabs around it.
	handOver   = regexp.MustCompile(`^(partial|partialCached|template)\b|\.(Scratch|Store)\b`)
	storedText = regexp.MustCompile(`\.(Scratch|Store)\.Get`)
	loneDot    = regexp.MustCompile(`(^|[\s(])\.($|[\s|)])`)
)

// whyPrivate returns why a tag's text may not have been shown, or "".
func (c call) whyPrivate() string {
	if c.paired && c.syntax == hugoTag && c.Include != nil && c.Dialect == Hugo {
		name := c.name
		if typed := hugoName.FindStringSubmatch(c.typed[len("{{<"):]); typed != nil && !c.IsZola {
			name = typed[2] // in its own case
		}
		template, err := c.Include("shortcode", name)
		if err != nil {
			template, err = c.Include("_shortcode", name)
		}
		if err == nil && !printsInner(template) {
			return "the site's template for the shortcode " + c.name + " does not show everyone its text"
		}
	}
	if ruleFor(c.name).write == nil && privateName.MatchString(c.name) && (c.paired || c.text != "") {
		return "the " + c.kind() + " " + c.name + " is unknown, and may be private"
	}
	return ""
}

// printsInner reports whether a template of Hugo's prints a shortcode's text, wherever the site is built.
func printsInner(template string) bool {
	type scope struct{ isGuarded, dotIsInner bool }
	scopes := []scope{{}}
	inner, environment := map[string]bool{".Inner": true, ".InnerDeindent": true}, map[string]bool{}
	for _, match := range templateAction.FindAllStringSubmatch(templateComment.ReplaceAllString(template, ""), -1) {
		action, top := match[1], &scopes[len(scopes)-1]
		words, fields := templateWord.FindAllString(action, -1), strings.Fields(action+" _")
		hasInner := slices.ContainsFunc(words, func(word string) bool { return inner[word] }) ||
			top.dotIsInner && loneDot.MatchString(action)
		isTest := environmentTest.MatchString(action) ||
			slices.ContainsFunc(words, func(word string) bool { return environment[word] })
		assigned := assignment.FindStringSubmatch(action)
		switch keyword := fields[0]; {
		case keyword == "if", keyword == "with", keyword == "range", keyword == "define", keyword == "block":
			if keyword == "range" && hasInner && !top.isGuarded {
				return true
			}
			scopes = append(scopes, scope{top.isGuarded || isTest, top.dotIsInner || keyword == "with" && hasInner})
		case keyword == "else":
			top.isGuarded = top.isGuarded || isTest
		case keyword == "end":
			scopes = scopes[:max(len(scopes)-1, 1)]
		case assigned != nil:
			inner[assigned[1]] = inner[assigned[1]] || hasInner && !top.isGuarded
			environment[assigned[1]] = isTest
		case !top.isGuarded && (hasInner || handOver.MatchString(action)):
			return true
		}
	}
	return storedText.MatchString(template) && !environmentTest.MatchString(template)
}
