package search

import (
	"context"
	"slices"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/terms"
	"plaza/internal/feature/social"
)

// maxSpelt is how many characters of a spelling are compared by prefix.
const maxSpelt = 200

// People lists those whose username or display name is the text or starts with
// it, and then those who have all of its terms in their names or bio.
func (s *Service) People(
	ctx context.Context, v access.Viewer, text string, req page.Request,
) (list page.List[*social.Person], err error) {
	text, err = s.admit(ctx, searches, v, text)
	if err != nil {
		return list, err
	}
	wanted := terms.Query(text)
	if len(wanted) == 0 {
		return list, nil
	}
	asked := question{
		method: byName, terms: strings.Join(wanted, " "), normalized: firstChars(spelling(text), maxSpelt),
	}
	matcher := terms.NewMatcher(wanted)
	matches := func(p *social.Person) bool {
		return slices.ContainsFunc(nameTails(p.Username, p.DisplayName), func(tail string) bool {
			return strings.HasPrefix(tail, asked.normalized)
		}) ||
			matcher.Find(p.Username+" "+p.DisplayName+" "+p.Bio) == terms.FirstN(len(wanted))
	}
	return fill(ctx, s, asked, req, func(_ *ranking, ids []id.ID) ([]*social.Person, error) {
		people, err := s.social.Visible(ctx, v, ids)
		if err != nil {
			return nil, err
		}
		for i, p := range people {
			if p != nil && !matches(p) {
				people[i] = nil
			}
		}
		return people, nil
	})
}
