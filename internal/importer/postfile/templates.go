package postfile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	// templateTag captures a closing mark, a name and arguments: of a Hugo shortcode, or of a Liquid or Hexo tag.
	templateTag = regexp.MustCompile(`\{\{[<%]\s*(/?)\s*([\w-]+)((?:"[^"]*"|[^"{}])*?)/?[>%]\}\}` +
		`|\{%-?\s*(end)?(\w+)([^{}\n]*?)-?%\}`)
	// escapedShortcode is how Hugo shows a shortcode without running it, also in code.
	escapedShortcode = regexp.MustCompile(`(?s)(\{\{[<%])/\*(.*?)\*/([>%]\}\})`)
	argument         = regexp.MustCompile(`(?:(\w+)=)?(?:"([^"]*)"|(\S+))`)
)

// tag is one shortcode or Liquid tag.
type tag struct {
	start, end int
	name       string
	closes     bool
	words      []string          // the arguments without a name
	named      map[string]string // and the others
}

// arg returns the argument with a name, or else the one at a position.
func (t tag) arg(name string, position int) string {
	if position < len(t.words) {
		return cmp.Or(t.named[name], t.words[position])
	}
	return t.named[name]
}

func tagsIn(body string) (tags []tag) {
	for _, at := range templateTag.FindAllStringSubmatchIndex(body, -1) {
		part := groups(body, at)
		t := tag{
			start: at[0], end: at[1], name: strings.ToLower(part[2] + part[5]), closes: part[1]+part[4] != "",
			named: map[string]string{},
		}
		for _, m := range argument.FindAllStringSubmatch(part[3]+part[6], -1) {
			if m[1] == "" {
				t.words = append(t.words, m[2]+m[3])
			} else {
				t.named[m[1]] = m[2] + m[3]
			}
		}
		tags = append(tags, t)
	}
	return tags
}

// ConvertTemplates returns a body with Markdown in place of iframes, and of the shortcodes and Liquid tags that it
// knows. addressOf gives the address of the post with a name from NameOf, or "".
func ConvertTemplates(body string, addressOf func(name string) string) string {
	body = linkFrames(body)
	if !strings.Contains(body, "{{") && !strings.Contains(body, "{%") {
		return body
	}
	c := converter{body: body, inert: inertBytes(body), addressOf: addressOf}
	body = c.convert(tagsIn(body), 0, len(body), 0)
	return escapedShortcode.ReplaceAllString(plainAddresses(linkPosts(body, addressOf)), "$1$2$3")
}

// locksText reports whether a body has a shortcode that puts a part of it behind a password.
func locksText(body string) bool {
	tags := slices.DeleteFunc(tagsIn(body), func(t tag) bool { return !strings.Contains(t.name, "encrypt") })
	if len(tags) == 0 {
		return false
	}
	inert := inertBytes(body)
	return slices.ContainsFunc(tags, func(t tag) bool { return !inert[t.start] })
}

// maxNesting bounds the work on blocks within blocks. Deeper ones stay as text.
const maxNesting = 8

type converter struct {
	body      string
	inert     []bool
	addressOf func(name string) string
}

// convert returns the part of the body between two offsets, in which the tags lie.
func (c converter) convert(tags []tag, from, to, depth int) string {
	var out strings.Builder
	unclosed := map[string]bool{}
	for i := 0; i < len(tags) && depth < maxNesting; i++ {
		t := tags[i]
		if t.closes || c.inert[t.start] || unclosed[t.name] {
			continue
		}
		write, verbatim := blockWriter(t.name)
		if write == nil {
			written := c.inline(t)
			if written != "" {
				out.WriteString(c.body[from:t.start] + written)
				from = t.end
			}
			continue
		}
		last := c.closing(tags, i, verbatim)
		if last < 0 {
			unclosed[t.name] = true
			continue
		}
		inner := c.body[t.end:tags[last].start]
		if !verbatim {
			inner = c.convert(tags[i+1:last], t.end, tags[last].start, depth+1)
		}
		if t.name != "raw" {
			inner = c.asBlock(t, inner, write)
		}
		out.WriteString(c.body[from:t.start] + inner)
		from, i = tags[last].end, last
	}
	return out.String() + c.body[from:to]
}

// closing returns the index of the tag that closes another, or -1.
func (c converter) closing(tags []tag, opening int, verbatim bool) int {
	depth := 1
	for i := opening + 1; i < len(tags); i++ {
		switch t := tags[i]; {
		case t.name != tags[opening].name, !verbatim && c.inert[t.start]:
		case t.closes:
			depth--
		case !verbatim:
			depth++
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// asBlock writes a block on lines of its own, as far indented as its tag was, so that it stays in its list item.
func (c converter) asBlock(t tag, inner string, write func(tag, string) string) string {
	before := c.body[strings.LastIndexByte(c.body[:t.start], '\n')+1 : t.start]
	indent := before[:len(before)-len(strings.TrimLeft(before, " \t"))]
	inner = trimBlankLines(strings.ReplaceAll(inner, "\n"+indent, "\n"))
	block := "\n" + write(t, inner) + "\n"
	if before != indent {
		block = "\n" + block
	}
	return strings.ReplaceAll(block, "\n", "\n"+indent)
}
