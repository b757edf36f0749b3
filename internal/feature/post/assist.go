package post

import (
	"context"
	"fmt"
	"time"
	"unicode"

	"plaza/internal/core/access"
	"plaza/internal/core/richtext"
	"plaza/internal/core/text"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/limit"
)

var (
	pastes      = limit.Rule{Name: "paste", Count: 30, Per: time.Minute}
	completions = limit.Rule{Name: "complete_tag", Count: 300, Per: time.Minute}
)

// FromRichText returns HTML from a member's clipboard as Markdown.
func (s *Service) FromRichText(ctx context.Context, v access.Viewer, html string) (richtext.Converted, error) {
	err := s.limits.Admit(pastes, v)
	if err != nil {
		return richtext.Converted{}, err
	}
	release, err := s.reserve(ctx, richtext.Cost(html))
	if err != nil {
		return richtext.Converted{}, err
	}
	defer release()
	return richtext.Convert(html)
}

// CompleteTag returns up to n tags that start with a prefix. Only public posts count, so it reveals nothing.
func (s *Service) CompleteTag(ctx context.Context, v access.Viewer, prefix string, n int64) ([]string, error) {
	err := s.limits.Admit(completions, v)
	if err != nil {
		return nil, err
	}
	prefix, err = text.Line("tags", prefix, MaxTag)
	key := TagKey(prefix)
	if key == "" {
		return nil, err
	}
	tags, err := store.New(s.db).TagsBetween(ctx, store.TagsBetweenParams{
		FirstKey: key, LastKey: key + string(unicode.MaxRune), N: n,
	})
	if err != nil {
		return nil, fmt.Errorf("list the tags with a prefix: %w", err)
	}
	return tags, nil
}
