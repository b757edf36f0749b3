package postfile

import (
	"cmp"
	"html"
	"slices"
	"strings"
)

// blockWriter returns what writes the Markdown for a tag that has an end, or nil. verbatim says that the tags within
// it are text.
func blockWriter(name string) (write func(t tag, inner string) string, verbatim bool) {
	switch name {
	case "raw":
		return func(_ tag, inner string) string { return inner }, true
	case "highlight", "codeblock", "code":
		return writeCode, true
	case "blockquote", "quote":
		return writeQuotation, false
	case "pullquote", "center-quote", "centerquote", "cq":
		return func(_ tag, inner string) string { return quoted(inner) }, false
	case "admonition", "note", "notice", "callout", "alert", "hint":
		return writeCallout, false
	case "details":
		return writeDetails, false
	}
	return nil, false
}

func writeCode(t tag, code string) string {
	var language string
	if t.name == "highlight" {
		language = t.arg("lang", 0)
	}
	var caption []string
	for _, word := range t.words {
		option, value, _ := strings.Cut(word, ":")
		switch {
		case option == "lang":
			language = value
		case t.name != "highlight" && (value == "" || strings.HasPrefix(value, "//")):
			caption = append(caption, word)
		}
	}
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return strings.TrimLeft(strings.Join(caption, " ")+"\n\n", "\n") + fence + language + "\n" + code + "\n" + fence
}

func quoted(text string) string { return "> " + strings.ReplaceAll(text, "\n", "\n> ") }

func writeQuotation(t tag, inner string) string {
	source := strings.Join(t.words, " ")
	if source == "" {
		return quoted(inner)
	}
	return quoted(inner + "\n\n— " + source)
}

// calloutKinds has Plaza's kind for each of those that themes have.
var calloutKinds = map[string]string{
	"note": "NOTE", "info": "NOTE", "abstract": "NOTE", "todo": "NOTE", "question": "NOTE", "example": "NOTE",
	"quote": "NOTE", "default": "NOTE", "primary": "NOTE", "tip": "TIP", "success": "TIP", "important": "IMPORTANT",
	"warning": "WARNING", "caution": "CAUTION", "danger": "CAUTION", "failure": "CAUTION", "error": "CAUTION",
	"bug": "CAUTION",
}

func writeCallout(t tag, inner string) string {
	kind := calloutKinds[strings.ToLower(t.arg("type", 0))]
	words := t.words
	if kind != "" && t.named["type"] == "" {
		words = words[1:]
	}
	// A switch after the title says whether the box starts open.
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "true" || word == "false" })
	title := cmp.Or(t.named["title"], strings.Join(words, " "))
	return quoted(strings.TrimSpace("[!"+cmp.Or(kind, "NOTE")+"] "+title) + "\n" + inner)
}

func writeDetails(t tag, inner string) string {
	summary := cmp.Or(t.named["title"], t.arg("summary", 0))
	if summary != "" {
		summary = "<summary>" + html.EscapeString(summary) + "</summary>"
	}
	return "<details>" + summary + "\n\n" + inner + "\n\n</details>"
}

// embedPages has the start of the address of what each tag embeds.
var embedPages = map[string]string{
	"youtube": "https://www.youtube.com/watch?v=", "vimeo": "https://vimeo.com/",
	"bilibili": "https://www.bilibili.com/video/", "gist": "https://gist.github.com/",
	"jsfiddle": "https://jsfiddle.net/",
}

// inline returns the Markdown for a tag without an end, or "" if it is unknown.
func (c converter) inline(t tag) string {
	first := t.arg("id", 0)
	rest := strings.Join(t.words[min(1, len(t.words)):], " ")
	switch {
	case t.name == "gist" && rest != "" && c.body[t.start+1] == '{': // Hugo's has the owner first
		return embedPages[t.name] + first + "/" + t.words[1]
	case embedPages[t.name] != "" && first != "":
		return embedPages[t.name] + first
	case t.name == "post_link" && first != "":
		return linkOrLabel(escapeLabel(cmp.Or(strings.Trim(rest, "'"), first)), c.addressOf(NameOf(first)))
	case t.name == "asset_link" && first != "":
		return linkOrLabel(escapeLabel(cmp.Or(rest, first)), first)
	case t.name == "link" && c.body[t.start+1] == '{' && t.arg("href", 0) != "":
		return linkOrLabel(escapeLabel(cmp.Or(t.arg("content", 1), t.arg("href", 0))), t.arg("href", 0))
	}
	return ""
}
