package notify

import (
	"cmp"
	"context"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
)

func idsOf[E any](events []E, field func(E) id.ID) db.IDs {
	ids := make(db.IDs, len(events))
	for i, e := range events {
		ids[i] = field(e)
	}
	return ids
}

func (s *Service) liked(ctx context.Context, batch []event.ReactionChanged) error {
	rows, err := store.New(s.db).PostAuthors(ctx, idsOf(batch, func(e event.ReactionChanged) id.ID { return e.Post }))
	if err != nil {
		return err
	}
	authors := make(map[id.ID]id.ID, len(rows))
	for _, row := range rows {
		authors[row.ID] = row.AuthorID
	}
	var causes []cause
	for _, e := range batch {
		if author, exists := authors[e.Post]; exists && e.Kind == post.Like {
			causes = append(causes, cause{
				recipient: author, actor: e.Member, post: e.Post, kinds: []string{Like},
				holds: func(q *store.Queries, _ access.Relation) (bool, error) {
					return q.Likes(ctx, store.LikesParams{PostID: e.Post, MemberID: e.Member})
				},
			})
		}
	}
	return s.record(ctx, causes)
}

func (s *Service) liveComments(ctx context.Context, ids db.IDs) (map[id.ID]store.LiveCommentsRow, error) {
	rows, err := store.New(s.db).LiveComments(ctx, ids)
	comments := make(map[id.ID]store.LiveCommentsRow, len(rows))
	for _, row := range rows {
		comments[row.ID] = row
	}
	return comments, err
}

func (s *Service) commentLiked(ctx context.Context, batch []event.CommentLikeChanged) error {
	comments, err := s.liveComments(ctx, idsOf(batch, func(e event.CommentLikeChanged) id.ID { return e.Comment }))
	if err != nil {
		return err
	}
	var causes []cause
	for _, e := range batch {
		if c, exists := comments[e.Comment]; exists {
			causes = append(causes, cause{
				recipient: c.AuthorID, actor: e.Member, post: c.PostID, comment: c.ID, kinds: []string{Like},
				holds: func(q *store.Queries, _ access.Relation) (bool, error) {
					return q.LikesComment(ctx, store.LikesCommentParams{CommentID: c.ID, MemberID: e.Member})
				},
			})
		}
	}
	return s.record(ctx, causes)
}

// commented may add a notification for a comment that is being deleted. Such a
// one is never shown, since reading checks that the comment is there.
func (s *Service) commented(ctx context.Context, batch []event.CommentChanged) error {
	comments, err := s.liveComments(ctx, idsOf(batch, func(e event.CommentChanged) id.ID { return e.Comment }))
	if err != nil {
		return err
	}
	var causes []cause
	for _, e := range batch {
		c, exists := comments[e.Comment]
		if !exists {
			if err := s.erase(ctx, func(q *store.Queries) ([]id.ID, error) {
				return q.EraseOfComment(ctx, store.EraseOfCommentParams{PostID: e.Post, CommentID: e.Comment})
			}); err != nil {
				return err
			}
			continue
		}
		mentioned, err := s.posts.Addressed(ctx, c.Body)
		if err != nil {
			return err
		}
		kinds := map[id.ID][]string{}
		if parent := id.ID(c.ParentAuthor); parent != 0 {
			kinds[parent] = []string{Reply}
		}
		kinds[c.PostAuthorID] = append(kinds[c.PostAuthorID], Comment)
		for _, member := range mentioned {
			kinds[member] = append(kinds[member], Mention)
		}
		for recipient, kinds := range kinds {
			causes = append(causes, cause{recipient: recipient, actor: c.AuthorID, post: c.PostID, comment: c.ID, kinds: kinds, holds: always})
		}
	}
	return s.record(ctx, causes)
}

func (s *Service) published(ctx context.Context, batch []event.PostPublished) error {
	imported := map[id.ID]bool{}
	for _, e := range batch {
		imported[e.Post] = e.Imported
	}
	return s.mentions(ctx, idsOf(batch, func(e event.PostPublished) id.ID { return e.Post }), imported)
}

func (s *Service) edited(ctx context.Context, batch []event.PostEdited) error {
	return s.mentions(ctx, idsOf(batch, func(e event.PostEdited) id.ID { return e.Post }), nil)
}

// mentions compares whom some posts address with who has been told.
func (s *Service) mentions(ctx context.Context, ids db.IDs, imported map[id.ID]bool) error {
	posts, err := store.New(s.db).PostTexts(ctx, ids)
	if err != nil {
		return err
	}
	var causes []cause
	for _, p := range posts {
		addressed, err := s.posts.Addressed(ctx, p.Body)
		if err != nil {
			return err
		}
		told, err := store.New(s.db).Mentioned(ctx, p.ID)
		if err != nil {
			return err
		}
		for _, member := range told {
			s.hintBadge(member) // the audience may have changed
		}
		for _, member := range slices.Concat(addressed, told) {
			causes = append(causes, cause{
				recipient: member, actor: p.AuthorID, post: p.ID, kinds: []string{Mention}, silent: imported[p.ID],
				holds: func(q *store.Queries, _ access.Relation) (bool, error) {
					if version, err := q.PostVersion(ctx, p.ID); version != p.Version {
						return false, cmp.Or(db.OrAbsent(err, nil), errSuperseded)
					}
					return slices.Contains(addressed, member), nil
				},
			})
		}
	}
	return s.record(ctx, causes)
}

func (s *Service) deleted(ctx context.Context, batch []event.PostDeleted) error {
	for _, e := range batch {
		if err := s.erase(ctx, func(q *store.Queries) ([]id.ID, error) { return q.EraseSomeOfPost(ctx, e.Post) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) erase(ctx context.Context, some func(*store.Queries) (recipients []id.ID, err error)) error {
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		recipients, err := some(store.New(tx))
		s.hintBadges(tx, recipients...)
		return int64(len(recipients)), err
	})
}

// related looks both ways, since a block ends both follows.
func (s *Service) related(ctx context.Context, batch []event.RelationChanged) error {
	var follows []cause
	for _, e := range batch {
		for recipient, actor := range map[id.ID]id.ID{e.Member: e.Other, e.Other: e.Member} {
			s.hintBadge(recipient) // what they may see has changed
			follows = append(follows, cause{
				recipient: recipient, actor: actor, kinds: []string{Follow},
				holds: func(_ *store.Queries, rel access.Relation) (bool, error) {
					if rel.FollowedBy && actor != e.Member {
						return false, errSuperseded // that follow has an event of its own
					}
					return rel.FollowedBy, nil
				},
			})
		}
	}
	// This passes through each recipient's lock. After it, a cause that was being
	// recorded while the block came is committed, and so can be found.
	if err := s.record(ctx, follows); err != nil {
		return err
	}
	for _, f := range follows {
		if err := s.withdrawIfBlocked(ctx, f.recipient, f.actor); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) withdrawIfBlocked(ctx context.Context, recipient, actor id.ID) error {
	rel, err := social.RelationIn(ctx, s.db, recipient, actor)
	if err != nil || !rel.Blocked() {
		return err
	}
	earlier, err := store.New(s.db).CausesFrom(ctx, store.CausesFromParams{RecipientID: recipient, ActorID: actor})
	if err != nil {
		return err
	}
	causes := make([]cause, len(earlier))
	for i, c := range earlier {
		causes[i] = cause{
			recipient: recipient, actor: actor, post: c.PostID, comment: c.CommentID, kinds: []string{c.Kind},
			holds: func(*store.Queries, access.Relation) (bool, error) { return false, errSuperseded }, // asked only if the block is gone
		}
	}
	return s.record(ctx, causes)
}
