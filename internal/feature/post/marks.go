package post

import (
	"context"
	"slices"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

// recentMarks of each kind are in a member's digest.
const recentMarks = 500

type markKey struct{ Viewer, Post id.ID }

// latestMarks are a member's last likes and bookmarks. A post cannot be marked before
// it is made, so they answer for every post from Since on: a viral one is among those.
type latestMarks struct {
	Liked, Bookmarked id.Set
	Since             id.ID
}

func (s *Service) loadLatestMarks(ctx context.Context, member id.ID) (*latestMarks, error) {
	rows, err := store.New(s.db).LatestMarks(ctx, store.LatestMarksParams{MemberID: member, N: recentMarks})
	posts, oldest := map[string][]id.ID{}, map[string]int64{}
	for _, row := range rows {
		if posts[row.Kind] = append(posts[row.Kind], row.PostID); len(posts[row.Kind]) == 1 || row.CreatedAt < oldest[row.Kind] {
			oldest[row.Kind] = row.CreatedAt
		}
	}
	latest := &latestMarks{Liked: id.NewSet(posts[Like]), Bookmarked: id.NewSet(posts[Bookmark])}
	for kind, some := range posts {
		if len(some) == recentMarks {
			const skew = 10 * time.Minute // between the clocks that dated a post and a mark
			latest.Since = max(latest.Since, id.FirstAt(db.Time(oldest[kind]).Add(skew)))
		}
	}
	return latest, err
}

// loadMarks serves one viewer, as every call of Load has.
func (s *Service) loadMarks(ctx context.Context, keys []markKey) (map[markKey]Marks, error) {
	latest, err := s.latestMarks.Get(ctx, keys[0].Viewer)
	if err != nil {
		return nil, err
	}
	if latest == nil || slices.ContainsFunc(keys, func(key markKey) bool { return key.Post < latest.Since }) {
		return s.queryMarks(ctx, keys)
	}
	marks := make(map[markKey]Marks, len(keys))
	for _, key := range keys {
		marks[key] = Marks{Liked: latest.Liked.Has(key.Post), Bookmarked: latest.Bookmarked.Has(key.Post)}
	}
	return marks, nil
}

func (s *Service) queryMarks(ctx context.Context, keys []markKey) (map[markKey]Marks, error) {
	viewer := keys[0].Viewer
	if len(keys) == 1 {
		var m Marks
		kinds, err := store.New(s.db).MarksOnOne(ctx, store.MarksOnOneParams{MemberID: viewer, PostID: keys[0].Post})
		for _, kind := range kinds {
			m = m.with(kind)
		}
		return map[markKey]Marks{keys[0]: m}, err
	}
	ids := make(db.IDs, len(keys))
	for i, key := range keys {
		ids[i] = key.Post
	}
	rows, err := store.New(s.db).Marks(ctx, store.MarksParams{MemberID: viewer, IDs: ids})
	marks := make(map[markKey]Marks, len(rows))
	for _, row := range rows {
		key := markKey{viewer, row.PostID}
		marks[key] = marks[key].with(row.Kind)
	}
	return marks, err
}

func (m Marks) with(kind string) Marks {
	return Marks{Liked: m.Liked || kind == Like, Bookmarked: m.Bookmarked || kind == Bookmark}
}
