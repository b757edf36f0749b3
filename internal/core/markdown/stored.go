package markdown

import (
	"html"
	"regexp"
	"strings"

	"plaza/internal/core/text"
)

// These read HTML that a renderer has written. In it, a member's own text has its quotes and brackets escaped.

var mentionLink = regexp.MustCompile(`<a class="mention" href="([^"]*)">[@＠]([^<]*)</a>`)

// MentionsIn returns where each mention leads, by the folded name.
func MentionsIn(rendered string) map[string]string {
	linked := map[string]string{}
	for _, match := range mentionLink.FindAllStringSubmatch(rendered, -1) {
		linked[text.Fold(html.UnescapeString(match[2]))] = html.UnescapeString(match[1])
	}
	return linked
}

// FollowLinks lets search engines follow the links to other sites.
func FollowLinks(rendered string) string {
	return strings.ReplaceAll(rendered, ` rel="`+externalRel+`"`, ` rel="noopener"`)
}
