package post

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
)

var errDraft = fault.New(fault.Conflict, "not_published", "This post is a draft. Publish it first.")

// Target is a published post that a member is acting on.
type Target struct {
	ID, Author            id.ID
	CommentsClosed        bool
	Question, TopicLocked bool
}

func targetOf(post id.ID, head store.HeadRow) Target {
	return Target{
		ID: post, Author: head.AuthorID, CommentsClosed: head.CommentsClosed,
		Question: head.Question, TopicLocked: head.TopicLocked,
	}
}

// Reaction is a post's counts and the viewer's marks after a like or bookmark.
type Reaction struct {
	Counts Counts
	Marks  Marks
}

// RequireVisible is the first step of every write that concerns someone's post. It
// applies the visibility rule to the database itself, not to the cache. A teaser is enough to like or share a post,
// but not to take part in its comments.
func RequireVisible(ctx context.Context, tx *db.Tx, v access.Viewer, post id.ID, need access.Sight) (Target, error) {
	head, err := store.New(tx).Head(ctx, store.HeadParams{ID: post, Viewer: v.ID})
	if err != nil {
		return Target{}, db.OrAbsent(err, fault.ErrNotFound)
	}
	rel := social.RelationOf(
		social.Tie{Kind: head.GivenKind, Approved: head.GivenApproved},
		social.Tie{Kind: head.GotKind, Approved: head.GotApproved})
	author := access.AccountStatus{
		Activated: head.Activated, Approved: head.Approved, Deleted: head.Deleted, BannedUntil: head.BannedUntil,
	}
	rel.Hidden = author.Hidden(tx.Now())
	rel.Paying, err = paysIn(ctx, tx, v, head)
	if err != nil {
		return Target{}, err
	}
	rel.Admitted, err = admittedIn(ctx, tx, v, head)
	if err != nil {
		return Target{}, err
	}
	p := access.Post{Author: head.AuthorID, State: head.State, Visibility: head.Visibility, Key: head.LinkKey}
	if head.Kind == Video {
		site, err := policy.SiteIn(ctx, tx)
		if err != nil || !site.ShowsVideo(p, v, access.ByLink) {
			return Target{}, fault.ErrNotFound.Unless(err)
		}
	}
	switch sight := p.Sight(v, rel, access.ByLink); {
	case sight == access.Hidden:
		return Target{}, fault.ErrNotFound
	case sight < need:
		return Target{}, ErrLocked
	case head.State != access.Published:
		return Target{}, errDraft
	case p.NeedsKey():
		// Only the key that was shown: the post may get a new one before this commits.
		err = store.New(tx).PutGrantedKey(ctx, store.PutGrantedKeyParams{
			MemberID: v.ID, PostID: post, LinkKey: head.LinkKey,
		})
	}
	return targetOf(post, head), err
}

// TargetOf is RequireVisible without the visibility rule, only for taking back what
// a member gave while they could see the post. They must learn nothing from it.
func TargetOf(ctx context.Context, tx *db.Tx, post id.ID) (Target, error) {
	head, err := store.New(tx).Head(ctx, store.HeadParams{ID: post})
	if err != nil || head.State != access.Published {
		return Target{}, fault.ErrNotFound.Unless(db.OrAbsent(err, fault.ErrNotFound))
	}
	return targetOf(post, head), nil
}

// AddCounts changes a post's counts, in the transaction that adds or removes what is counted. It
// fails if the post was deleted meanwhile.
func (s *Service) AddCounts(ctx context.Context, tx *db.Tx, post id.ID, by Counts) error {
	added, err := store.New(tx).AddCounts(ctx, store.AddCountsParams{
		ID: post, Likes: by.Likes, Bookmarks: by.Bookmarks, Comments: by.Comments,
	})
	if added == 0 {
		return fault.ErrNotFound.Unless(err)
	}
	return s.cards.Invalidate(ctx, tx, post)
}

// DiscussionChanged is for a change to a post's comments that leaves its counts alone. Visitors' cached pages
// follow the post's card.
func (s *Service) DiscussionChanged(ctx context.Context, tx *db.Tx, post id.ID) error {
	return s.cards.Invalidate(ctx, tx, post)
}

// Reacted records what follows from the viewer's reaction having changed the
// post's counts.
func (s *Service) Reacted(ctx context.Context, tx *db.Tx, v access.Viewer, t Target, by Counts) error {
	if err := s.AddCounts(ctx, tx, t.ID, by); err != nil {
		return err
	}
	if err := s.accounts.AddCounts(ctx, tx, t.Author, account.Counts{Likes: by.Likes}); err != nil {
		return err
	}
	return s.invalidateMarks(ctx, tx, v, t)
}

// ReactedAgain is for a reaction that was so already. The request that made it so may have committed without having
// reached the caches yet, and whoever is answered must read the new state.
func (s *Service) ReactedAgain(ctx context.Context, tx *db.Tx, v access.Viewer, t Target) error {
	err := s.cards.Invalidate(ctx, tx, t.ID)
	if err != nil {
		return err
	}
	return s.invalidateMarks(ctx, tx, v, t)
}

func (s *Service) invalidateMarks(ctx context.Context, tx *db.Tx, v access.Viewer, t Target) error {
	if err := s.latestMarks.Invalidate(ctx, tx, v.ID); err != nil {
		return err
	}
	return s.marks.Invalidate(ctx, tx, markKey{v.ID, t.ID})
}

// Reaction reads a target's counts and the viewer's marks on it.
func (s *Service) Reaction(ctx context.Context, v access.Viewer, t Target) (Reaction, error) {
	row, err := store.New(s.db).Reaction(ctx, store.ReactionParams{ID: t.ID, MemberID: v.ID})
	if err != nil {
		return Reaction{}, fmt.Errorf("read reaction: %w", err)
	}
	return Reaction{
		Counts: Counts{Likes: row.LikeCount, Bookmarks: row.BookmarkCount, Comments: row.CommentCount},
		Marks:  Marks{Liked: row.Liked, Bookmarked: row.Bookmarked},
	}, nil
}

// Repair returns a function that corrects the one count that pick sets.
func (s *Service) Repair(pick func(by int64) Counts) func(context.Context, id.ID, int64) error {
	return func(ctx context.Context, post id.ID, by int64) error {
		return s.db.Write(ctx, func(tx *db.Tx) error {
			err := s.AddCounts(ctx, tx, post, pick(by))
			if errors.Is(err, fault.ErrNotFound) {
				return nil // deleted since the check, and its counts with it
			}
			return err
		})
	}
}
