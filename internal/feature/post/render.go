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
	_, html, err := s.Render(ctx, body)
	if err != nil {
		return "", err
	}
	return s.media.Expand(ctx, v.ID, html)
}

// Render turns a member's checked Markdown into sanitised HTML, in which the
// mentions of members who exist are links.
func (s *Service) Render(ctx context.Context, body string) (*markdown.Document, string, error) {
	doc, err := s.markdown.Parse("body", body)
	if err != nil {
		return nil, "", err
	}
	members, err := s.resolve(ctx, doc.Mentions())
	if err != nil {
		return nil, "", err
	}
	html, err := doc.HTML(func(name string) (string, bool) {
		if member := members[text.Fold(name)]; member != nil {
			return site.Mention(member.Username, member.ID), true
		}
		return "", false
	})
	return doc, html, err
}

// Addressed returns the members whom a stored body speaks to: those it mentions
// outside quotes and code.
func (s *Service) Addressed(ctx context.Context, body string) (members []id.ID, err error) {
	if !strings.Contains(body, "@") {
		return nil, nil
	}
	doc, err := s.markdown.Parse("body", body)
	if err != nil {
		return nil, err
	}
	named, err := s.resolve(ctx, doc.Addressed())
	for _, member := range named {
		members = append(members, member.ID)
	}
	return members, err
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
