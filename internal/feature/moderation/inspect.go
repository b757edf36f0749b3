package moderation

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/moderation/internal/store"
)

// Inspect presents something that nobody need have reported, for a decision. It leaves
// out the content of what is confidential, and of what the viewer is not meant to see.
func (s *Service) Inspect(ctx context.Context, v access.Viewer, targetID id.ID) (*Report, error) {
	if err := v.RequireStaff(); err != nil {
		return nil, err
	}
	t, err := s.loadTarget(ctx, s.db, targetID)
	if err != nil {
		return nil, err
	}
	r, err := s.present(ctx, store.Report{TargetType: t.Type.Name, TargetID: targetID, AuthorID: t.Author})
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
func (s *Service) isReadable(ctx context.Context, v access.Viewer, t loadedTarget, name string) (bool, error) {
	switch {
	case t.Type.Confidential:
		return false, nil
	case t.Moderation != "" && !t.Secret:
		return true, nil
	case t.Moderation != "":
		return store.New(s.db).WasReported(ctx, store.WasReportedParams{AuthorID: t.Author, TargetID: t.ID})
	}
	_, err := s.find(ctx, v, t.Type.Name, name)
	if err != nil && fault.From(err).Kind == fault.Internal {
		return false, err
	}
	return err == nil, nil
}
