package shortcode

import (
	"cmp"
	"regexp"
	"strings"
)

// syntax is the kind of brackets around a tag.
type syntax int

const (
	hugoTag   syntax = iota // {{< name >}} or {{% name %}}
	liquidTag               // {% name %}, in Jekyll and Hexo
	variable                // {{ name }}
)

// maxTagBytes bounds one tag. A longer one is text.
const maxTagBytes = 16 << 10

// tag is one shortcode, Liquid tag or variable.
type tag struct {
	start, end int
	syntax     syntax
	name       string // in lower case, and empty for a variable
	text       string // what follows the name
	closes     bool
	isEmpty    bool // it closes itself
}

var (
	hugoName   = regexp.MustCompile(`^\s*(/?)\s*(\pL[\pL\d_./-]*)`)
	liquidName = regexp.MustCompile(`^\s*((?:end_?)?)([A-Za-z][\w-]*)`)
)

// finder finds strings from offsets that only grow. It remembers each answer, so that a text full of brackets that
// are never closed is still read once.
type finder struct {
	text  string
	found map[string]int
}

// next returns the offset of a string, or the text's length.
func (f finder) next(s string, from int) int {
	at, known := f.found[s]
	if known && at >= from {
		return at
	}
	at = len(f.text)
	if i := strings.Index(f.text[min(from, at):], s); i >= 0 {
		at = from + i
	}
	f.found[s] = at
	return at
}

// scan returns the tags of a text, in code too.
func scan(text string) (tags []tag) {
	f := finder{text, map[string]int{}}
	for from := 0; ; {
		start := min(f.next("{{", from), f.next("{%", from))
		if start == len(text) {
			return tags
		}
		opener, closer := "{{", "}}"
		switch rest := text[start:]; {
		case strings.HasPrefix(rest, "{{<"):
			opener, closer = "{{<", ">}}"
		case strings.HasPrefix(rest, "{{%"):
			opener, closer = "{{%", "%}}"
		case strings.HasPrefix(rest, "{%"):
			opener, closer = "{%", "%}"
		}
		from = start + len(opener)
		stop := f.next(closer, from)
		if stop == len(text) || stop-start > maxTagBytes || f.next(opener, from) < stop {
			continue
		}
		t, ok := readTag(opener, text[from:stop])
		if ok {
			t.start, t.end = start, stop+len(closer)
			tags, from = append(tags, t), t.end
		}
	}
}

func readTag(opener, content string) (t tag, ok bool) {
	pattern := hugoName
	switch opener {
	case "{{":
		content = strings.TrimSpace(strings.Trim(content, "-"))
		return tag{syntax: variable, text: content}, expression.MatchString(content)
	case "{%":
		t.syntax, pattern, content = liquidTag, liquidName, strings.Trim(content, "-")
	default:
		content, t.isEmpty = strings.CutSuffix(strings.TrimSpace(content), "/")
	}
	name := pattern.FindStringSubmatch(content)
	if name == nil {
		return t, false
	}
	t.closes, t.name, t.text = name[1] != "", strings.ToLower(name[2]), strings.TrimSpace(content[len(name[0]):])
	return t, true
}

// arguments are those of a tag, without their quotes.
type arguments struct {
	words  []string          // those without a name
	named  map[string]string // by their names in lower case
	isBare map[string]bool   // a named one had no quotes, so to Liquid it is a variable
}

var argument = regexp.MustCompile(
	`(?s)(?:([A-Za-z][\w-]*)\s*=\s*)?(?:"((?:\\.|[^"\\])*)"|'([^']*)'(?:\s|$)|` + "`([^`]*)`" + `|(\S+))`)

func readArguments(text string) arguments {
	a := arguments{named: map[string]string{}, isBare: map[string]bool{}}
	for _, m := range argument.FindAllStringSubmatch(text, -1) {
		value := strings.ReplaceAll(m[2], `\"`, `"`) + m[3] + m[4] + m[5]
		if name := strings.ToLower(m[1]); name == "" {
			a.words = append(a.words, value)
		} else {
			a.named[name], a.isBare[name] = value, m[5] != ""
		}
	}
	return a
}

// get returns the first of the named arguments that is there.
func (a arguments) get(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, a.named[name])
	}
	return value
}

// word returns the argument at a position, or "".
func (a arguments) word(position int) string {
	if position < len(a.words) {
		return a.words[position]
	}
	return ""
}

// rest joins the arguments from a position on.
func (a arguments) rest(position int) string {
	return strings.Join(a.words[min(position, len(a.words)):], " ")
}
