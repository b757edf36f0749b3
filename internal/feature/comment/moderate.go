package comment

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
)

// counted is what a comment adds to its post's count.
func counted(m access.Moderation, authorHidden bool) int64 {
	if m == "" && !authorHidden {
		return 1
	}
	return 0
}

// lock locks a comment's post, which every change of a comment's state does first.
func (s *Service) lock(ctx context.Context, tx *db.Tx, comment id.ID) (head store.HeadRow, err error) {
	q := store.New(tx)
	head, err = q.Head(ctx, comment)
	if err != nil {
		return head, db.OrAbsent(err, fault.ErrNotFound)
	}
	if err := s.posts.AddCounts(ctx, tx, head.PostID, post.Counts{}); err != nil {
		return head, err
	}
	head, err = q.Head(ctx, comment)
	return head, db.OrAbsent(err, fault.ErrNotFound)
}

// setModeration withholds a comment from everyone but its author, or shows it again.
func (s *Service) setModeration(ctx context.Context, tx *db.Tx, comment id.ID, to access.Moderation) error {
	return s.setStatus(ctx, tx, comment, func(head *store.HeadRow) { head.Moderation = to })
}

// setStatus lets change alter whether a comment is withheld or its author hidden, and corrects its post's count.
func (s *Service) setStatus(ctx context.Context, tx *db.Tx, comment id.ID, change func(*store.HeadRow)) error {
	head, err := s.lock(ctx, tx, comment)
	if err != nil {
		return err
	}
	before := counted(head.Moderation, head.AuthorHidden)
	change(&head)
	by := counted(head.Moderation, head.AuthorHidden) - before
	if err := s.posts.AddCounts(ctx, tx, head.PostID, post.Counts{Comments: by}); err != nil {
		return err
	}
	status := store.SetStatusParams{ID: comment, Moderation: head.Moderation, AuthorHidden: head.AuthorHidden}
	if err := store.New(tx).SetStatus(ctx, status); err != nil {
		return fmt.Errorf("store the comment's status: %w", err)
	}
	if err := summarize(ctx, tx, head.PostID); err != nil {
		return err
	}
	if head.PictureID != 0 {
		if err := s.media.Show(ctx, tx, head.AuthorID, comment, media.SignedAudience(head.Moderation)); err != nil {
			return err
		}
	}
	return s.outbox.Emit(ctx, tx, event.CommentChanged{Post: head.PostID, Comment: comment, Member: head.AuthorID})
}

// eraseMember leaves the comments under deleted posts to those posts' own erasure.
func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	q := store.New(tx)
	liked, err := q.DeleteSomeLikesBy(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("delete a member's likes: %w", err)
	}
	for _, comment := range liked {
		if err := q.AddCounts(ctx, store.AddCountsParams{ID: comment, Likes: -1}); err != nil {
			return 0, fmt.Errorf("update the counts: %w", err)
		}
		if err := s.outbox.Emit(ctx, tx, event.CommentLikeChanged{Comment: comment, Member: member}); err != nil {
			return 0, err
		}
	}
	written, err := q.CommentsToErase(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("list a member's comments: %w", err)
	}
	for _, comment := range written {
		if err := s.remove(ctx, tx, comment); err != nil && !errors.Is(err, fault.ErrNotFound) {
			return 0, err
		}
	}
	return len(liked) + len(written), nil
}

// targetType lets members report a comment.
func (s *Service) targetType() moderation.TargetType {
	return moderation.TargetType{
		Name: access.CommentTarget, Find: s.findReported, SetModeration: s.setModeration,
		Load: func(ctx context.Context, q db.Querier, comment id.ID) (moderation.Target, error) {
			row, err := store.New(q).Reported(ctx, comment)
			if err != nil {
				return moderation.Target{}, fmt.Errorf("read the reported comment: %w", err)
			}
			return moderation.Target{
				Author: row.AuthorID, Moderation: row.Moderation, Secret: row.Secret, Markdown: row.Body,
				Lead: signature(row.GuestName), Guest: row.GuestName != "",
			}, nil
		},
		ByAuthor: func(ctx context.Context, tx *db.Tx, author id.ID) ([]id.ID, error) {
			return store.New(tx).NotRemovedBy(ctx, author)
		},
		Path:         func(comment id.ID, _ *account.Member) string { return site.Comment(comment) },
		WithoutNotes: s.posts.WithoutNotes, Context: s.reportContext,
	}
}

// signature tells staff that a comment is a guest's, and not by the post's author who answers for it.
func signature(guest string) string {
	if guest == "" {
		return ""
	}
	return guest + ": "
}

func (s *Service) findReported(ctx context.Context, v access.Viewer, name string) (id.ID, error) {
	c, _, err := s.Get(ctx, v, id.OrNone(name))
	if err != nil || c.Placeholder() {
		return 0, fault.ErrNotFound.Unless(err)
	}
	return c.ID, nil
}

// reportContext returns the title of a comment's post, and the comment that it answers.
func (s *Service) reportContext(ctx context.Context, comment, _ id.ID) ([]moderation.Quote, error) {
	above, err := store.New(s.db).ReportContext(ctx, comment)
	if err != nil {
		return nil, db.OrAbsent(err, nil)
	}
	quotes := []moderation.Quote{{By: above.AuthorID, Text: above.Title}}
	parent, err := s.posts.WithoutNotes(ctx, above.ParentBody)
	if parent != "" {
		parent = signature(above.ParentGuest) + parent
		quotes = append(quotes, moderation.Quote{By: id.ID(above.ParentAuthor), Text: parent})
	}
	return quotes, err
}

// followBan takes the comments of a banned member out of the counts, or puts them back when the ban ends.
func (s *Service) followBan(ctx context.Context, e event.BanChanged) error {
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) { return s.recountSome(ctx, tx, e.Member) })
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
	comments, err := store.New(tx).CommentsToRecount(ctx, store.CommentsToRecountParams{
		AuthorID: author, Hidden: hidden,
	})
	if err != nil {
		return 0, fmt.Errorf("list the comments to hide: %w", err)
	}
	for _, comment := range comments {
		err := s.setStatus(ctx, tx, comment, func(head *store.HeadRow) { head.AuthorHidden = hidden })
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return 0, err
		}
	}
	return int64(len(comments)), nil
}
