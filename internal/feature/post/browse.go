package post

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
)

const (
	// topLength keys at the top of each listing are cached.
	topLength = 128
	// pinnedRank puts a pinned post before any date.
	pinnedRank = 1 << 62
)

// listing names an ordered list of posts that is the same for every viewer. At
// most one of section, tag and author is set; none means all public posts.
type listing struct {
	Section, Tag string
	Author       id.ID
	Videos       bool // only those; not with a tag
}

// Filter narrows the public posts. Empty fields match all.
type Filter struct {
	Tag, Section, Kind string
	Unanswered         bool // only questions without an accepted answer
}

// Matches reports whether a post passes the filter.
func (f Filter) Matches(c *Card) bool {
	return (f.Section == "" || c.Section == f.Section) && (f.Kind == "" || c.Kind == f.Kind) &&
		(!f.Unanswered || c.Question && c.Answer == 0) &&
		(f.Tag == "" || slices.ContainsFunc(c.Tags, func(tag string) bool { return TagKey(tag) == TagKey(f.Tag) }))
}

// CheckFilter refuses a filter that no post could pass.
func (s *Service) CheckFilter(ctx context.Context, f Filter) error {
	if f.Kind != "" && f.Kind != Article && f.Kind != Video {
		return fault.ErrChoice.On("kind").With("choices", Article+", "+Video)
	}
	if err := text.Check("tag", f.Tag, 2*MaxTag); err != nil {
		return err
	}
	return s.checkSection(ctx, f.Section)
}

// Latest lists public posts, the newest first.
func (s *Service) Latest(ctx context.Context, v access.Viewer, f Filter, req page.Request) (page.List[*Post], error) {
	return s.LatestIf(ctx, v, f, req, nil)
}

// Condition decides whether a list shows a post. A nil one shows all.
type Condition func(*Post) (bool, error)

// LatestIf is Latest for the posts that meet a condition.
func (s *Service) LatestIf(
	ctx context.Context, v access.Viewer, f Filter, req page.Request, wanted Condition,
) (page.List[*Post], error) {
	if err := s.CheckFilter(ctx, f); err != nil {
		return page.List[*Post]{}, err
	}
	// The listing answers for the tag if there is one, and else for the section.
	l := listing{Section: f.Section, Videos: f.Kind == Video}
	if f.Tag != "" {
		l = listing{Tag: TagKey(f.Tag)}
	}
	return s.listMatching(ctx, v, f, req, "latest", s.keys(ctx, l), wanted)
}

// listMatching returns one page of the posts that keys names and that pass a filter.
func (s *Service) listMatching(
	ctx context.Context, v access.Viewer, f Filter, req page.Request, order string, keys page.KeyFunc, wanted Condition,
) (page.List[*Post], error) {
	admitted, err := s.admittedTo(ctx, v.ID, f.Section)
	if err != nil {
		return page.List[*Post]{}, err
	}
	if !admitted || f.Tag != "" && TagKey(f.Tag) == "" { // a bare # is no post's tag
		keys = page.NoKeys
	}
	scope := order + " " + f.Kind + " " + f.Section + " " + TagKey(f.Tag)
	f.Tag = "" // the keys answer for it
	return page.Fill(s.cursors, req, page.Source[Post]{
		Scope: scope, Start: page.Top, Keys: keys,
		Load: func(ids []id.ID) ([]*Post, error) {
			posts, err := s.LoadMatching(ctx, v, ids, f)
			if err != nil || wanted == nil {
				return posts, err
			}
			return posts, wanted.dropOthers(posts)
		},
	})
}

func (wanted Condition) dropOthers(posts []*Post) error {
	for i, p := range posts {
		if p == nil {
			continue
		}
		keep, err := wanted(p)
		if err != nil {
			return err
		}
		if !keep {
			posts[i] = nil
		}
	}
	return nil
}

// LoadMatching is Load for a list that everyone shares. It also leaves out what fails
// the filter, or has ceased to be listed since the ids were gathered. A limited section lists its own posts.
func (s *Service) LoadMatching(ctx context.Context, v access.Viewer, ids []id.ID, f Filter) ([]*Post, error) {
	posts, err := s.Load(ctx, v, ids, access.ByList)
	if err != nil {
		return nil, err
	}
	for i, p := range posts {
		if p == nil {
			continue
		}
		listed := p.Listed() || p.Visibility == access.SectionOnly && f.Section != ""
		if !listed || !f.Matches(p.Card) {
			posts[i] = nil
		}
	}
	return posts, nil
}

// By lists a person's posts: the pinned one, then the newest first.
func (s *Service) By(
	ctx context.Context, v access.Viewer, author *social.Person, req page.Request,
) (page.List[*Post], error) {
	return s.by(ctx, v, author, req, "by ", listing{Author: author.ID})
}

// ByAny lists the public posts of some authors, except some: the pinned ones, then the newest first.
func (s *Service) ByAny(
	ctx context.Context, v access.Viewer, authors, leftOut []id.ID, req page.Request,
) (page.List[*Post], error) {
	keys := func(after page.Key, n int) (all []page.Key, err error) {
		for _, author := range authors {
			some, err := s.keys(ctx, listing{Author: author})(after, n)
			if err != nil {
				return nil, err
			}
			all = append(all, some...)
		}
		slices.SortFunc(all, func(a, b page.Key) int {
			return cmp.Or(cmp.Compare(b.Rank, a.Rank), cmp.Compare(b.ID, a.ID))
		})
		return all[:min(n, len(all))], nil
	}
	return s.listMatching(ctx, v, Filter{}, req, "by any", keys,
		func(p *Post) (bool, error) { return !slices.Contains(leftOut, p.ID), nil })
}

// VideosBy lists a person's videos, the newest first.
func (s *Service) VideosBy(
	ctx context.Context, v access.Viewer, author *social.Person, req page.Request,
) (page.List[*Post], error) {
	return s.by(ctx, v, author, req, "videos by ", listing{Author: author.ID, Videos: true})
}

func (s *Service) by(
	ctx context.Context, v access.Viewer, author *social.Person, req page.Request, scope string, l listing,
) (page.List[*Post], error) {
	keys := s.keys(ctx, l)
	if author.Sight(v) != access.Whole {
		keys = page.NoKeys // spares scanning what the rule would drop
	}
	return s.List(ctx, v, req, scope+author.ID.String(), access.ByList, keys)
}

// Drafts lists the viewer's posts that are not out yet, the last saved first.
func (s *Service) Drafts(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Post], error) {
	if err := v.Require(); err != nil {
		return page.List[*Post]{}, err
	}
	return s.List(ctx, v, req, "drafts "+v.ID.String(), access.ByRecord,
		func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(store.New(s.db).Drafts(ctx, store.DraftsParams{
				AuthorID: v.ID, Rank: after.Rank, ID: int64(after.ID), N: int64(n),
			}))
		})
}

// List returns one page of the posts that keys names, in descending order.
func (s *Service) List(
	ctx context.Context, v access.Viewer, req page.Request, scope string, via access.Via, keys page.KeyFunc,
) (page.List[*Post], error) {
	return page.Fill(s.cursors, req, page.Source[Post]{
		Scope: scope, Start: page.Top, Keys: keys,
		Load: func(ids []id.ID) ([]*Post, error) { return s.Load(ctx, v, ids, via) },
	})
}

// NewestTagged returns the keys of up to n public posts with a tag, named by its
// key. They are shared, and must not be changed.
func (s *Service) NewestTagged(ctx context.Context, tagKey string, n int) ([]page.Key, error) {
	return s.keys(ctx, listing{Tag: tagKey})(page.Top, n)
}

// NewestBy is NewestTagged for an author's posts, of which not all are public.
func (s *Service) NewestBy(ctx context.Context, author id.ID, n int) ([]page.Key, error) {
	return s.keys(ctx, listing{Author: author})(page.Top, n)
}

// keys reads a listing from its cached top while that lasts, and then from SQL.
func (s *Service) keys(ctx context.Context, l listing) page.KeyFunc {
	return func(after page.Key, n int) ([]page.Key, error) {
		top, err := s.tops.Get(ctx, l)
		if err != nil {
			return nil, err
		}
		if rest := page.After(top, after); len(rest) >= n || len(top) < topLength {
			return rest[:min(n, len(rest))], nil
		}
		return s.query(ctx, l, after, n)
	}
}

func (s *Service) loadTop(ctx context.Context, l listing) ([]page.Key, error) {
	return s.query(ctx, l, page.Top, topLength)
}

func (s *Service) query(ctx context.Context, l listing, after page.Key, n int) ([]page.Key, error) {
	q, rank, last, size := store.New(s.db.Standby()), after.Rank, int64(after.ID), int64(n)
	switch {
	case l.Tag != "":
		return page.Keys(q.Tagged(ctx, store.TaggedParams{TagKey: l.Tag, Rank: rank, ID: last, N: size}))
	case l.Videos && l.Author != 0:
		return page.Keys(q.VideosByAuthor(ctx, store.VideosByAuthorParams{
			AuthorID: l.Author, Rank: rank, ID: last, N: size,
		}))
	case l.Videos && l.Section != "":
		return page.Keys(q.VideosInSection(ctx, store.VideosInSectionParams{
			Section: l.Section, Rank: rank, ID: last, N: size,
		}))
	case l.Videos:
		return page.Keys(q.LatestVideos(ctx, store.LatestVideosParams{Rank: rank, ID: last, N: size}))
	case l.Section != "":
		return page.Keys(q.InSection(ctx, store.InSectionParams{Section: l.Section, Rank: rank, ID: last, N: size}))
	case l.Author == 0:
		return page.Keys(q.Latest(ctx, store.LatestParams{Rank: rank, ID: last, N: size}))
	}
	keys, err := page.Keys(q.ByAuthor(ctx, store.ByAuthorParams{AuthorID: l.Author, Rank: rank, ID: last, N: size}))
	if err != nil || after.Rank <= pinnedRank {
		return keys, err
	}
	pinned, err := q.Pinned(ctx, l.Author)
	if err != nil {
		return keys, db.OrAbsent(err, nil)
	}
	keys = slices.Insert(keys, 0, page.Key{Rank: pinnedRank, ID: pinned})
	return keys[:min(n, len(keys))], nil
}

// CatalogPage is how many posts one page of the catalog lists.
const CatalogPage = 2000

// Listed is a public post, as the sitemap lists it.
type Listed struct {
	Path      string
	UpdatedAt time.Time
}

// CatalogPages returns the number of pages that the public posts fill.
func (s *Service) CatalogPages(ctx context.Context) (int64, error) {
	n, err := store.New(s.db.Standby()).CountPublic(ctx)
	if err != nil {
		return 0, fmt.Errorf("count public posts: %w", err)
	}
	return (n + CatalogPage - 1) / CatalogPage, nil
}

// Catalog returns one page of the public posts, counted from 1. Crawlers want
// numbered pages, and with the oldest post first a new one changes only the last.
func (s *Service) Catalog(ctx context.Context, number int32) ([]Listed, error) {
	if number < 1 {
		return nil, fault.ErrNotFound
	}
	const addressBytes = 512
	err := budget.Expect(ctx, CatalogPage*addressBytes)
	if err != nil {
		return nil, err
	}
	rows, err := store.New(s.db.Standby()).OldestPublic(ctx, store.OldestPublicParams{
		N: CatalogPage, Skip: int64(number-1) * CatalogPage,
	})
	if len(rows) == 0 {
		return nil, fault.ErrNotFound.Unless(err)
	}
	authors, err := s.accounts.Members(ctx, id.Map(rows, func(row store.OldestPublicRow) id.ID { return row.AuthorID }))
	if err != nil {
		return nil, err
	}
	allowed, err := s.policy.Site(ctx)
	if err != nil {
		return nil, err
	}
	var listed []Listed
	for i, row := range rows {
		if authors[i] != nil && (row.Kind != Video || allowed.Has(access.Videos)) {
			path := site.PostWithSlug(row.ID, row.Slug)
			listed = append(listed, Listed{Path: path, UpdatedAt: db.Time(row.UpdatedAt)})
		}
	}
	return listed, nil
}

// Years lists the years, in UTC, in which a person has published, the latest first.
// For others than that person only public posts count.
func (s *Service) Years(ctx context.Context, v access.Viewer, author *social.Person) (years []int, err error) {
	if author.Sight(v) != access.Whole {
		return nil, nil
	}
	params := store.LastPublishedBeforeParams{AuthorID: author.ID, Before: math.MaxInt64, Own: v.ID == author.ID}
	for {
		last, err := store.New(s.db).LastPublishedBefore(ctx, params)
		if db.IsAbsent(err) {
			return years, nil
		}
		if err != nil {
			return nil, fmt.Errorf("find an author's years: %w", err)
		}
		year := db.Time(last).Year()
		years, params.Before = append(years, year), yearStart(year)
	}
}

// Archive lists a person's posts by date alone, from the end of a year backwards. With 0 it starts from the newest.
func (s *Service) Archive(
	ctx context.Context, v access.Viewer, author *social.Person, year int, req page.Request,
) (page.List[*Post], error) {
	keys := func(after page.Key, n int) ([]page.Key, error) {
		if year != 0 && after.Rank >= yearStart(year+1) {
			after = page.Key{Rank: yearStart(year + 1)}
		}
		return page.Keys(store.New(s.db.Standby()).Archived(ctx, store.ArchivedParams{
			AuthorID: author.ID, Rank: after.Rank, ID: int64(after.ID), N: int64(n),
		}))
	}
	if author.Sight(v) != access.Whole {
		keys = page.NoKeys
	}
	return s.List(ctx, v, req, "archive "+author.ID.String(), access.ByList, keys)
}

func yearStart(year int) int64 { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli() }
