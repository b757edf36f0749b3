package comment

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
)

// followBans takes the comments of banned members out of the counts, and puts back those of pardoned ones.
func (s *Service) followBans(ctx context.Context, changes []event.BanChanged) error {
	for _, e := range changes {
		err := s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) { return s.recountSome(ctx, tx, e.Member) })
		if err != nil {
			return fmt.Errorf("recount the comments of member %s: %w", e.Member, err)
		}
	}
	return nil
}

// beginFollowingBans does the first hundred comments before the moderator is answered, which for most members is all.
func (s *Service) beginFollowingBans(ctx context.Context, changes []event.BanChanged) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		_, err := s.recountSome(ctx, tx, changes[0].Member)
		return err
	})
}

func (s *Service) recountSome(ctx context.Context, tx *db.Tx, author id.ID) (found int64, err error) {
	hidden, err := account.HiddenIn(ctx, tx, author, tx.Now())
	if err != nil {
		return 0, err
	}
	q := store.New(tx)
	comments, err := q.SomeToHide(ctx, store.SomeToHideParams{AuthorID: author, Hidden: hidden})
	if err != nil {
		return 0, fmt.Errorf("list the comments to hide: %w", err)
	}
	for _, comment := range comments {
		head, err := s.lock(ctx, tx, comment)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		}
		if err != nil {
			return 0, err
		}
		by := counted(head.Moderation, hidden) - counted(head.Moderation, head.AuthorHidden)
		err = s.posts.AddCounts(ctx, tx, head.PostID, post.Counts{Comments: by})
		if err != nil {
			return 0, err
		}
		err = q.SetAuthorHidden(ctx, store.SetAuthorHiddenParams{ID: comment, AuthorHidden: hidden})
		if err != nil {
			return 0, fmt.Errorf("mark a comment's author as hidden: %w", err)
		}
		err = s.outbox.Emit(ctx, tx, event.CommentChanged{Post: head.PostID, Comment: comment, Member: author})
		if err != nil {
			return 0, err
		}
	}
	return int64(len(comments)), nil
}
