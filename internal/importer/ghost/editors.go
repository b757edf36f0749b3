package ghost

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	mdhtml "github.com/yuin/goldmark/renderer/html"
)

// renderer writes the HTML that Ghost makes of its editors' formats, for a post that was exported without it.
type renderer struct {
	strings.Builder
	losses []string
}

func (r *renderer) write(parts ...string) { fmt.Fprint(r, strings.Join(parts, "")) }

func (r *renderer) render(column, text string) error {
	switch column {
	case "html":
		r.write(text)
		return nil
	case "markdown":
		return r.markdown(text)
	}
	var document node
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		return fmt.Errorf("its %s is broken: %w", column, err)
	}
	if column == "lexical" {
		return r.lexical(document.node("root"))
	}
	return r.mobiledoc(document)
}

func (r *renderer) markdown(text string) error {
	var out bytes.Buffer
	err := goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Footnote),
		goldmark.WithRendererOptions(mdhtml.WithUnsafe(), mdhtml.WithHardWraps()),
	).Convert([]byte(text), &out)
	if err != nil {
		return fmt.Errorf("read its Markdown: %w", err)
	}
	r.write(out.String())
	return nil
}

// node is an object of either editor. What it lacks, or has of another type, reads as empty.
type node map[string]any

func (n node) text(key string) string { return as[string](n[key]) }

func (n node) escaped(key string) string { return html.EscapeString(n.text(key)) }

func (n node) node(key string) node { return as[map[string]any](n[key]) }

func (n node) list(key string) []any { return as[[]any](n[key]) }

func as[T any](v any) T {
	t, _ := v.(T)
	return t
}

// at returns an item of a list, or the zero value.
func at[T any](list []any, i int) (item T) {
	if i < 0 || i >= len(list) {
		return item
	}
	return as[T](list[i])
}

func index(list []any, i int) int { return int(at[float64](list, i)) }

var (
	blockTags  = strings.Fields("p h1 h2 h3 h4 h5 h6 blockquote aside ul ol")
	inlineTags = strings.Fields("a b strong i em s u code sub sup mark")
	// The tag for each bit of Lexical's format, from the lowest.
	formatTags = strings.Fields("strong em s u code sub sup mark")
)

func blockTag(name string) string {
	name = strings.ToLower(name)
	if name == "aside" {
		return "blockquote"
	}
	if slices.Contains(blockTags, name) {
		return name
	}
	return "p"
}

func (r *renderer) lexical(n node) error {
	var tag, attributes string
	switch kind := strings.TrimPrefix(n.text("type"), "extended-"); kind {
	case "root", "":
	case "text", "tk":
		text := n.escaped("text")
		for bit, name := range formatTags {
			if int(as[float64](n["format"]))&(1<<bit) != 0 {
				text = "<" + name + ">" + text + "</" + name + ">"
			}
		}
		r.write(text)
	case "linebreak":
		r.write("<br>")
	case "tab", "zwnj":
		r.write(n.escaped("text"))
	case "paragraph", "heading", "list":
		tag = blockTag(n.text("tag"))
		if start := as[float64](n["start"]); start > 1 {
			attributes = fmt.Sprintf(` start="%.0f"`, start)
		}
	case "quote", "aside":
		tag = "blockquote"
	case "listitem":
		// A nested list is an item of its own, and the converter joins it to the one before.
		if first := node(at[map[string]any](n.list("children"), 0)); first.text("type") != "list" {
			tag = "li"
		}
	case "link", "autolink":
		tag, attributes = "a", ` href="`+n.escaped("url")+`"`
	default:
		return r.card(kind, n)
	}
	if tag != "" {
		r.write("<", tag, attributes, ">")
		defer r.write("</", tag, ">")
	}
	for _, child := range n.list("children") {
		if err := r.lexical(as[map[string]any](child)); err != nil {
			return err
		}
	}
	return nil
}

// The kinds of Mobiledoc's sections.
const (
	markupSection = 1
	imageSection  = 2
	listSection   = 3
	cardSection   = 10
)

func (r *renderer) mobiledoc(document node) error {
	for _, each := range document.list("sections") {
		if err := r.checkSize(); err != nil {
			return err
		}
		section := as[[]any](each)
		tag := blockTag(at[string](section, 1))
		switch index(section, 0) {
		case markupSection:
			r.markers(document, tag, at[[]any](section, 2))
		case imageSection:
			r.picture(node{"src": at[string](section, 1)})
		case listSection:
			r.write("<", tag, ">")
			for _, item := range at[[]any](section, 2) {
				r.markers(document, "li", as[[]any](item))
			}
			r.write("</", tag, ">")
		case cardSection:
			card := at[[]any](document.list("cards"), index(section, 1))
			if err := r.card(at[string](card, 0), at[map[string]any](card, 1)); err != nil {
				return err
			}
		}
	}
	return r.checkSize()
}

// markers writes an element with Mobiledoc's runs of text: each is [kind, markups to open, how many to close, value].
func (r *renderer) markers(document node, tag string, markers []any) {
	r.write("<", tag, ">")
	var open []string
	for _, each := range markers {
		marker := as[[]any](each)
		opened := at[[]any](marker, 1)
		for i := 0; i < len(opened) && r.checkSize() == nil; i++ {
			markup := at[[]any](document.list("markups"), index(opened, i))
			name, attributes := strings.ToLower(at[string](markup, 0)), at[[]any](markup, 1)
			if !slices.Contains(inlineTags, name) {
				name = "span"
			}
			r.write("<", name)
			if href := slices.IndexFunc(attributes, func(v any) bool { return as[string](v) == "href" }); href >= 0 {
				r.write(` href="`, html.EscapeString(at[string](attributes, href+1)), `"`)
			}
			r.write(">")
			open = append(open, name)
		}
		if index(marker, 0) == 0 {
			r.write(html.EscapeString(at[string](marker, 3)))
		} else if r.checkSize() == nil {
			atom := at[[]any](document.list("atoms"), index(marker, 3))
			r.write(cmp.Or(html.EscapeString(at[string](atom, 1)), "<br>"))
		}
		for range min(index(marker, 2), len(open)) {
			r.write("</", open[len(open)-1], ">")
			open = open[:len(open)-1]
		}
	}
	r.write("</", tag, ">")
}
