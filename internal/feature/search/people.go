package search

import (
	"context"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/terms"
	"plaza/internal/feature/social"
)

// People lists those whose username or display name is the text or starts with
// it, also in pinyin, and then those who have all of its words in their names or bio.
func (s *Service) People(
	ctx context.Context, v access.Viewer, text string, req page.Request,
) (list page.List[*social.Person], err error) {
	text, err = s.admit(ctx, searches, v, text)
	typed := prefixOf(text)
	if typed == "" || err != nil {
		return list, err
	}
	asked := listing{question: question{method: byProfile, text: text}}
	return fill(ctx, s, asked, req, func(r *ranking, ids []id.ID) ([]*social.Person, error) {
		return s.peopleWho(ctx, v, ids, func(p *social.Person) bool {
			if isCalled(p, typed) {
				return true
			}
			has := r.in(r.matcher.Find(p.Username + " " + p.DisplayName + " " + p.Bio))
			return !slices.ContainsFunc(r.reading.Parts, func(part terms.Part) bool {
				return !slices.ContainsFunc(part.Any, has)
			})
		})
	})
}

func isCalled(p *social.Person, typed prefix) bool {
	return slices.ContainsFunc(nameTails(p.Username, p.DisplayName), typed.starts)
}

// peopleWho returns one person per id, nil where the viewer may not see them or they no longer match.
func (s *Service) peopleWho(
	ctx context.Context, v access.Viewer, ids []id.ID, match func(*social.Person) bool,
) ([]*social.Person, error) {
	people, err := s.social.Visible(ctx, v, ids)
	if err != nil {
		return nil, err
	}
	for i, p := range people {
		if p != nil && !match(p) {
			people[i] = nil
		}
	}
	return people, nil
}
