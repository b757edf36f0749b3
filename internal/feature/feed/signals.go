package feed

import (
	"context"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/infra/timeline"
)

// Recent is how far back the personal part of "for you" looks.
const Recent = 14 * 24 * time.Hour

// How many posts each reason can bring. They travel in the cursor, which keeps
// them few; a post that misses the cut comes among the hot ones.
const (
	MaxFollowed  = 100
	MaxLiked     = 30
	MaxCommented = 30
	MaxTagged    = 40
)

// How many acts are looked at to find them.
const (
	postsSeen = 150
	actsSeen  = 100
)

// Why is the kind of reason for which a post is shown.
type Why uint8

// The reasons, in the order in which their posts come.
const (
	FollowedAuthor Why = iota
	FollowedLiked
	FollowedCommented
	ReadTag
	IsHot
)

func (w Why) String() string {
	return [...]string{"followed_author", "followed_liked", "followed_commented", "tag", "hot"}[w]
}

// Reason says why a post is shown. Who and Tag are left out if they no longer apply since the listing began.
type Reason struct {
	Kind Why
	Who  *social.Person // who liked or commented
	Tag  string
}

// signals are what is known of a viewer's tastes now.
type signals struct {
	likes, comments []timeline.Entry
	tags            []string
}

func (s *Service) recently() int64 { return s.db.Now().Add(-Recent).UnixMilli() }

func (s *Service) recentActs(
	ctx context.Context, v access.Viewer, kind timeline.Kind, n int,
) ([]timeline.Entry, error) {
	acts, err := s.activity(ctx, timeline.Owner{Member: v.ID, Kind: kind}, page.Top, n)
	since := s.recently()
	return slices.DeleteFunc(acts, func(e timeline.Entry) bool { return e.Rank < since }), err
}

func (s *Service) gatherSignals(ctx context.Context, v access.Viewer) (sig signals, err error) {
	sig.comments, err = s.recentActs(ctx, v, timeline.Comments, actsSeen)
	if err != nil {
		return sig, err
	}
	sig.tags, err = s.Interests(ctx, v)
	if err != nil {
		return sig, err
	}
	likes, err := s.recentActs(ctx, v, timeline.Likes, actsSeen)
	if err != nil {
		return sig, err
	}
	// The setting is applied here and not when pushing, so that a change applies at once.
	likers, err := s.readers.GetMany(ctx, each(likes, func(e timeline.Entry) id.ID { return e.Actor }))
	if err != nil {
		return signals{}, err
	}
	sig.likes = likes[:0]
	for i, liker := range likers {
		if liker.ShareLikes {
			sig.likes = append(sig.likes, likes[i])
		}
	}
	return sig, nil
}

// choose returns the personal part of the feed, each post under its first reason.
func (s *Service) choose(
	ctx context.Context, v access.Viewer, followed []timeline.Entry, sig signals,
) ([]pick, error) {
	var tagged []timeline.Entry
	since := s.recently()
	for _, tag := range sig.tags {
		keys, err := s.posts.NewestTagged(ctx, tag, MaxTagged)
		if err != nil {
			return nil, err
		}
		for _, key := range keys {
			if key.Rank >= since {
				tagged = append(tagged, timeline.Entry{Rank: key.Rank, ID: key.ID})
			}
		}
	}
	slices.SortFunc(tagged, timeline.Compare)
	tagged = slices.Compact(tagged)
	tagged, err := s.withoutDemoted(ctx, v, tagged[:min(len(tagged), postsSeen)])
	if err != nil {
		return nil, err
	}

	const most = MaxFollowed + MaxLiked + MaxCommented + MaxTagged
	picks, picked, seen := make([]pick, 0, most), make(map[id.ID]bool, most), make(map[id.ID]bool, postsSeen)
	for why, reason := range []struct {
		most int
		from []timeline.Entry
	}{
		FollowedAuthor: {MaxFollowed, followed}, FollowedLiked: {MaxLiked, sig.likes},
		FollowedCommented: {MaxCommented, sig.comments}, ReadTag: {MaxTagged, tagged},
	} {
		fresh := make([]timeline.Entry, 0, len(reason.from))
		clear(seen)
		for _, e := range reason.from {
			if !picked[e.ID] && !seen[e.ID] {
				fresh, seen[e.ID] = append(fresh, e), true
			}
		}
		cut := func(all []timeline.Entry, n int) []timeline.Entry { return all[:min(n, len(all))] }
		if Why(why) == FollowedAuthor {
			cut = trimFairly
		}
		fresh, err = s.cutShown(ctx, v, fresh, reason.most, cut)
		if err != nil {
			return nil, err
		}
		for _, e := range fresh {
			picked[e.ID], picks = true, append(picks, pick{post: e.ID, why: Why(why)})
		}
	}
	return picks, nil
}

// cutShown cuts entries down to n, and lets no hidden post take another's place.
func (s *Service) cutShown(ctx context.Context, v access.Viewer, entries []timeline.Entry, n int,
	cut func([]timeline.Entry, int) []timeline.Entry,
) ([]timeline.Entry, error) {
	if len(entries) <= n {
		return entries, nil
	}
	if shown, err := s.keepShown(ctx, v, cut(entries, n)); len(shown) == n || err != nil {
		return shown, err
	}
	shown, err := s.keepShown(ctx, v, entries)
	return cut(shown, n), err
}

func (s *Service) keepShown(ctx context.Context, v access.Viewer, entries []timeline.Entry) ([]timeline.Entry, error) {
	shown := make([]timeline.Entry, 0, len(entries))
	ids := each(entries, func(e timeline.Entry) id.ID { return e.ID })
	err := s.posts.EachVisible(ctx, v, ids, access.ByList, func(i int, p post.Post) {
		if recommendable(v, p.Card) {
			shown = append(shown, entries[i])
		}
	})
	return shown, err
}

// trimFairly keeps at most n entries, at the cost of the busiest actors' oldest.
func trimFairly(entries []timeline.Entry, n int) []timeline.Entry {
	if len(entries) <= n {
		return entries
	}
	turns, taken := make([]int, len(entries)), map[id.ID]int{}
	for i, e := range entries {
		turns[i] = taken[e.Actor]
		taken[e.Actor]++
	}
	// Every turn before the last is kept whole, and of the last one the newest.
	sorted := slices.Clone(turns)
	slices.Sort(sorted)
	last := sorted[n-1]
	room := n - slices.Index(sorted, last)
	kept := make([]timeline.Entry, 0, n)
	for i, e := range entries {
		if turns[i] == last {
			room--
		}
		if turns[i] < last || turns[i] == last && room >= 0 {
			kept = append(kept, e)
		}
	}
	return kept
}

// explain names who or which tag stands behind a reason.
func (s *Service) explain(ctx context.Context, v access.Viewer, sig signals, p *post.Post, why Why) (Reason, error) {
	reason := Reason{Kind: why}
	var acts []timeline.Entry
	switch why {
	case FollowedLiked:
		acts = sig.likes
	case FollowedCommented:
		acts = sig.comments
	case ReadTag:
		if i := slices.IndexFunc(p.Tags, func(tag string) bool {
			return slices.Contains(sig.tags, post.TagKey(tag))
		}); i >= 0 {
			reason.Tag = p.Tags[i]
		}
	}
	if i := slices.IndexFunc(acts, func(e timeline.Entry) bool { return e.ID == p.ID }); i >= 0 {
		people, err := s.social.Visible(ctx, v, []id.ID{acts[i].Actor})
		if err != nil {
			return reason, err
		}
		reason.Who = people[0]
	}
	return reason, nil
}
