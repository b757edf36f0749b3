// Package markdown turns what members write into safe HTML and into plain text.
//
// The dialect is GitHub Flavored Markdown with mentions, formulas, footnotes, callouts and HTML from an allow-list,
// adjusted for scripts that are written without spaces. Other HTML shows as the text it is. Whether a
// source is accepted never depends on the clock, so what was accepted once can
// always be parsed again.
package markdown

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/microcosm-cc/bluemonday"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
)

// Version is raised whenever stored HTML should be made again.
const Version = 1

// Options are the operator's choices.
type Options struct {
	// BaseURL is the site's own address, under which an image is not remote.
	BaseURL string
	// AssetURL is that of its CDN, if it has one. The same holds there.
	AssetURL string
	// RemoteImages shows images from other https hosts instead of linking to them.
	RemoteImages bool
}

// Renderer parses Markdown. It is safe for concurrent use.
type Renderer struct {
	options Options
	policy  func() *bluemonday.Policy
}

// New returns a Renderer.
func New(options Options) *Renderer {
	return &Renderer{options: options, policy: sync.OnceValue(newPolicy)}
}

// Document is parsed Markdown. Its methods are safe for concurrent use.
type Document struct {
	renderer *Renderer
	field    string
	*tree
}

// Parse reads a source that has passed text.Block. Its error is a fault on
// field that names the limit which the source exceeds.
func (r *Renderer) Parse(field, source string) (*Document, error) {
	parsed, refusal := parse(source)
	if refusal != nil {
		return nil, refusal.On(field)
	}
	return &Document{renderer: r, field: field, tree: parsed}, nil
}

// RenderOptions are what differs from one text to the next.
type RenderOptions struct {
	// Lookup returns the address of a member's profile. It is asked once about each of Mentions, and may be nil.
	Lookup func(name string) (href string, ok bool)
	// Language is that of the text, such as "zh", for the titles of callouts.
	Language string
	// Scope is set for a text that shares its page with others, such as a comment. It then has no anchors and no
	// contents, and its footnotes' ids start with Scope.
	Scope string
	// SourceLines gives the outermost blocks a data-line attribute, for a preview that follows the source.
	SourceLines bool
}

// Rendered is a document as HTML.
type Rendered struct {
	HTML     string // sanitised
	Headings []Heading
	Problems []Problem
}

// Problem says why a formula shows its source.
type Problem struct {
	Line   int // from one
	Source string
	Fault  *fault.Error
}

// Render writes the document. If the result would be too large, code loses its colours and the last formulas show
// their source.
func (d *Document) Render(o RenderOptions) (Rendered, error) {
	profiles, most := d.mentions.resolve(o.Lookup), storedLimit(d.source)
	w := d.writer(o, profiles)
	w.document()
	if w.full() || w.out.Len() > most {
		w = d.writer(o, profiles)
		w.highlighter.spent = MaxHighlightTime
		w.formulaLimit = most - w.limit
		w.document()
	}
	if w.full() {
		return Rendered{}, ErrOutputTooLarge.On(d.field).With("max", w.limit)
	}

	var clean strings.Builder
	clean.Grow(w.out.Len())
	err := d.renderer.policy().SanitizeReaderToWriter(strings.NewReader(w.out.String()), &clean)
	if err != nil {
		return Rendered{}, fmt.Errorf("sanitise rendered Markdown: %w", err)
	}
	if clean.Len() > most {
		return Rendered{}, ErrOutputTooLarge.On(d.field).With("max", most)
	}
	return Rendered{HTML: clean.String(), Headings: w.outline, Problems: w.problems}, nil
}

func (d *Document) writer(o RenderOptions, profiles map[string]string) *htmlWriter {
	w := &htmlWriter{
		tree: d.tree, options: d.renderer.options, scope: o.Scope, language: o.Language,
		profiles: profiles, highlighter: highlighter{now: time.Now}, markLines: o.SourceLines,
		limit: htmlLimit(d.source), formulaLimit: storedLimit(d.source),
	}
	if o.Scope == "" {
		w.outline = d.headings()
	}
	return w
}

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
