package moderation

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/moderation/internal/store"
)

// Inspect presents something that nobody need have reported, for a decision. It leaves
// out the content of a message, and of what the viewer may not see unless staff withhold it.
func (s *Service) Inspect(ctx context.Context, v access.Viewer, target id.ID) (*Report, error) {
	if err := requireStaff(v); err != nil {
		return nil, err
	}
	t, err := targetIn(ctx, s.db, target)
	if err != nil {
		return nil, err
	}
	r, err := s.present(ctx, store.Report{TargetType: t.TargetType, TargetID: target, AuthorID: t.AuthorID, Excerpt: wording(t)})
	if err != nil {
		return nil, err
	}
	readable := t.TargetType != access.MessageTarget
	if readable && t.Moderation == "" {
		_, err := s.find(ctx, v, t.TargetType, r.Name())
		if readable = err == nil; !readable && fault.From(err).Kind == fault.Internal {
			return nil, err
		}
	}
	if !readable {
		r.Excerpt, r.Current, r.Uploads, r.Context = "", "", nil, nil
	}
	return r, nil
}
