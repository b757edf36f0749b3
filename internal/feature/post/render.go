package post

import (
	"context"
	"errors"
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

// Preview returns the HTML that a body would be published with.
func (s *Service) Preview(ctx context.Context, v access.Viewer, body string) (string, error) {
	if err := s.limits.Admit(previews, v); err != nil {
		return "", err
	}
	body, err := text.Block("body", body, MaxBody)
	if err != nil {
		return "", err
	}
	rendered, err := s.Render(ctx, body)
	if err != nil {
		return "", err
	}
	return s.media.Expand(ctx, v.ID, rendered.HTML)
}

// Rendered is what Markdown becomes.
type Rendered struct {
	HTML  string // sanitised
	Prose string // without markup, code blocks or pictures
}

// Render turns a member's checked Markdown into HTML, in which the mentions of members who exist are links.
func (s *Service) Render(ctx context.Context, body string) (Rendered, error) {
	release, err := s.reserve(ctx, body)
	if err != nil {
		return Rendered{}, err
	}
	defer release()
	doc, err := s.markdown.Parse("body", body)
	if err != nil {
		return Rendered{}, err
	}
	members, err := s.resolve(ctx, doc.Mentions())
	if err != nil {
		return Rendered{}, err
	}
	rendered, err := doc.Render(markdown.RenderOptions{Lookup: func(name string) (string, bool) {
		if member := members[text.Fold(name)]; member != nil {
			return site.Mention(member.Username, member.ID), true
		}
		return "", false
	}})
	return Rendered{HTML: rendered.HTML, Prose: doc.Text()}, err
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
	release, err := s.reserve(ctx, body)
	if err != nil {
		return "", err
	}
	defer release()
	return to(body), nil
}

// freeCost is so small, about 2,500 characters, that it is parsed without queueing behind pictures.
const freeCost = 1 << 20

// reserve takes the memory that parsing a body needs from the shared budget.
func (s *Service) reserve(ctx context.Context, body string) (release func(), err error) {
	cost := markdown.Cost(body)
	if cost <= freeCost {
		return func() {}, nil
	}
	return s.memory.Acquire(ctx, cost)
}

// Mentioned returns the members whom a stored body speaks to: those it mentions
// outside quotes and code.
func (s *Service) Mentioned(ctx context.Context, body string) (members []id.ID, err error) {
	if !strings.Contains(body, "@") {
		return nil, nil
	}
	release, err := s.reserve(ctx, body)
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
