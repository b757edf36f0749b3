package search

import (
	"context"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/post"
)

// MaxSuggestions is how many titles are suggested.
const MaxSuggestions = 8

// Suggestion is a title, and the newest post that has it.
type Suggestion struct {
	Text string
	Post id.ID
}

// Suggest returns the distinct titles that start with a prefix, the newest first.
func (s *Service) Suggest(ctx context.Context, v access.Viewer, prefix string) ([]Suggestion, error) {
	prefix, err := s.admit(ctx, suggestions, v, prefix)
	asked := question{method: byTitle, spelt: firstChars(spelling(prefix), maxSpelt)}
	if asked.spelt == "" || err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	list, err := fill(ctx, s, asked, page.Request{Limit: MaxSuggestions},
		func(_ *ranking, ids []id.ID) ([]*post.Post, error) {
			posts, err := s.posts.LoadMatching(ctx, v, ids, post.Filter{})
			if err != nil {
				return nil, err
			}
			for i, p := range posts {
				if p == nil {
					continue
				}
				if title := spelling(p.Title); strings.HasPrefix(title, asked.spelt) && !seen[title] {
					seen[title] = true
				} else {
					posts[i] = nil
				}
			}
			return posts, nil
		})
	if err != nil {
		return nil, err
	}
	titles := make([]Suggestion, len(list.Items))
	for i, p := range list.Items {
		titles[i] = Suggestion{Text: p.Title, Post: p.ID}
	}
	return titles, nil
}
