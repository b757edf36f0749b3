package readership

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/sheet"
	"plaza/internal/core/site"
	"plaza/internal/core/traffic"
	"plaza/internal/feature/post"
	"plaza/internal/feature/readership/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
)

// Ranked is a post with its views.
type Ranked struct {
	*post.Post

	Views int64
}

// DaysSince returns the views of all of the viewer's posts by day, the oldest first.
func (s *Service) DaysSince(ctx context.Context, v access.Viewer, since time.Time) (days []Day, err error) {
	q := store.New(s.db.Standby())
	rows, err := q.DaysOfAuthor(ctx, store.DaysOfAuthorParams{AuthorID: v.ID, Since: traffic.Day(since)})
	if err != nil {
		return nil, fmt.Errorf("add up an author's views: %w", err)
	}
	for _, row := range rows {
		days = append(days, Day{Date: traffic.Date(row.Day), Counts: Counts{row.Views, row.Bots}})
	}
	return days, nil
}

// MostViewed returns up to n of the viewer's posts, with their views since some day.
func (s *Service) MostViewed(ctx context.Context, v access.Viewer, since time.Time, n int) ([]Ranked, error) {
	rows, err := store.New(s.db.Standby()).MostViewed(ctx, store.MostViewedParams{
		AuthorID: v.ID, Since: traffic.Day(since), N: int64(n),
	})
	if err != nil {
		return nil, fmt.Errorf("rank an author's posts: %w", err)
	}
	posts, err := s.posts.Load(ctx, v, id.Map(rows, func(r store.MostViewedRow) id.ID { return r.ID }), access.ByRecord)
	if err != nil {
		return nil, err
	}
	ranked := make([]Ranked, len(rows))
	for i, row := range rows {
		ranked[i] = Ranked{posts[i], row.Views}
	}
	return slices.DeleteFunc(ranked, func(r Ranked) bool { return r.Post == nil }), nil
}

// List returns a page of an author's own posts, with all the views that each has had.
func (s *Service) List(
	ctx context.Context, v access.Viewer, me *social.Person, req page.Request,
) (list page.List[Ranked], err error) {
	if me.ID != v.ID {
		return list, errNotAuthor
	}
	posts, err := s.posts.By(ctx, v, me, req)
	if err != nil {
		return list, err
	}
	rows, err := store.New(s.db).ViewsOf(ctx, id.Map(posts.Items, func(p *post.Post) id.ID { return p.ID }))
	if err != nil {
		return list, fmt.Errorf("add up the posts' views: %w", err)
	}
	views := map[id.ID]int64{}
	for _, row := range rows {
		views[row.PostID] = row.Views
	}
	for _, p := range posts.Items {
		list.Items = append(list.Items, Ranked{p, views[p.ID]})
	}
	list.Next = posts.Next
	return list, nil
}

// ExportCSV writes the figures of each of the viewer's published posts, the newest first.
func (s *Service) ExportCSV(ctx context.Context, v access.Viewer, baseURL string, w io.Writer) error {
	out, err := sheet.NewWriter(w,
		"url", "title", "published_at", "visibility", "views", "likes", "bookmarks", "comments")
	if err != nil {
		return err
	}
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	for after := page.Top; ; {
		rows, err := store.New(s.db.Standby()).Figures(ctx, store.FiguresParams{
			AuthorID: v.ID, Rank: after.Rank, ID: int64(after.ID),
		})
		if err != nil {
			return fmt.Errorf("read the posts' figures: %w", err)
		}
		if len(rows) == 0 {
			return out.Flush()
		}
		for _, r := range rows {
			err := out.Row(
				baseURL+site.PostWithSlug(r.ID, r.Slug), r.Title, db.Time(r.PublishedAt).Format(time.RFC3339),
				string(r.Visibility), number(r.Views),
				number(r.LikeCount), number(r.BookmarkCount), number(r.CommentCount),
			)
			if err != nil {
				return err
			}
			after.Rank, after.ID = r.PublishedAt, r.ID
		}
	}
}
