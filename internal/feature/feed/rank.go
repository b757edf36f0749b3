package feed

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/feed/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

const (
	// HalfLife is the age at which a post's score has halved.
	HalfLife = 24 * time.Hour
	// RankingPeriod is how often new likes, comments and bookmarks are counted in.
	RankingPeriod = 3 * time.Second
	// ListingLife is how long a listing that was begun stays exact. After that
	// it skips the posts whose score has changed since.
	ListingLife = time.Hour

	rankBatch      = 200
	maxRankBatches = 100 // in one run
)

// rank orders posts by their score, which is
//
//	(1 + likes + 2·commenters + 3·bookmarks) / 2^(age / HalfLife).
//
// It counts people, so that nobody can talk a post to the top alone. Age scales
// all scores alike, so the order changes only when a count does. The rank is the
// moment at which the score will have fallen to 1, and never needs updating for
// the passing of time.
func rank(publishedAt, likes, commenters, bookmarks int64) int64 {
	points := float64(max(1, 1+likes+2*commenters+3*bookmarks))
	return publishedAt + int64(math.Log2(points)*float64(HalfLife.Milliseconds()))
}

// scoreAt returns the score that a rank stands for at a time.
func scoreAt(rank, at int64) float64 {
	return math.Exp2(float64(rank-at) / float64(HalfLife.Milliseconds()))
}

// Posts are ranked as soon as they come, change or go. Their counts change far
// more often, so those are only noted for the schedule.
func (s *Service) subscribeRanking(events *outbox.Outbox) {
	onPosts(events, s.rankNow, func(e event.PostPublished) id.ID { return e.Post })
	onPosts(events, s.rankNow, func(e event.PostEdited) id.ID { return e.Post })
	onPosts(events, s.rankNow, func(e event.PostDeleted) id.ID { return e.Post })
	onPosts(events, s.rankLater, func(e event.ReactionChanged) id.ID { return e.Post })
	onPosts(events, s.rankLater, func(e event.CommentChanged) id.ID { return e.Post })
	outbox.Subscribe(events, outbox.Bulk, "feed.bans", s.followBans)
	events.Every(outbox.Bulk, "rank-hot", RankingPeriod, s.rankChanged)
	events.Every(outbox.Bulk, "forget-ranks", ListingLife/4, func(ctx context.Context) error {
		return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
			return store.New(tx).DeleteOldRanks(ctx, tx.Now()-ListingLife.Milliseconds())
		})
	})
}

// onPosts hands over the posts in order, so that two batches cannot deadlock.
func onPosts[E event.Event](events *outbox.Outbox, handle func(context.Context, []id.ID) error, post func(E) id.ID) {
	outbox.Subscribe(events, outbox.Notification, "feed.ranking", func(ctx context.Context, batch []E) error {
		ids := each(batch, post)
		slices.Sort(ids)
		return handle(ctx, slices.Compact(ids))
	})
}

func (s *Service) rankNow(ctx context.Context, ids []id.ID) error {
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.rerank(ctx, tx, ids) })
}

func (s *Service) rankLater(ctx context.Context, ids []id.ID) error {
	return s.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).MarkChanged(ctx, ids) })
}

// followBans takes the posts of banned members out of the ranking, and with them their tags, or puts them back.
func (s *Service) followBans(ctx context.Context, changes []event.BanChanged) error {
	for _, e := range changes {
		err := s.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).MarkChangedBy(ctx, e.Member) })
		if err != nil {
			return fmt.Errorf("mark the posts of member %s for ranking: %w", e.Member, err)
		}
	}
	return s.rankChanged(ctx)
}

func (s *Service) rankChanged(ctx context.Context) error {
	state, err := store.New(s.db).HotState(ctx)
	if err != nil {
		return fmt.Errorf("read the state of the ranking: %w", err)
	}
	for batches := 0; state.Changed && batches < maxRankBatches; batches++ {
		err := s.db.Write(ctx, func(tx *db.Tx) error {
			ids, err := store.New(tx).TakeChanged(ctx, rankBatch)
			if err != nil {
				return fmt.Errorf("take the posts whose counts have changed: %w", err)
			}
			state.Changed = len(ids) == rankBatch
			return s.rerank(ctx, tx, ids)
		})
		if err != nil {
			return err
		}
	}
	return s.rankTags(ctx)
}

// rerank makes a generation in which the posts stand where their counts put them.
func (s *Service) rerank(ctx context.Context, tx *db.Tx, ids []id.ID) error {
	q := store.New(tx)
	generation, err := q.NextGeneration(ctx, tx.Now()) // its lock makes rankings take turns
	if err != nil {
		return fmt.Errorf("start a generation of the ranking: %w", err)
	}
	posts, err := q.PostsToRank(ctx, ids)
	if err != nil {
		return fmt.Errorf("read the posts to rank: %w", err)
	}
	hidden, demoted := map[id.ID]bool{}, map[id.ID]bool{}
	for _, p := range posts {
		if _, known := hidden[p.AuthorID]; !known {
			hidden[p.AuthorID], err = account.HiddenIn(ctx, tx, p.AuthorID, tx.Now())
			if err != nil {
				return err
			}
			demoted[p.AuthorID], err = s.demotedIn(ctx, tx, p.AuthorID)
			if err != nil {
				return err
			}
		}
		now := rank(p.PublishedAt, p.LikeCount, p.Commenters, p.BookmarkCount)
		if demoted[p.AuthorID] {
			now -= demotion
		}
		facts := access.Post{Author: p.AuthorID, State: p.State, Visibility: p.Visibility}
		sight := facts.Sight(access.Viewer{}, access.Relation{Hidden: hidden[p.AuthorID]}, access.ByList)
		if err := storeRank(ctx, q, p, sight != access.Hidden, now, generation); err != nil {
			return err
		}
	}
	return s.snapshot.Invalidate(ctx, tx, struct{}{})
}

func storeRank(
	ctx context.Context, q *store.Queries, p store.PostsToRankRow, public bool, now, generation int64,
) error {
	if p.Rank.Valid {
		if public && now == p.Rank.Int64 && p.Section == p.RankedSection.String {
			return nil
		}
		before := store.InsertOldRankParams{
			Replaced: generation, PostID: p.ID, AuthorID: p.AuthorID, Rank: p.Rank.Int64, Since: p.Since.Int64,
		}
		if err := q.InsertOldRank(ctx, before); err != nil {
			return fmt.Errorf("keep a post's earlier rank: %w", err)
		}
	}
	if !public {
		return q.DeleteRank(ctx, p.ID)
	}
	err := q.PutRank(ctx, store.PutRankParams{
		PostID: p.ID, AuthorID: p.AuthorID, Section: p.Section, Rank: now, Since: generation,
	})
	if err != nil {
		return fmt.Errorf("store a post's rank: %w", err)
	}
	return nil
}
