package post

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

// recentMarks of each kind are in a member's latestMarks.
const recentMarks = 500

type markKey struct{ Viewer, Post id.ID }

// latestMarks are a member's last likes and bookmarks. A post cannot be marked before
// it is made, so they answer for every post from Since on: a viral one is among those.
type latestMarks struct {
	Liked, Bookmarked id.Set
	Since             id.ID
}

func (l *latestMarks) bytes() int { return l.Liked.Bytes() + l.Bookmarked.Bytes() }

func (l *latestMarks) covers(post id.ID) bool { return l != nil && post >= l.Since }

func (l *latestMarks) on(post id.ID) Marks {
	return Marks{Liked: l.Liked.Has(post), Bookmarked: l.Bookmarked.Has(post)}
}

// mark sets the viewer's marks on posts.
func (s *Service) mark(ctx context.Context, v access.Viewer, posts []Post) (err error) {
	// The counts say which posts nobody has marked.
	isMarked := func(p Post) bool { return p.Counts.Likes != 0 || p.Counts.Bookmarks != 0 }
	if !v.SignedIn() || !slices.ContainsFunc(posts, isMarked) {
		return nil
	}
	var latest *latestMarks
	if s.latestMarks.Lasts() {
		latest, err = s.latestMarks.Get(ctx, v.ID)
		if err != nil {
			return err
		}
	}
	var keys []markKey
	var asked []*Post
	for i := range posts {
		switch p := &posts[i]; {
		case !isMarked(*p):
		case latest.covers(p.ID):
			p.Marks = latest.on(p.ID)
		default:
			keys, asked = append(keys, markKey{v.ID, p.ID}), append(asked, p)
		}
	}
	marks, err := s.marks.GetMany(ctx, keys)
	if err != nil {
		return err
	}
	for i, m := range marks {
		asked[i].Marks = m
	}
	return nil
}

func (s *Service) loadLatestMarks(ctx context.Context, member id.ID) (*latestMarks, error) {
	rows, err := store.New(s.db).LatestMarks(ctx, store.LatestMarksParams{MemberID: member, N: recentMarks})
	if err != nil {
		return nil, fmt.Errorf("read latest marks: %w", err)
	}
	posts, oldest := map[string][]id.ID{}, map[string]int64{}
	for _, row := range rows {
		posts[row.Kind] = append(posts[row.Kind], row.PostID)
		if len(posts[row.Kind]) == 1 || row.CreatedAt < oldest[row.Kind] {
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
	return latest, nil
}

// loadMarks serves one viewer, as every call of Load has.
func (s *Service) loadMarks(ctx context.Context, keys []markKey) (map[markKey]Marks, error) {
	viewer := keys[0].Viewer
	if len(keys) == 1 {
		var m Marks
		kinds, err := store.New(s.db).MarksOnOne(ctx, store.MarksOnOneParams{MemberID: viewer, PostID: keys[0].Post})
		if err != nil {
			return nil, fmt.Errorf("read marks: %w", err)
		}
		for _, kind := range kinds {
			m = m.with(kind)
		}
		return map[markKey]Marks{keys[0]: m}, nil
	}
	ids := id.Map(keys, func(key markKey) id.ID { return key.Post })
	rows, err := store.New(s.db).Marks(ctx, store.MarksParams{MemberID: viewer, IDs: ids})
	if err != nil {
		return nil, fmt.Errorf("read marks: %w", err)
	}
	marks := make(map[markKey]Marks, len(rows))
	for _, row := range rows {
		key := markKey{viewer, row.PostID}
		marks[key] = marks[key].with(row.Kind)
	}
	return marks, nil
}

func (m Marks) with(kind string) Marks {
	return Marks{Liked: m.Liked || kind == Like, Bookmarked: m.Bookmarked || kind == Bookmark}
}
