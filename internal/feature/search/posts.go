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

// Query asks for the posts with some text, and with a tag unless that is empty.
type Query struct{ Text, Tag string }

// Hit is a post that was found. Its highlights are escaped HTML whose only tag is <mark>.
type Hit struct {
	*post.Post

	TitleHTML, SnippetHTML string
}

// Posts lists the public posts that have all of the query's terms, the best
// first. If the viewer may see none, as is usual for a whole question, it lists
// those that have some.
func (s *Service) Posts(
	ctx context.Context, v access.Viewer, q Query, req page.Request,
) (list page.List[*Hit], err error) {
	q.Text, err = s.admit(ctx, searches, v, q.Text)
	if err != nil {
		return list, err
	}
	filter := post.Filter{Tag: q.Tag}
	if err := s.posts.CheckFilter(ctx, filter); err != nil {
		return list, err
	}
	wanted := terms.Query(q.Text)
	if len(wanted) == 0 {
		return list, nil
	}
	asked := question{method: allTerms, terms: strings.Join(wanted, " "), normalized: post.TagKey(q.Text)}
	if q.Tag != "" {
		asked.tag = tagLabel(q.Tag)
	}
	matcher := terms.NewMatcher(wanted)

	list, err = fill(ctx, s, asked, req, func(_ *ranking, ids []id.ID) ([]*Hit, error) {
		return s.hits(ctx, v, ids, filter, matcher, func(found terms.Set) bool { return covers(wanted, found) })
	})
	nothing := err == nil && req.Cursor == "" && len(list.Items) == 0 && list.Next == ""
	// A cursor opens only for the method that made it.
	if len(wanted) == 1 || !nothing && !errors.Is(err, page.ErrCursor) {
		return list, err
	}
	asked.method = anyTerm
	return fill(ctx, s, asked, req, func(r *ranking, ids []id.ID) ([]*Hit, error) {
		var chosen terms.Set
		for _, term := range r.chosen {
			chosen |= 1 << slices.Index(wanted, term)
		}
		return s.hits(ctx, v, ids, filter, matcher, func(found terms.Set) bool { return found&chosen != 0 })
	})
}

// covers reports whether a post has every term, but for seams whose neighbours it has.
func covers(wanted []string, found terms.Set) bool {
	has := func(i int) bool { return found&(1<<i) != 0 }
	for i := range wanted {
		if !has(i) && (!isSeam(wanted, i) || !has(i-1) || !has(i+1)) {
			return false
		}
	}
	return true
}

// hits returns one hit per id, nil where the viewer may not see the post or it
// no longer has enough of the terms.
func (s *Service) hits(
	ctx context.Context, v access.Viewer, ids []id.ID, f post.Filter, m *terms.Matcher, enough func(terms.Set) bool,
) ([]*Hit, error) {
	posts, err := s.posts.LoadMatching(ctx, v, ids, f)
	if err != nil {
		return nil, err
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
		some, err := s.highlightAll(ctx, posts[:n], m, enough)
		if err != nil {
			return nil, err
		}
		hits, posts = append(hits, some...), posts[n:]
	}
	return hits, nil
}

// highlightAll holds the bodies of all its posts at once.
func (s *Service) highlightAll(
	ctx context.Context, posts []*post.Post, m *terms.Matcher, enough func(terms.Set) bool,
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
			if hit, found := highlight(p, *body, m); enough(found) {
				hits[i] = hit
			}
		}
		bodies = bodies[1:]
	}
	return hits, nil
}

func highlight(p *post.Post, body string, m *terms.Matcher) (*Hit, terms.Set) {
	title, found := m.Highlight(p.Title)
	snippet, inBody := m.Snippet(body)
	if p.Summary != "" {
		summary, inSummary := m.Snippet(p.Summary)
		found |= inSummary
		if inBody&^inSummary == 0 {
			snippet = summary // the body has nothing more to show
		}
	}
	for _, tag := range p.Tags {
		found |= m.Find(tag)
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
	asked := question{method: byTitle, normalized: firstChars(spelling(prefix), maxSpelt)}
	if asked.normalized == "" || err != nil {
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
				if title := spelling(p.Title); strings.HasPrefix(title, asked.normalized) && !seen[title] {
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
