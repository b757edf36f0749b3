package developers

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// subjects lists the pages of operations, in the order of the index. Each has the string "api_subject.NAME".
func subjects() []string {
	return strings.Fields("signin account members posts series comments topics uploads feeds messages notifications " +
		"newsletters subscriptions payments drops orders links moderation site webhooks")
}

// subjectRules give a path the subject of the first that it matches. The rest is about the site.
var subjectRules = []struct {
	subject string
	paths   *regexp.Regexp
}{
	{"webhooks", regexp.MustCompile(`^/admin/(webhooks|deliveries)`)},
	{"moderation", regexp.MustCompile(`^/reports|^/admin/(reports|content|log|users|rules)`)},
	{"newsletters", regexp.MustCompile(`/(subscribers|newsletter|mailing|suppressions|send$)`)},
	{"site", regexp.MustCompile(`^/admin/`)},
	{"signin", regexp.MustCompile(`^/(accounts|auth|captcha)`)},
	{"account", regexp.MustCompile(`^/me/(api-keys|password|security|devices|identities|contact|totp|delete|export)`)},
	{"subscriptions", regexp.MustCompile(`/(tiers|subscriptions|payers|private-feed)`)},
	{"payments", regexp.MustCompile(`/(payments|ledger|income|refunds-due|takings|stripe)`)},
	{"orders", regexp.MustCompile(`/(orders|shipments)|^/me/address`)},
	{"drops", regexp.MustCompile(`/drops`)},
	{"links", regexp.MustCompile(`^/links`)},
	{"messages", regexp.MustCompile(`/(conversations|message)`)},
	{"notifications", regexp.MustCompile(`/(notification|digest|live)`)},
	{"uploads", regexp.MustCompile(`^/(uploads|media)`)},
	{"series", regexp.MustCompile(`/series`)},
	{"comments", regexp.MustCompile(`/comments`)},
	{"topics", regexp.MustCompile(`^/(topics|sections|me/followed)|^/posts/.*/(lock|section|answer|follow|read)`)},
	{"feeds", regexp.MustCompile(`/(feed|search|tags|history|related)`)},
	{"posts", regexp.MustCompile(`/(posts|drafts|likes|bookmarks|videos)`)},
	{"members", regexp.MustCompile(`^/(users|me)\b`)},
}

func subjectOf(path string) string {
	for _, rule := range subjectRules {
		if rule.paths.MatchString(path) {
			return rule.subject
		}
	}
	return "site"
}

var methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// bySubject returns each subject's operations. Those whose path begins with the subject's name come first.
func (ref reference) bySubject() map[string][]*huma.Operation {
	all := map[string][]*huma.Operation{}
	for path, item := range ref.document.Paths {
		subject := subjectOf(path)
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op != nil {
				all[subject] = append(all[subject], op)
			}
		}
	}
	for subject, operations := range all {
		place := func(op *huma.Operation) string {
			if strings.HasPrefix(strings.TrimPrefix(op.Path, "/admin"), "/"+subject) {
				return " " + op.Path
			}
			return op.Path
		}
		slices.SortFunc(operations, func(a, b *huma.Operation) int {
			byMethod := slices.Index(methods, a.Method) - slices.Index(methods, b.Method)
			return cmp.Or(strings.Compare(place(a), place(b)), byMethod)
		})
	}
	return all
}
