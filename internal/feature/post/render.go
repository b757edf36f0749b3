package post

import (
	"context"
	"errors"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/markdown"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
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
	return html, err
}

// Render turns a member's checked Markdown into sanitised HTML, in which the
// mentions of members who exist are links.
func (s *Service) Render(ctx context.Context, body string) (*markdown.Document, string, error) {
	doc, err := s.markdown.Parse("body", body)
	if err != nil {
		return nil, "", err
	}
	profiles := map[string]string{}
	for _, name := range doc.Mentions() {
		member, err := s.accounts.Find(ctx, name)
		switch {
		case err == nil:
			profiles[text.Fold(name)] = site.Profile(member.Username)
		case !errors.Is(err, fault.ErrNotFound):
			return nil, "", err
		}
	}
	html, err := doc.HTML(func(name string) (string, bool) {
		href, ok := profiles[text.Fold(name)]
		return href, ok
	})
	return doc, html, err
}
