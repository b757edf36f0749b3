package feed

import (
	"context"
	"hash/maphash"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/infra/timeline"
)

// picksBytes holds the picks of some 700 members.
const picksBytes = 4 << 20

// picksKey holds what a member's picks are chosen from, apart from cached posts and people.
type picksKey struct {
	member  id.ID
	signals uint64 // a hash
}

var signalsSeed = maphash.MakeSeed()

func weighPicks(picks []pick) int {
	const pickBytes = 16
	return pickBytes * cap(picks)
}

// picksOf returns what choose would. It chooses again only if a signal, or a post that it looked at, has changed.
func (s *Service) picksOf(ctx context.Context, v access.Viewer, sig signals) ([]pick, error) {
	followed, err := s.recentActs(ctx, v, timeline.Posts, postsSeen)
	if err != nil {
		return nil, err
	}
	var hash maphash.Hash
	hash.SetSeed(signalsSeed)
	for _, entries := range [][]timeline.Entry{followed, sig.likes, sig.comments} {
		maphash.WriteComparable(&hash, len(entries))
		for _, e := range entries {
			maphash.WriteComparable(&hash, e.ID)
		}
	}
	for _, tag := range sig.tags {
		maphash.WriteComparable(&hash, tag)
	}
	picks, err := s.picks.Get(ctx, picksKey{v.ID, hash.Sum64()}, func(ctx context.Context) ([]pick, bool, error) {
		picks, err := s.choose(ctx, v, followed, sig)
		return picks, true, err
	})
	return slices.Clone(picks), err // a listing marks those that it has shown
}
