package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/terms"
	"plaza/internal/feature/post"
	"plaza/internal/feature/search/internal/store"
	"plaza/internal/infra/budget"
)

// Hit is a post that was found. Its highlights are escaped HTML whose only tag is <mark>.
type Hit struct {
	*post.Post

	TitleHTML, SnippetHTML string
}

// Posts lists the public posts that have all or most of a query, the best first.
// If the viewer may see none, as is usual for a whole question, it lists those that have some.
func (s *Service) Posts(
	ctx context.Context, v access.Viewer, q Query, req page.Request,
) (list page.List[*Hit], err error) {
	q.Text, err = s.admit(ctx, searches, v, q.Text)
	if err != nil {
		return list, err
	}
	f, err := s.checkFilter(ctx, v, q)
	if err != nil || f.impossible() || len(terms.Words(q.Text)) == 0 {
		return list, err
	}
	asked := listing{question: question{method: byText, text: q.Text, filter: f}}
	list, err = fill(ctx, s, asked, req, func(r *ranking, ids []id.ID) ([]*Hit, error) {
		return s.hits(ctx, v, ids, f, r, func(found terms.Set) bool { return r.reading.closeTo(r.in(found)) })
	})
	nothing := err == nil && req.Cursor == "" && len(list.Items) == 0 && list.Next == ""
	// A cursor opens only for the listing that made it.
	if !nothing && !errors.Is(err, page.ErrCursor) {
		return list, err
	}
	asked.weak = true
	return fill(ctx, s, asked, req, func(r *ranking, ids []id.ID) ([]*Hit, error) {
		return s.hits(ctx, v, ids, f, r, func(found terms.Set) bool {
			return slices.ContainsFunc(r.chosen, r.in(found))
		})
	})
}

// hits returns one hit per id, nil where the viewer may not see the post or it
// no longer passes the filter or has enough of the terms.
func (s *Service) hits(
	ctx context.Context, v access.Viewer, ids []id.ID, f filter, r *ranking, enough func(terms.Set) bool,
) ([]*Hit, error) {
	posts, err := s.posts.LoadMatching(ctx, v, ids, f.Filter)
	if err != nil {
		return nil, err
	}
	for i, p := range posts {
		if p != nil && !f.matches(p.Card) {
			posts[i] = nil
		}
	}
	hits := make([]*Hit, 0, len(ids))
	for len(posts) > 0 {
		n, bytes := 0, 0
		for ; n < len(posts) && bytes < page.MaxBytes; n++ {
			if posts[n] != nil {
				bytes += posts[n].BodyBytes
			}
		}
		err = budget.Expect(ctx, bytes)
		if err != nil {
			return nil, err
		}
		some, err := s.highlightAll(ctx, posts[:n], r, enough)
		if err != nil {
			return nil, err
		}
		hits, posts = append(hits, some...), posts[n:]
	}
	return hits, nil
}

// highlightAll holds the bodies of all its posts at once.
func (s *Service) highlightAll(
	ctx context.Context, posts []*post.Post, r *ranking, enough func(terms.Set) bool,
) ([]*Hit, error) {
	revisions := make([]revision, 0, len(posts))
	for _, p := range posts {
		if p != nil {
			revisions = append(revisions, revision{p.ID, p.Version})
		}
	}
	bodies, err := s.bodies.GetMany(ctx, revisions)
	if err != nil {
		return nil, err
	}
	hits := make([]*Hit, len(posts))
	for i, p := range posts {
		if p == nil {
			continue
		}
		// There is no body if the post was edited this very moment.
		if body := bodies[0]; body != nil {
			if hit, found := highlight(p, *body, r); enough(found) {
				hits[i] = hit
			}
		}
		bodies = bodies[1:]
	}
	return hits, nil
}

func highlight(p *post.Post, body string, r *ranking) (*Hit, terms.Set) {
	title, found := r.matcher.Highlight(p.Title)
	snippet, inBody := r.textMatcher.Snippet(body)
	if p.Summary != "" {
		summary, inSummary := r.textMatcher.Snippet(p.Summary)
		found |= inSummary
		if inBody&^inSummary == 0 {
			snippet = summary // the body has nothing more to show
		}
	}
	for _, tag := range p.Tags {
		found |= r.matcher.Find(tag)
	}
	return &Hit{Post: p, TitleHTML: title, SnippetHTML: snippet}, found | inBody
}

type revision struct {
	post    id.ID
	version int64
}

// loadBodies returns plain text on one line, under the versions that it finds.
func (s *Service) loadBodies(ctx context.Context, revisions []revision) (map[revision]*string, error) {
	rows, err := store.New(s.db).Bodies(ctx, id.Map(revisions, func(r revision) id.ID { return r.post }))
	if err != nil {
		return nil, fmt.Errorf("read bodies: %w", err)
	}
	bodies := make(map[revision]*string, len(rows))
	for _, row := range rows {
		words, err := s.posts.PlainText(ctx, row.Body)
		if err != nil {
			return nil, err
		}
		bodies[revision{row.ID, row.Version}] = new(strings.Join(strings.Fields(words), " "))
	}
	return bodies, nil
}
