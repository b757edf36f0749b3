package api

import (
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/traffic"
	"plaza/internal/feature/post"
	"plaza/internal/feature/readership"
)

// Revision is a post's text as it was at one version.
type Revision struct {
	Version   int64     `json:"version"`
	Title     string    `json:"title"`
	Summary   string    `json:"summary"`
	Body      string    `json:"body"`
	CreatedAt time.Time `json:"created_at"`
}

// Restoration names the revision to go back to.
type Restoration struct {
	Revision int64  `json:"revision" minimum:"0" maximum:"9007199254740991" doc:"The version of a revision"`
	Version  *int64 `json:"version,omitempty" minimum:"0" maximum:"9007199254740991" doc:"The post's. If given and stale, nothing changes and the answer is 409"`
}

func (a *API) revisionRoutes() {
	revision := func(r *post.Revision) Revision { return Revision{r.Version, r.Title, r.Summary, r.Body, r.CreatedAt} }
	handle(a, forMembers("list-revisions", "GET /posts/{id}/revisions", "List my post's texts, the newest first"),
		func(ctx context.Context, v access.Viewer, in *struct {
			ByID
			Paging
		},
		) (*reply[List[Revision]], error) {
			return listOf(revision)(a.Posts.Revisions(ctx, v, in.id(), in.request()))
		})
	handle(a, forMembers("restore-revision", "POST /posts/{id}/restore", "Give my post an earlier text"),
		func(ctx context.Context, v access.Viewer, in *byIDWith[Restoration]) (*reply[Post], error) {
			return oneOf(a.post)(a.Posts.Restore(ctx, v, in.id(), in.Body.Revision, in.Body.Version))
		})
	handle(a, forMembers("delete-revisions", "DELETE /posts/{id}/revisions", "Erase my post's earlier texts"),
		doOn[ByID](a.Posts.DeleteRevisions))
}

// Series is some of an author's posts, in order.
type Series struct {
	ID          id.ID   `json:"id"`
	URL         string  `json:"url"`
	AuthorID    id.ID   `json:"author_id"`
	Title       string  `json:"title"`
	Description string  `json:"description"`
	Paid        bool    `json:"paid" doc:"Each of its posts that would be public is paid"`
	TierID      *id.ID  `json:"tier_id" doc:"Whom a paid series is for. Null means all who pay its author"`
	DropID      *id.ID  `json:"drop_id,omitempty" doc:"A drop that now sells it to the viewer as a course"`
	PostIDs     []id.ID `json:"post_ids" doc:"In order; only those that the viewer may see"`
}

// NewSeries starts empty. A post joins it through its series_id.
type NewSeries struct {
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
}

// SeriesChange sets the fields that are given.
type SeriesChange struct {
	Title       *string           `json:"title,omitempty"`
	Description *string           `json:"description,omitempty"`
	PostIDs     *[]string         `json:"post_ids,omitempty" doc:"All of its posts, in their new order"`
	Paid        *bool             `json:"paid,omitempty" doc:"True makes its public posts paid. False opens none of them"`
	TierID      clearable[string] `json:"tier_id,omitzero" doc:"Null for any tier of mine"`
}

func (a *API) seriesRoutes() {
	handle(a, forMembers("create-series", "POST /series", "Start a series, or get mine that has this title").created(),
		func(ctx context.Context, v access.Viewer, in *withBody[NewSeries]) (*createdOrFound[Series], error) {
			series, fresh, err := a.Posts.CreateSeries(ctx, v, in.Body.Title, in.Body.Description)
			if err != nil {
				return nil, err
			}
			out, err := a.series(ctx, v, series)
			return answer(out, fresh), err
		})
	handle(a, forAnyone("get-series", "GET /series/{id}", "Get a series"),
		func(ctx context.Context, v access.Viewer, in *ByID) (*reply[Series], error) {
			series, _, err := a.Posts.Series(ctx, v, in.id())
			if err != nil {
				return nil, err
			}
			out, err := a.series(ctx, v, series)
			return &reply[Series]{Body: out}, err
		})
	handle(a, forMembers("edit-series", "PATCH /series/{id}", "Rename, reorder or charge for a series"),
		func(ctx context.Context, v access.Viewer, in *byIDWith[SeriesChange]) (*reply[Series], error) {
			tier, err := changedID("tier_id", in.Body.TierID.value)
			if err != nil {
				return nil, err
			}
			change := post.SeriesChange{
				Title: in.Body.Title, Description: in.Body.Description, Paid: in.Body.Paid, TierID: tier,
			}
			if in.Body.PostIDs != nil {
				order, err := id.ParseAll("post_ids", *in.Body.PostIDs)
				if err != nil {
					return nil, err
				}
				change.Order = &order
			}
			series, err := a.Posts.EditSeries(ctx, v, in.id(), change)
			if err != nil {
				return nil, err
			}
			out, err := a.series(ctx, v, series)
			return &reply[Series]{Body: out}, err
		})
	handle(a, forMembers("delete-series", "DELETE /series/{id}", "End a series; its posts stay"),
		doOn[ByID](a.Posts.DeleteSeries))
	handle(a, forAnyone("list-user-series", "GET /users/{username}/series", "List a member's series"),
		func(ctx context.Context, v access.Viewer, in *ByUsername) (*reply[List[Series]], error) {
			author, err := a.Social.Find(ctx, v, in.Username)
			if err != nil {
				return nil, err
			}
			all, err := a.Posts.SeriesBy(ctx, v, author.ID)
			if err != nil {
				return nil, err
			}
			items := make([]Series, len(all))
			for i, series := range all {
				items[i], err = a.series(ctx, v, series)
				if err != nil {
					return nil, err
				}
			}
			return &reply[List[Series]]{List[Series]{Items: items}}, nil
		})
}

func (a *API) series(ctx context.Context, v access.Viewer, s *post.Series) (Series, error) {
	drop, err := a.Posts.SeriesOffer(ctx, v, s.ID)
	if err != nil {
		return Series{}, err
	}
	return Series{
		ID: s.ID, URL: a.baseURL + s.Path(), AuthorID: s.Author, Title: s.Title, Description: s.Description,
		PostIDs: append([]id.ID{}, s.Posts...), Paid: s.Paid, TierID: nonZero(s.TierID), DropID: nonZero(drop),
	}, nil
}

// ViewCounts are the views of a post's page in some span of time.
type ViewCounts struct {
	Views int64 `json:"views" doc:"By people only, and not by its author"`
	Bots  int64 `json:"bots"`
}

// ViewDay is a day that had views.
type ViewDay struct {
	Date string `json:"date" doc:"In UTC, such as 2025-01-31"`
	ViewCounts
}

// ViewShare is people's views from one referrer.
type ViewShare struct {
	Name  string `json:"name" doc:"A host, direct or other"`
	Views int64  `json:"views"`
}

// PostStats are all that is known of a post's views.
type PostStats struct {
	ViewCounts

	ByDay     []ViewDay   `json:"by_day" doc:"The oldest first"`
	Referrers []ViewShare `json:"referrers" doc:"From large to small"`
}

func (a *API) readershipRoutes() {
	day := func(d readership.Day) ViewDay { return ViewDay{d.Date.Format(time.DateOnly), ViewCounts(d.Counts)} }
	share := func(s traffic.Share) ViewShare { return ViewShare{s.Name, s.Count} }
	handle(a, forMembers("get-post-stats", "GET /posts/{id}/stats", "Get my post's views"),
		oneOn[ByID](a.Readership.Stats, func(s *readership.Stats) PostStats {
			return PostStats{ViewCounts(s.Counts), each(s.Days, day), each(s.Referrers, share)}
		}))
}
