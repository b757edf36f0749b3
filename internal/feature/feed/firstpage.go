package feed

import (
	"context"
	"hash/maphash"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/infra/timeline"
)

// firstPagesBytes holds the first pages of some 400 members.
const firstPagesBytes = 4 << 20

// firstPageKey holds what a first page of "for you" is made from, apart from cached posts and people.
type firstPageKey struct {
	member  id.ID
	role    access.Role
	size    int
	signals uint64 // a hash
}

var signalsSeed = maphash.MakeSeed()

func weighPage(list page.List[Item]) int {
	const itemBytes = 256 // without its card and author, which other caches hold
	return itemBytes*len(list.Items) + len(list.Next)
}

// firstPage ranks again only if a signal, or a post or member that the last ranking looked at, has changed.
func (s *Service) firstPage(ctx context.Context, v access.Viewer, sig signals, size int) (page.List[Item], error) {
	followed, err := s.recentActs(ctx, v, timeline.Posts, postsSeen)
	if err != nil {
		return page.List[Item]{}, err
	}
	var hash maphash.Hash
	hash.SetSeed(signalsSeed)
	for _, entries := range [][]timeline.Entry{followed, sig.likes, sig.comments} {
		maphash.WriteComparable(&hash, len(entries))
		for _, e := range entries {
			maphash.WriteComparable(&hash, e)
		}
	}
	for _, tag := range sig.tags {
		maphash.WriteComparable(&hash, tag)
	}
	key := firstPageKey{member: v.ID, role: v.Role, size: size, signals: hash.Sum64()}
	return s.firstPages.Get(ctx, key, func(ctx context.Context) (list page.List[Item], keep bool, err error) {
		snap, err := s.snapshot.Get(ctx, struct{}{})
		if err != nil {
			return list, false, err
		}
		at := &position{generation: snap.generation, after: page.Top, behind: map[id.ID]page.Key{}}
		at.picks, err = s.choose(ctx, v, followed, sig)
		if err != nil {
			return list, false, err
		}
		list, err = s.pageFrom(ctx, v, sig, snap, at, size)
		return list, true, err
	})
}
