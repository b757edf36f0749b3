package shortcode

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"plaza/internal/core/markdown"
)

var (
	htmlTag = regexp.MustCompile(`(?i)<(/?)([a-z][\w:-]*|!doctype)(?:\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*)?/?>`)
	// sourceAddress finds the address of a player in the tags within it.
	sourceAddress = regexp.MustCompile(`(?i)<(?:source|embed)\s[^<>]*?\bsrc\s*=\s*["']?([^"'<>]+?)["'>]`)
	texAnnotation = regexp.MustCompile(`(?s)<annotation encoding="application/x-tex">(.*?)</annotation>`)
)

// element is an HTML tag.
type element struct {
	start, end int
	name       string // in lower case
	closes     bool
	partner    *element // the next tag with its name, if that closes it
}

func elementsIn(body string) []element {
	var all []element
	for _, at := range htmlTag.FindAllStringSubmatchIndex(body, -1) {
		name := strings.ToLower(body[at[4]:at[5]])
		if !markdown.AllowsElement(name) || name == "img" {
			all = append(all, element{start: at[0], end: at[1], name: name, closes: at[3] > at[2]})
		}
	}
	next := map[string]*element{}
	for i := range slices.Backward(all) {
		if later := next[all[i].name]; later != nil && later.closes && !all[i].closes {
			all[i].partner = later
		}
		next[all[i].name] = &all[i]
	}
	return all
}

// cleanHTML takes out the HTML that Plaza would print as it was typed. What is only written like a tag, such as the
// <T> of a type or a <name> to fill in, stays.
func (c *converter) cleanHTML(body string) string {
	elements := elementsIn(body)
	if elements == nil {
		return body
	}
	code := findCode(body)
	var out output
	opened := map[string]bool{}
	copied := 0
	for _, e := range elements {
		typed := body[e.start:e.end]
		if e.start < copied || code.has(e.start) || strings.HasSuffix(body[:e.start], `\`) {
			continue
		}
		out.WriteString(body[copied:e.start])
		copied = e.start
		// An indented line within a script looks like code, so the end of a script may too.
		startsLine := isBlank(out.line()) || strings.HasSuffix(out.String(), ">")
		hasAttributes := strings.Contains(typed, "=")
		if e.partner != nil && code.has(e.partner.start) && !startsLine && !hasAttributes {
			e.partner = nil
		}
		isKnown := atom.Lookup([]byte(e.name)) != 0 || strings.ContainsAny(e.name, "-:!")
		if !isKnown || !hasAttributes && e.partner == nil && e.name != "!doctype" && (!e.closes || !opened[e.name]) {
			continue
		}
		opened[e.name] = true
		copied = e.end
		if e.closes {
			continue
		}
		inner, stop := "", e.end
		if e.partner != nil {
			inner, stop = body[e.end:e.partner.start], e.partner.end
		}
		written, isWhole := c.convertElement(e.name, typed, inner)
		if isWhole {
			copied = stop
		}
		out.WriteString(written)
	}
	return out.String() + body[copied:]
}

// convertElement returns what stands in place of a start tag, and whether it also stands for the element's content.
func (c *converter) convertElement(name, typed, inner string) (written string, isWhole bool) {
	attributes := attributesOf(typed)
	switch name {
	case "img":
		if lazy := cmp.Or(attributes["data-src"], attributes["data-original"]); lazy != "" {
			return picture{address: lazy, alt: attributes["alt"]}.markdown(), false
		}
		return typed, false
	case "script":
		return c.convertScript(typed, attributes, inner), true
	case "style", "link":
		c.losses.add(typed, "a style sheet is left out")
		return "", name == "style"
	case "svg", "canvas", "template", "head", "select", "textarea", "map":
		c.losses.add(typed, "the element <%s> is left out", name)
		return "", true
	case "iframe", "video", "audio", "embed", "object":
		return c.convertPlayer(name, typed, attributes, inner), true
	case "math":
		if tex := texAnnotation.FindStringSubmatch(inner); tex != nil {
			return "$" + oneLine(html.UnescapeString(tex[1])) + "$", true
		}
	case "input":
		if _, isChecked := attributes["checked"]; attributes["type"] == "checkbox" {
			return map[bool]string{true: "☑", false: "☐"}[isChecked], false
		}
	}
	if slices.Contains([]string{"form", "input", "button", "math", "progress", "meter"}, name) ||
		strings.Contains(name, "-") {
		c.losses.add(typed, "the element <%s> does not work here; only its text is kept", name)
	}
	return "", false
}

func (c *converter) convertScript(typed string, attributes map[string]string, inner string) string {
	kind, address := attributes["type"], attributes["src"]
	switch {
	case strings.HasPrefix(kind, "math/tex") && strings.Contains(kind, "display"):
		return "\n$$\n" + strings.TrimSpace(inner) + "\n$$\n"
	case strings.HasPrefix(kind, "math/tex"):
		return "$" + oneLine(inner) + "$"
	case strings.HasPrefix(withScheme(address), embedPages["gist"]):
		gist, _, _ := strings.Cut(address, ".js")
		return link("", gist)
	}
	c.losses.add(typed, "a script is left out")
	return ""
}

func (c *converter) convertPlayer(name, typed string, attributes map[string]string, inner string) string {
	address := cmp.Or(attributes["src"], attributes["data-src"], attributes["data"])
	if within := sourceAddress.FindStringSubmatch(inner); within != nil && address == "" {
		address = html.UnescapeString(within[1])
	}
	label := escape(attributes["title"])
	switch {
	case address == "":
		c.losses.add(typed, "the element <%s> is left out", name)
		return ""
	case name == "iframe" && isVideoPage(address): // Plaza shows it as a card
		return `<iframe src="` + html.EscapeString(withScheme(address)) + `"></iframe>`
	case pictureName.MatchString(address):
		return picture{address: address, alt: attributes["title"]}.markdown()
	}
	c.losses.add(typed, "the element <%s> became a link", name)
	return link(label, address)
}

func attributesOf(tag string) map[string]string {
	tokens := html.NewTokenizer(strings.NewReader(tag))
	tokens.Next()
	values := map[string]string{}
	for _, attribute := range tokens.Token().Attr {
		values[attribute.Key] = strings.TrimSpace(attribute.Val)
	}
	return values
}

func isVideoPage(address string) bool { return markdown.IsVideo(withScheme(address)) }

var (
	// blockStart captures the indentation and the name of an element that starts a block of HTML.
	blockStart = regexp.MustCompile(`^([ \t]*)<(div|center|figure|section|table|p|ul|ol|dl|blockquote)[\s>]`)
	codeStart  = regexp.MustCompile("```|~~~|<pre|\\{[{<% -]+(highlight|code|mermaid)")
)

// flattenHTML takes the indentation off the lines within a block of HTML. Below a blank line, Plaza would read them as
// code. To kramdown such a block ends with its element, and to the others at a blank line.
func (c *converter) flattenHTML(body string) string {
	if !strings.Contains(body, "<") {
		return body
	}
	var out []string
	var indent, name string
	depth := 0
	for _, l := range linesOf(body) {
		if depth > 0 {
			if codeStart.MatchString(l.text) || isBlank(l.text) && c.Dialect != Jekyll {
				depth = 0
			} else if rest, found := strings.CutPrefix(l.text, indent); found && !isBlank(rest) {
				l.text = indent + strings.TrimLeft(rest, " \t")
			}
		} else if start := blockStart.FindStringSubmatch(l.text); start != nil && !l.isCode {
			indent, name, depth = start[1], start[2], 0
		} else {
			name = ""
		}
		if name != "" && !isBlank(l.text) && !codeStart.MatchString(l.text) {
			opened := strings.Count(l.text, "<"+name+" ") + strings.Count(l.text, "<"+name+">")
			depth += opened - strings.Count(l.text, "</"+name+">")
		}
		if strings.Contains(l.text, "markdown=") {
			depth = 0
		}
		out = append(out, l.text)
	}
	return strings.Join(out, "\n")
}
