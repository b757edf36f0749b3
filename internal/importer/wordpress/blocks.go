package wordpress

import (
	"encoding/json"
	"html"
	"iter"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/importer/source"
)

// blockComment is a comment such as <!-- wp:image {"id":5} -->.
type blockComment struct {
	name, settings string
	start, end     int
	closes, empty  bool
}

func blockComments(content string) iter.Seq[blockComment] {
	return func(yield func(blockComment) bool) {
		for at := 0; ; {
			before, rest, found := strings.Cut(content[at:], "<!--")
			inside, _, ends := strings.Cut(rest, "-->")
			if !found || !ends {
				return
			}
			b := blockComment{start: at + len(before)}
			b.end = b.start + len("<!--") + len(inside) + len("-->")
			at = b.end
			inside, b.closes = strings.CutPrefix(strings.TrimSpace(inside), "/")
			inside, b.empty = strings.CutSuffix(inside, "/")
			inside, isBlock := strings.CutPrefix(inside, "wp:")
			b.name, b.settings, _ = strings.Cut(inside, " ")
			b.name = strings.TrimPrefix(b.name, "core/")
			if isBlock && !yield(b) {
				return
			}
		}
	}
}

// setting returns one of a block's settings, if it is a string.
func (b blockComment) setting(name string) string {
	var settings map[string]any
	if err := json.Unmarshal([]byte(b.settings), &settings); err != nil {
		return ""
	}
	value, _ := settings[name].(string)
	return value
}

var reusableRef = regexp.MustCompile(`"ref":\s*(\d+)`)

// withReusableBlocks puts each reusable block where it is used. It stops once the result is too large.
func (s *site) withReusableBlocks(content string) string {
	const deepest = 5
	for depth := 0; depth < deepest && strings.Contains(content, "wp:block "); depth++ {
		var whole strings.Builder
		copied := 0
		for b := range blockComments(content) {
			ref := reusableRef.FindStringSubmatch(b.settings)
			if b.name != "block" || ref == nil || s.reusable[ref[1]] == "" || whole.Len() > source.MaxEntryBytes ||
				gateSetting.MatchString(b.settings) {
				continue
			}
			whole.WriteString(content[copied:b.start])
			whole.WriteString(s.reusable[ref[1]])
			copied = b.end
		}
		content = whole.String() + content[copied:]
	}
	return content
}

// The server filled these blocks in, and what they enclose is only their frame.
var frameBlocks = []string{
	"query", "comments", "comments-query-loop", "navigation", "jetpack/contact-form", "jetpack/subscriptions",
	"jetpack/mailchimp", "jetpack/donations", "jetpack/recurring-payments", "premium-content/logged-out-view",
}

// classicClass marks the parts that were written without blocks, where blank lines part paragraphs.
const classicClass = "plaza-classic"

// withoutBlocks returns the HTML that a post's blocks stand for, and whether it has any.
func (c *conversion) withoutBlocks(content string) (markup string, hasBlocks bool) {
	var out strings.Builder
	var open []string
	copied, dropFrom := 0, -1 // how many blocks are open around the one that is being dropped
	write := func(text string) {
		classic := len(open) == 0 || open[len(open)-1] == "freeform" || open[len(open)-1] == "shortcode"
		switch {
		case dropFrom >= 0 && strings.Contains(text, gateComment):
			out.WriteString("<!--" + gateComment + "-->")
		case dropFrom >= 0:
		case classic && strings.TrimSpace(text) != "":
			out.WriteString(`<div class="` + classicClass + `">` + text + "</div>")
		default:
			out.WriteString(text)
		}
	}
	for b := range blockComments(content) {
		write(content[copied:b.start])
		copied = b.end
		switch {
		case b.closes:
			open = open[:max(0, len(open)-1)]
			if len(open) <= dropFrom {
				dropFrom = -1
			}
		case b.empty && dropFrom < 0:
			out.WriteString(c.emptyBlock(b))
		case !b.empty:
			if dropFrom < 0 && slices.Contains(frameBlocks, b.name) {
				dropFrom = len(open)
				c.loseBlock(b)
			}
			open = append(open, b.name)
		}
	}
	if copied == 0 {
		return content, false
	}
	write(content[copied:])
	return out.String(), true
}

func (c *conversion) loseBlock(b blockComment) {
	c.lose("<!-- wp:"+b.name+" ", "the block "+b.name+" is left out, since WordPress made it for each visit")
}

// emptyBlock returns the HTML for a block that has only settings.
func (c *conversion) emptyBlock(b blockComment) string {
	address := b.setting("url")
	switch {
	case slices.Contains([]string{"footnotes", "jetpack/paywall", "spacer", "paragraph", "shortcode", "html"}, b.name):
	case b.name == "block":
		c.lose(strings.TrimSpace(b.settings), "a reusable block is left out, since the export does not have it")
	case strings.HasSuffix(b.name, "table-of-contents"), strings.HasSuffix(b.name, "toc"):
		return contents
	case b.name == "social-link" && address != "":
		return "<li>" + link(address, html.EscapeString(b.setting("service"))) + "</li>"
	case address != "":
		return embed(address)
	default:
		c.loseBlock(b)
	}
	return ""
}
