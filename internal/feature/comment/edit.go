package comment

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var (
	errNotWriter = fault.New(fault.Forbidden, "not_comment_author", "Only its author can edit a comment.")

	commentEdits = limit.Rule{Name: "edit-comment", Count: 120, Per: 10 * time.Minute, Newcomers: 40}
)

// Change sets the fields that are not nil. With a Version, it applies only to that version of the comment.
type Change struct {
	Body    *string
	Picture *id.ID // 0 for none
	Version *int64
}

// Own returns a comment of the viewer's for editing, and its post.
func (s *Service) Own(ctx context.Context, v access.Viewer, comment id.ID) (*Comment, *post.Post, error) {
	c, p, err := s.Get(ctx, v, comment)
	switch {
	case err != nil || c.Placeholder():
		return nil, nil, fault.ErrNotFound.Unless(err)
	case c.By == nil || c.By.ID != v.ID:
		return nil, nil, errNotWriter
	}
	return c, p, nil
}

// Edit changes a comment of the viewer's while its post takes comments. The new text goes through the filter. One that
// is held or removed stays so.
func (s *Service) Edit(ctx context.Context, v access.Viewer, comment id.ID, change Change) (*Comment, error) {
	if err := s.limits.Admit(commentEdits, v); err != nil {
		return nil, err
	}
	old, _, err := s.Own(ctx, v, comment)
	if err != nil {
		return nil, err
	}
	content := Content{Body: old.Body, Picture: old.PictureID}
	if change.Body != nil {
		content.Body = *change.Body
	}
	if change.Picture != nil {
		content.Picture = *change.Picture
	}
	next, err := s.compose(ctx, v, content)
	switch {
	case err != nil:
		return nil, err
	case next.Body == old.Body && next.Picture == old.PictureID:
		return old, nil
	case change.Version != nil && *change.Version != old.Version:
		return nil, fault.ErrStale
	}
	err = s.db.WriteOn(ctx, old.Post, func(tx *db.Tx) error { return s.storeEdit(ctx, tx, v, old, next) })
	if err != nil {
		return nil, err
	}
	edited, _, err := s.Get(ctx, v, comment)
	return edited, err
}

func (s *Service) storeEdit(ctx context.Context, tx *db.Tx, v access.Viewer, old *Comment, next composed) error {
	err := requireOpen(ctx, tx, v, old.Post)
	if err != nil {
		return err
	}
	head, err := s.lock(ctx, tx, old.ID)
	if err != nil {
		return err
	}
	edited, err := store.New(tx).Edit(ctx, store.EditParams{
		ID: old.ID, Version: old.Version, Body: next.Body, HTML: next.html, PictureID: next.Picture, EditedAt: tx.Now(),
	})
	if edited == 0 {
		return fault.ErrStale.Unless(err)
	}
	if err := s.media.UsePicture(ctx, tx, v.ID, old.ID, next.Picture, head.Moderation); err != nil {
		return err
	}
	if head.Moderation != "" || next.verdict == "" {
		return s.outbox.Emit(ctx, tx, event.CommentChanged{Post: old.Post, Comment: old.ID, Member: v.ID})
	}
	if err := s.setModeration(ctx, tx, old.ID, next.verdict); err != nil {
		return fmt.Errorf("hold the edited comment: %w", err)
	}
	return s.filter.QueueIfHeld(ctx, tx, next.verdict, access.CommentTarget, old.ID)
}
