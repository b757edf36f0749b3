package post

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
	"plaza/internal/feature/account"
	"plaza/internal/infra/limit"
)

var previews = limit.Rule{Name: "preview", Count: 120, Per: time.Minute}

// The length of an excerpt, in characters. An author who ends it with <!--more--> may have a longer one.
const (
	excerptLength = 140
	leadLength    = 400
)

// Rendered is what Markdown becomes.
type Rendered struct {
	markdown.Rendered

	Excerpt  string // without markup
	Language string // inferred
	Words    int
}

// Preview returns what a post's title, body and language would be published as. The outermost blocks of its HTML
// name their lines.
func (s *Service) Preview(ctx context.Context, v access.Viewer, c Content) (Rendered, error) {
	err := s.limits.Admit(previews, v)
	if err != nil {
		return Rendered{}, err
	}
	c.Body, err = text.Block("body", c.Body, MaxBody)
	if err != nil {
		return Rendered{}, err
	}
	rendered, err := s.render(ctx, c, markdown.RenderOptions{SourceLines: true}, nil)
	if err != nil {
		return Rendered{}, err
	}
	rendered.HTML, err = s.media.Expand(ctx, v.ID, rendered.HTML)
	return rendered, err
}

// Render is for the checked Markdown of something that shares its page, such as a comment. It has no anchors,
// excerpt or count of words, and its footnotes get ids of their own.
func (s *Service) Render(ctx context.Context, body string) (Rendered, error) {
	scope := fmt.Sprintf("n%08x", crc32.ChecksumIEEE([]byte(body)))
	return s.render(ctx, Content{Body: body}, markdown.RenderOptions{Scope: scope}, nil)
}

// RenderPage is Render for a text that has a page to itself, so its headings keep their plain ids.
func (s *Service) RenderPage(ctx context.Context, body string) (Rendered, error) {
	return s.render(ctx, Content{Body: body}, markdown.RenderOptions{}, nil)
}

// render makes links of the mentions of members who exist. A name in linked keeps the address that it has there.
func (s *Service) render(
	ctx context.Context, c Content, options markdown.RenderOptions, linked map[string]string,
) (Rendered, error) {
	release, err := s.reserve(ctx, markdown.Cost(c.Body))
	if err != nil {
		return Rendered{}, err
	}
	defer release()
	doc, err := s.markdown.Parse("body", c.Body)
	if err != nil {
		return Rendered{}, err
	}
	members, err := s.resolve(ctx, doc.Mentions())
	if err != nil {
		return Rendered{}, err
	}
	prose := doc.Text()
	r := Rendered{Language: text.Language(c.Title + " " + prose)}
	if options.Scope == "" {
		r.Words, r.Excerpt = doc.Words(), excerptOf(doc, c.Summary, prose)
	}

	options.Language = cmp.Or(c.Language, r.Language)
	options.Lookup = func(name string) (string, bool) {
		href := linked[text.Fold(name)]
		if member := members[text.Fold(name)]; member != nil && href == "" {
			href = site.Mention(member.Username, member.ID)
		}
		return href, href != ""
	}
	r.Rendered, err = doc.Render(options)
	return r, err
}

func excerptOf(doc *markdown.Document, summary, prose string) string {
	if summary != "" {
		return text.Excerpt(summary, excerptLength)
	}
	if lead, marked := doc.Lead(); marked && lead != "" {
		return text.Excerpt(lead, leadLength)
	}
	return text.Excerpt(prose, excerptLength)
}

// outline returns the headings that a post's page lists, as they are stored.
func (r Rendered) outline() (string, error) {
	const mostHeadings, headingLength = 300, 120
	if len(r.Headings) == 0 {
		return "", nil
	}
	headings := slices.Clone(r.Headings[:min(len(r.Headings), mostHeadings)])
	for i := range headings {
		headings[i].Text = text.Excerpt(headings[i].Text, headingLength)
	}
	encoded, err := json.Marshal(headings)
	if err != nil {
		return "", fmt.Errorf("encode a post's outline: %w", err)
	}
	return string(encoded), nil
}

// WithoutNotes returns stored Markdown as others than its author get it.
func (s *Service) WithoutNotes(ctx context.Context, body string) (string, error) {
	if !markdown.MayHaveNotes(body) {
		return body, nil
	}
	return s.convert(ctx, body, markdown.WithoutNotes)
}

// PlainText returns the words of stored Markdown.
func (s *Service) PlainText(ctx context.Context, body string) (string, error) {
	return s.convert(ctx, body, markdown.PlainText)
}

func (s *Service) convert(ctx context.Context, body string, to func(string) string) (string, error) {
	release, err := s.reserve(ctx, markdown.Cost(body))
	if err != nil {
		return "", err
	}
	defer release()
	return to(body), nil
}

// freeCost is so small, about 2,500 characters, that it is parsed without queueing behind pictures.
const freeCost = 1 << 20

// reserve takes the memory that converting a text needs from the shared budget.
func (s *Service) reserve(ctx context.Context, cost int64) (release func(), err error) {
	if cost <= freeCost {
		return func() {}, nil
	}
	return s.memory.Acquire(ctx, cost)
}

// Mentioned returns the members whom a stored body speaks to: those it mentions
// outside quotes and code.
func (s *Service) Mentioned(ctx context.Context, body string) (members []id.ID, err error) {
	if !strings.ContainsAny(body, "@＠") {
		return nil, nil
	}
	release, err := s.reserve(ctx, markdown.Cost(body))
	if err != nil {
		return nil, err
	}
	defer release()
	doc, err := s.markdown.Parse("body", body)
	if err != nil {
		return nil, err
	}
	named, err := s.resolve(ctx, doc.Mentions())
	if err != nil {
		return nil, err
	}
	for _, name := range doc.Addressed(func(name string) bool { return named[text.Fold(name)] != nil }) {
		members = append(members, named[text.Fold(name)].ID)
	}
	return members, nil
}

// resolve returns the members with some names, by the folded name.
func (s *Service) resolve(ctx context.Context, names []string) (map[string]*account.Member, error) {
	members := map[string]*account.Member{}
	for _, name := range names {
		member, err := s.accounts.Find(ctx, name)
		switch {
		case err == nil:
			members[text.Fold(name)] = member
		case !errors.Is(err, fault.ErrNotFound):
			return nil, err
		}
	}
	return members, nil
}
