package post

import (
	"cmp"
	"context"
	"strings"
	"time"

	"golang.org/x/text/language"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/core/text"
)

// The length of a post's fields, in characters.
const (
	MaxTitle   = 300
	MaxSummary = 1000
	MaxBody    = 200_000
	MaxKey     = 128
)

// Content is all that an author decides about a post.
type Content struct {
	Title, Summary, Body string
	Tags                 []string
	Section              string    // a slug, or empty
	Visibility           string    // public if empty
	TierID               id.ID     // whom a paid post is for, or 0 for all who pay its author
	MediaIDs             []id.ID   // a gallery, or with a video among them a post of that kind
	CoverID              id.ID     // an image for its card, or 0 for the first one it has
	Slug                 string    // follows the title if empty
	Language             string    // inferred if empty
	SeriesID             id.ID     // one of the author's, or 0
	PublishAt            time.Time // when it is to come out; at once if that is zero or has passed
	CommentsClosed       bool
	Question             bool
	Draft                bool
	// Unfinished marks the editor's own saves of a draft, which keep what was
	// typed even before it has a title.
	Unfinished bool
	// ClientKey, if set, tells a new post from the same one sent again.
	ClientKey string
}

// composed is Content that has been checked and rendered, ready to store.
type composed struct {
	Content

	state              access.State
	visibility, chosen access.Visibility
	// verdict is the filter's on this very text, and moderation all that applies.
	verdict, moderation access.Moderation
	rendered            Rendered
	teaser              teaser // of a paid post
	slug                string // in force
	outline             string
	autosave, imported  bool
	video               id.ID
	uses                []id.ID // all its uploads, the one for its card first
}

func (s *Service) compose(ctx context.Context, author id.ID, c Content, old *Card) (*composed, error) {
	p, err := s.clean(ctx, c)
	if err != nil {
		return nil, err
	}
	return p, s.renderBody(ctx, author, p, old)
}

func (s *Service) clean(ctx context.Context, c Content) (*composed, error) {
	p := &composed{Content: c, state: access.Published, autosave: c.Draft && c.Unfinished}
	if c.Draft {
		p.state = access.Draft
	}
	var err error
	p.Title, err = text.Line("title", c.Title, MaxTitle)
	if err != nil {
		return nil, err
	}
	if p.Title == "" && (!c.Draft || !c.Unfinished) {
		return nil, text.ErrBlank.On("title")
	}
	p.Summary, err = text.Line("summary", c.Summary, MaxSummary)
	if err != nil {
		return nil, err
	}
	p.Body, err = text.Block("body", c.Body, MaxBody)
	if err != nil {
		return nil, err
	}
	p.Tags, err = ParseTags(c.Tags)
	if err != nil {
		return nil, err
	}
	p.visibility, err = access.ParseVisibility(cmp.Or(c.Visibility, string(access.Public)))
	if err != nil {
		return nil, err
	}
	p.chosen = p.visibility
	p.Slug, err = parseSlug(c.Slug)
	if err != nil {
		return nil, err
	}
	p.slug = p.Slug
	if p.slug == "" && !c.Draft {
		p.slug = slugOf(p.Title)
	}
	p.Language, err = parseLanguage(c.Language)
	if err != nil {
		return nil, err
	}
	err = p.schedule(s.db.Now())
	if err != nil {
		return nil, err
	}
	if err := checkKey(c.ClientKey); err != nil {
		return nil, err
	}
	return p, s.checkSection(ctx, c.Section)
}

func (s *Service) renderBody(ctx context.Context, author id.ID, p *composed, old *Card) error {
	err := s.chooseTier(ctx, author, p, old)
	if err != nil {
		return err
	}
	err = s.fileUnder(ctx, author, p, old)
	if err != nil {
		return err
	}
	p.rendered, err = s.render(ctx, p.Content, markdown.RenderOptions{}, nil)
	if err != nil {
		return err
	}
	p.outline, err = p.rendered.outline()
	if err != nil {
		return err
	}
	if err := s.attach(ctx, author, p, old); err != nil {
		return err
	}
	return s.renderTeaser(ctx, author, p, nil)
}

var errLanguage = fault.New(fault.Invalid, "invalid_language",
	"The language must be a code such as en, zh or zh-TW.").On("language")

// parseLanguage returns the usual spelling of a language's code. An empty one is inferred from the text.
func parseLanguage(code string) (string, error) {
	const longest = 35
	code = strings.TrimSpace(code)
	if code == "" {
		return "", nil
	}
	if len(code) > longest {
		return "", errLanguage
	}
	tag, err := language.Parse(code)
	if err != nil || tag == language.Und || len(tag.Extensions()) > 0 {
		return "", errLanguage
	}
	return tag.String(), nil
}
