// Package reaction owns likes and bookmarks on posts.
package reaction

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/audit"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/outbox"
)

// Kind is a way to react to a post.
type Kind string

// The kinds of reaction.
const (
	Like     Kind = post.Like
	Bookmark Kind = post.Bookmark
)

var reactions = limit.Rule{Name: "react", Count: 300, Per: 2 * time.Minute}

// counts returns n reactions of this kind as a change to a post's counts.
func (k Kind) counts(n int64) post.Counts {
	if k == Like {
		return post.Counts{Likes: n}
	}
	return post.Counts{Bookmarks: n}
}

// Service is the reaction feature.
type Service struct {
	db     *db.DB
	outbox *outbox.Outbox
	limits *limit.Limiter
	posts  *post.Service
	notify *notify.Service
}

// New returns the service.
func New(
	d feature.Deps, notifications *notify.Service,
	accounts *account.Service, posts *post.Service,
) *Service {
	s := &Service{db: d.DB, notify: notifications, outbox: d.Outbox, limits: d.Limits, posts: posts}
	outbox.Subscribe(d.Outbox, outbox.Bulk, "reaction.erase", feature.EachEvent(s.erase))

	s.registerNotifications(d.Outbox)
	d.Takeout.Register(s.export, "reactions")
	d.Erasure.Register("reaction.erase", s.eraseMember, "reactions")
	q := store.New(d.DB)
	d.Checks.Register(audit.Count("likes of post", q.WrongPostLikes, posts.Repair(Like.counts)))
	d.Checks.Register(audit.Count("bookmarks of post", q.WrongPostBookmarks, posts.Repair(Bookmark.counts)))
	d.Checks.Register(audit.Count("likes received by member", q.WrongMemberLikes,
		accounts.Repair(func(by int64) account.Counts { return account.Counts{Likes: by} })))
	return s
}

// Set gives or takes back a reaction. Saying the same twice changes nothing.
// One on a post that is now hidden is taken back too, and the post is not found.
func (s *Service) Set(
	ctx context.Context, v access.Viewer, postID id.ID, kind Kind, on bool,
) (result post.Reaction, err error) {
	if err := s.limits.Admit(reactions, v); err != nil {
		return result, err
	}
	var target post.Target
	var hidden bool
	err = s.db.WriteOn(ctx, postID, func(tx *db.Tx) (err error) {
		target, err = post.RequireVisible(ctx, tx, v, postID, access.Teaser)
		hidden = !on && errors.Is(err, fault.ErrNotFound)
		if hidden {
			target, err = post.TargetOf(ctx, tx, postID)
		}
		if err != nil {
			return err
		}
		return s.set(ctx, tx, v, target, kind, on)
	})
	if hidden || err != nil {
		return result, fault.ErrNotFound.Unless(err)
	}
	return s.posts.Reaction(ctx, v, target) // after the commit, where it holds up no other write
}

func (s *Service) set(
	ctx context.Context, tx *db.Tx, v access.Viewer, target post.Target, kind Kind, on bool,
) (err error) {
	var by int64
	if on {
		by, err = store.New(tx).Insert(ctx, store.InsertParams{
			PostID: target.ID, MemberID: v.ID, Kind: string(kind), CreatedAt: tx.Now(),
		})
	} else {
		by, err = store.New(tx).Delete(ctx, store.DeleteParams{PostID: target.ID, MemberID: v.ID, Kind: string(kind)})
		by = -by
	}
	if err != nil {
		return err
	}
	if by == 0 {
		return s.posts.ReactedAgain(ctx, tx, v, target)
	}
	if err := s.posts.Reacted(ctx, tx, v, target, kind.counts(by)); err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.ReactionChanged{Post: target.ID, Member: v.ID, Kind: string(kind)})
}

// Mine lists the posts that the viewer reacted to and may still see, the latest
// reaction first.
func (s *Service) Mine(
	ctx context.Context, v access.Viewer, kind Kind, req page.Request,
) (page.List[*post.Post], error) {
	if err := v.Require(); err != nil {
		return page.List[*post.Post]{}, err
	}
	return s.posts.List(ctx, v, req, string(kind)+" "+v.ID.String(), access.ByRecord,
		func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(store.New(s.db.Standby()).OfMember(ctx, store.OfMemberParams{
				MemberID: v.ID, Kind: string(kind), Rank: after.Rank, ID: int64(after.ID), N: int64(n),
			}))
		})
}

func (s *Service) erase(ctx context.Context, e event.PostDeleted) error {
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) { return store.New(tx).EraseSome(ctx, e.Post) })
}

// eraseMember leaves the reactions to deleted posts to those posts' own erasure.
func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	given, err := store.New(tx).ReactionsToErase(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("list a member's reactions: %w", err)
	}
	for _, each := range given {
		target, err := post.TargetOf(ctx, tx, each.PostID)
		if err != nil {
			return 0, err
		}
		err = s.set(ctx, tx, access.Viewer{ID: member}, target, Kind(each.Kind), false)
		if err != nil {
			return 0, err
		}
	}
	return len(given), nil
}

func (s *Service) export(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "reactions.json",
		func(last store.ExportReactionsRow) ([]store.ExportReactionsRow, error) {
			return s.reactionsAfter(ctx, a.Viewer.ID, last)
		}, func(r store.ExportReactionsRow) takeout.Record {
			return takeout.Record{"post_id": r.PostID, "kind": r.Kind, "created_at": db.Time(r.CreatedAt)}
		})
}

// reactionsAfter pages through the likes, and then the bookmarks.
func (s *Service) reactionsAfter(
	ctx context.Context, member id.ID, last store.ExportReactionsRow,
) ([]store.ExportReactionsRow, error) {
	kind := cmp.Or(last.Kind, post.Like)
	rows, err := store.New(s.db).ExportReactions(ctx, store.ExportReactionsParams{
		MemberID: member, Kind: kind, AfterTime: last.CreatedAt, After: int64(last.PostID),
	})
	if err == nil && len(rows) == 0 && kind == post.Like {
		return s.reactionsAfter(ctx, member, store.ExportReactionsRow{Kind: post.Bookmark})
	}
	return rows, err
}
