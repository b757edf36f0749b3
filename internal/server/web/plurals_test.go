package web_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"plaza/internal/apptest"
)

// beforePlural is a value that a plural noun or verb follows, as in "{{.}} new orders" and "{count} are missing".
var beforePlural = regexp.MustCompile(
	`\{(\{\.\w*\}|\w+)\} (?:new |more |other |unread )?(?:[a-z]+[^\Wsuia]s|are|have|were|people)\b`)

// neverOne are the strings whose number is a fixed limit above one, or is not a number.
var neverOne = []string{
	"admin.activity_lead", "auth.password_hint", "signin.password_optional", "import.max_rows", "import.more",
	"settings.links_hint", "bulk.more", "importing.kept", "desk.new_orders", // desk.new_order is for one
	"link.edit_hint", "followers.awaits", "followers.needs", "mail.subscription_claimed_line",
}

func TestEveryStringWithACountHasAFormForOne(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		"{{.}} new orders": true, "{count} are missing": true, "{{.N}} replies": true, "{{.}} is told": false,
	} {
		apptest.Equal(t, text, beforePlural.MatchString(text), want)
	}
	var plurals []string
	for _, file := range sources(t, "../..", ".toml") {
		if !strings.HasSuffix(file.name, "en.toml") {
			continue
		}
		for line := range strings.Lines(file.text) {
			key, text, _ := strings.Cut(line, " = ")
			if strings.HasPrefix(text, "{ one = ") {
				plurals = append(plurals, key)
			} else if beforePlural.MatchString(text) && !slices.Contains(neverOne, key) {
				t.Errorf("%s: %s needs the forms one and other", file.name, key)
			}
		}
	}
	for _, file := range sources(t, "../..", ".go", ".templ") {
		for _, key := range captures(file.text, `\.T\("([\w.]+)"`) {
			if slices.Contains(plurals, key) {
				t.Errorf("%s: %s has plural forms, so it needs Count", file.name, key)
			}
		}
		for _, key := range captures(file.text, `(?:Number|Grouped)\([^\n]*\) \}</\w+>\s*\{ v\.T\("([\w.]+)"`) {
			if key != "people.follows" { // "1 Following"
				t.Errorf("%s: %s follows a number, so it needs Count", file.name, key)
			}
		}
	}
}

func TestAProfileCountsInTheSingular(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	bob.Follow(amy)
	amy.Publish("Light")
	site.Drain()
	stats := captures(page(bob.Browser(), "/u/amy"), `(?s)<div class="stats">(.*?)</div>`)[0]
	words := strings.Fields(regexp.MustCompile(`<.*?>`).ReplaceAllString(stats, " "))
	apptest.Equal(t, "counts", strings.Join(words, " "), "1 Post 1 Follower 0 Following 0 Likes")
}
