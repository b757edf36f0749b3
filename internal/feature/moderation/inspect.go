package moderation

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/moderation/internal/store"
)

// Inspect presents something that nobody need have reported, for a decision. It leaves
// out the content of a message, and of what the viewer is not meant to see.
func (s *Service) Inspect(ctx context.Context, v access.Viewer, targetID id.ID) (*Report, error) {
	if err := requireStaff(v); err != nil {
		return nil, err
	}
	t, err := targetIn(ctx, s.db, targetID)
	if err != nil {
		return nil, err
	}
	r, err := s.present(ctx, store.Report{TargetType: t.TargetType, TargetID: targetID, AuthorID: t.AuthorID})
	if err != nil {
		return nil, err
	}
	r.Excerpt = r.Current
	readable, err := s.isReadable(ctx, v, t, r.Name())
	if err != nil {
		return nil, err
	}
	if !readable {
		r.Excerpt, r.Current, r.Uploads, r.Context = "", "", nil, nil
	}
	return r, nil
}

// isReadable lets staff read what they withhold, but never makes removal a way into a private post.
func (s *Service) isReadable(ctx context.Context, v access.Viewer, t target, name string) (bool, error) {
	switch {
	case t.TargetType == access.MessageTarget:
		return false, nil
	case t.Moderation != "":
		secret, err := store.New(s.db).CountSecret(ctx, t.ID)
		if err != nil || secret == 0 {
			return err == nil, err
		}
		return store.New(s.db).WasReported(ctx, store.WasReportedParams{AuthorID: t.AuthorID, TargetID: t.ID})
	}
	_, err := s.find(ctx, v, t.TargetType, name)
	if err != nil && fault.From(err).Kind == fault.Internal {
		return false, err
	}
	return err == nil, nil
}
