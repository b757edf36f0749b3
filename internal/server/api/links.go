package api

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/page"
	"plaza/internal/core/traffic"
	"plaza/internal/feature/link"
	"plaza/internal/server"
)

// Link is a short link of mine.
type Link struct {
	Code         string     `json:"code"`
	ShortURL     string     `json:"short_url"`
	URL          string     `json:"url"`
	Title        string     `json:"title"`
	Tags         []string   `json:"tags"`
	State        string     `json:"state" enum:"active,disabled,expired,used_up,blocked,held,removed"`
	CreatedAt    time.Time  `json:"created_at"`
	ExpiresAt    *time.Time `json:"expires_at"`
	MaxClicks    *int64     `json:"max_clicks"`
	HasPassword  bool       `json:"has_password"`
	ForwardQuery bool       `json:"forward_query"`
	Disabled     bool       `json:"disabled"`
	Clicks       int64      `json:"clicks" doc:"By people, with the total that an import brought along"`
	Version      int64      `json:"version"`
}

// NewLink is an address to shorten.
type NewLink struct {
	URL          string     `json:"url"`
	Code         string     `json:"code,omitempty" doc:"Random if left out"`
	Title        string     `json:"title,omitempty"`
	Tags         []string   `json:"tags,omitempty"`
	ExpiresAt    *time.Time `json:"expires_at,omitempty"`
	MaxClicks    *int64     `json:"max_clicks,omitempty" minimum:"1" maximum:"1000000000"`
	Password     string     `json:"password,omitempty"`
	ForwardQuery bool       `json:"forward_query,omitempty" doc:"Add a visitor's query to the target's"`
}

// LinkChange sets the fields that are given.
type LinkChange struct {
	URL          *string              `json:"url,omitempty"`
	Title        *string              `json:"title,omitempty"`
	Tags         *[]string            `json:"tags,omitempty"`
	ExpiresAt    clearable[time.Time] `json:"expires_at,omitzero" doc:"Null for never"`
	MaxClicks    clearable[int64]     `json:"max_clicks,omitzero" minimum:"0" maximum:"1000000000" doc:"Null or 0 for no cap"`
	Password     clearable[string]    `json:"password,omitzero" doc:"Null or empty for none"`
	ForwardQuery *bool                `json:"forward_query,omitempty"`
	Disabled     *bool                `json:"disabled,omitempty"`
	Version      int64                `json:"version,omitempty" minimum:"0" maximum:"9007199254740991" doc:"If given and stale, nothing changes and the answer is 409"`
}

// clearable is a field that null sets to its zero value.
type clearable[T any] struct {
	value *T // nil if it is left out
}

func (c *clearable[T]) UnmarshalJSON(b []byte) error {
	c.value = new(T)
	return json.Unmarshal(b, c.value)
}

// Schema implements huma.SchemaProvider.
func (*clearable[T]) Schema(registry huma.Registry) *huma.Schema {
	schema := *registry.Schema(reflect.TypeFor[T](), true, "")
	schema.Nullable = true
	return &schema
}

// ByCode is the path of a route about one link.
type ByCode struct {
	Code string `path:"code"`
}

// LinkQuery chooses among my links.
type LinkQuery struct {
	Paging

	Words string `query:"q" doc:"Parts of the code, title, address or tags"`
	Tag   string `query:"tag"`
}

type linkEdit struct {
	ByCode
	Body LinkChange
}

func (a *API) linkRoutes() {
	handle(a, forMembers("shorten", "POST /links", "Shorten a URL; 200 if I have an equal link").created(),
		func(ctx context.Context, v access.Viewer, in *withBody[NewLink]) (*createdOrFound[Link], error) {
			b := in.Body
			settings := link.Settings{URL: b.URL, Title: b.Title, Tags: b.Tags, ForwardQuery: b.ForwardQuery}
			set(&settings.ExpiresAt, b.ExpiresAt)
			set(&settings.MaxClicks, b.MaxClicks)
			l, fresh, err := a.Links.Shorten(ctx, v, settings, b.Code, b.Password)
			if err != nil {
				return nil, err
			}
			return answer(linkOf(l), fresh), nil
		})
	handle(a, forMembers("list-links", "GET /links", "List my links"),
		func(ctx context.Context, v access.Viewer, in *LinkQuery) (*reply[List[Link]], error) {
			return listOf(linkOf)(a.Links.List(ctx, v, link.Filter{Words: in.Words, Tag: in.Tag}, in.request()))
		})
	handle(a, forMembers("get-link", "GET /links/{code}", "Get a link of mine"), oneOn[ByCode](a.Links.Get, linkOf))
	handle(a, forMembers("edit-link", "PATCH /links/{code}", "Change a link"),
		func(ctx context.Context, v access.Viewer, in *linkEdit) (*reply[Link], error) {
			return oneOf(linkOf)(a.Links.Edit(ctx, v, in.Code, link.Change{
				Apply: in.Body.apply, Password: in.Body.Password.value, Version: in.Body.Version,
			}))
		})
	handle(a, forMembers("delete-link", "DELETE /links/{code}", "Delete a link"), doOn[ByCode](a.Links.Delete))
	a.linkStatsRoutes()
	a.linkFileRoutes()
}

func (c LinkChange) apply(s *link.Settings) {
	set(&s.URL, c.URL)
	set(&s.Title, c.Title)
	set(&s.Tags, c.Tags)
	set(&s.ExpiresAt, c.ExpiresAt.value)
	set(&s.MaxClicks, c.MaxClicks.value)
	set(&s.ForwardQuery, c.ForwardQuery)
	set(&s.Disabled, c.Disabled)
}

func linkOf(l *link.Link) Link {
	return Link{
		Code: l.Code, ShortURL: l.ShortURL, URL: l.URL, Title: l.Title, Tags: l.Tags, State: l.State,
		CreatedAt: l.CreatedAt, ExpiresAt: nonZero(l.ExpiresAt), MaxClicks: nonZero(l.MaxClicks),
		HasPassword: l.HasPassword, ForwardQuery: l.ForwardQuery, Disabled: l.Disabled, Clicks: l.Clicks,
		Version: l.Version,
	}
}

func (a *API) linkFileRoutes() {
	a.download(forMembers("export-links", "GET /links/export", "Get my links as CSV"), "links.csv",
		func(r *http.Request) (server.Download, error) {
			return func(w io.Writer) error { return a.Links.Export(r.Context(), server.Viewer(r.Context()), w) }, nil
		})
	a.importSheet(forMembers("import-links", "POST /links/import",
		"Import an export of Shlink, Dub, Bitly, YOURLS or Plaza"), a.Links)
}

// ClickCounts are the clicks of some span of time.
type ClickCounts struct {
	Clicks   int64 `json:"clicks" doc:"By people only"`
	Bots     int64 `json:"bots"`
	Visitors int64 `json:"visitors" doc:"Distinct people on each day, summed over the days"`
}

// ClickPeriod is a day or a month that had clicks.
type ClickPeriod struct {
	Date string `json:"date" doc:"In UTC, such as 2025-01-31 or 2025-01"`
	ClickCounts
}

// ClickShare is people's clicks from one referrer, device, browser or country.
type ClickShare struct {
	Name   string `json:"name"`
	Clicks int64  `json:"clicks"`
}

// LinkStats are all that is known of a link's clicks.
type LinkStats struct {
	ClickCounts

	Imported  int64         `json:"imported_clicks" doc:"In no other figure here"`
	ByDay     []ClickPeriod `json:"by_day" doc:"The last 92 days, the oldest first"`
	ByMonth   []ClickPeriod `json:"by_month" doc:"What is older"`
	Referrers []ClickShare  `json:"referrers"`
	Devices   []ClickShare  `json:"devices"`
	Browsers  []ClickShare  `json:"browsers"`
	Countries []ClickShare  `json:"countries"`
}

// Sharer is a member whose short links have brought readers.
type Sharer struct {
	User   User  `json:"user"`
	Clicks int64 `json:"clicks"`
}

func (a *API) linkStatsRoutes() {
	handle(a, forMembers("get-link-stats", "GET /links/{code}/stats", "Get a link's statistics"),
		oneOn[ByCode](a.Links.Stats, statsOf))
	for _, subject := range []string{"post", "drop"} {
		handle(a, forMembers("list-"+subject+"-shares", "GET /"+subject+"s/{id}/shares",
			"List whose links brought readers to my "+subject),
			func(ctx context.Context, v access.Viewer, in *ByID) (*reply[List[Sharer]], error) {
				sharers, err := a.Links.Sharers(ctx, v, in.id())
				return listOf(func(s link.Sharer) Sharer { return Sharer{a.user(s.Person), s.Clicks} })(
					page.List[link.Sharer]{Items: sharers}, err)
			})
	}
}

func statsOf(s *link.Stats) LinkStats {
	day := func(p link.Period) ClickPeriod {
		return ClickPeriod{p.Start.Format(time.DateOnly), ClickCounts(p.Counts)}
	}
	month := func(p link.Period) ClickPeriod { return ClickPeriod{p.Start.Format("2006-01"), ClickCounts(p.Counts)} }
	share := func(s traffic.Share) ClickShare { return ClickShare{s.Name, s.Count} }
	return LinkStats{
		ClickCounts: ClickCounts(s.Counts), Imported: s.Imported, ByDay: each(s.Days, day),
		ByMonth: each(s.Months, month), Referrers: each(s.Referrers, share), Devices: each(s.Devices, share),
		Browsers: each(s.Browsers, share), Countries: each(s.Countries, share),
	}
}
