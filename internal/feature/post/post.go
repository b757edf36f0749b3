// Package post owns posts with their tags, sections, series and revisions: writing them, and the
// one loader that turns ids into the posts that a viewer may see.
package post

import (
	"context"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/audit"
	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/outbox"
)

// The kinds of post.
const (
	Article = "article"
	Video   = "video"
)

// Card is the part of a post that is the same for every viewer and small
// enough for lists. Cards are shared and never modified.
type Card struct {
	access.Post
	Topic

	ID                         id.ID
	Kind                       string
	Title                      string
	Summary                    string // as the author wrote it, or empty
	Excerpt                    string // the summary, or else the start of the body
	Tags                       []string
	Section                    string // a slug, or empty
	Slug                       string // the last part of its address, or empty
	Address                    string // of its page, without a key
	Language                   string // the chosen one, or else the inferred one
	ChosenSlug, ChosenLanguage string
	SeriesID                   id.ID // or 0
	TierID                     id.ID // whom a paid post is for, or 0 for all who pay its author
	Words                      int
	MediaIDs                   []id.ID
	CoverID                    id.ID // as the author chose it, or 0
	Moderation                 access.Moderation
	Chosen                     access.Visibility // by the author; moderation or a limited section can narrow it
	Pinned                     bool
	CommentsClosed             bool
	Version                    int64
	PublishedAt                time.Time // zero for a draft, unless it was imported with a date
	PublishAt                  time.Time // when it is to come out; zero once it has
	UpdatedAt                  time.Time
	Counts                     Counts

	BodyBytes, HTMLBytes int   // as stored
	Shown                id.ID // the first upload that it uses, which its card shows if it can; or 0
	TeaserShown          id.ID // the same for those who do not pay for it
	Renderer             int64 // the version that made its HTML
}

// Date is when the post came out or, until then, when it was last saved.
func (c *Card) Date() time.Time {
	if c.State != access.Published {
		return c.UpdatedAt
	}
	return c.PublishedAt
}

// Minutes is about how long the post takes to read, at 230 words or 400 Chinese or Japanese characters a minute.
func (c *Card) Minutes() int64 {
	perMinute := 230
	if language, _, _ := strings.Cut(c.Language, "-"); language == "zh" || language == "ja" || language == "ko" {
		perMinute = 400
	}
	return int64(max(1, (c.Words+perMinute/2)/perMinute))
}

// bytes is about what the card takes in memory.
func (c *Card) bytes() int {
	n := 512 + len(c.Title) + len(c.Summary) + len(c.Excerpt) + len(c.Slug) + len(c.Address)
	for _, tag := range c.Tags {
		n += len(tag)
	}
	return n
}

// Counts are a post's totals. Comments include replies.
type Counts struct {
	Likes, Bookmarks, Comments int64
}

// Marks are the viewer's own reactions to a post.
type Marks struct {
	Liked, Bookmarked bool
}

// Text is a post's body, as written and as sanitised HTML.
type Text struct {
	Body, HTML string
	Outline    []markdown.Heading

	stored     string // the HTML as it is in the database
	forReaders *Text  // the same without the author's notes, or nil if there are none
	teaser     *Text  // what stands before the paywall; empty unless the post is paid
}

func (t *Text) bytes() int {
	n := 256 + len(t.Body) + len(t.HTML) + len(t.teaser.Body) + len(t.teaser.HTML)
	if len(t.stored) != len(t.HTML) {
		n += len(t.stored)
	}
	if t.forReaders != nil {
		n += len(t.forReaders.Body)
	}
	return n
}

// Post is a post as one viewer sees it.
type Post struct {
	*Card

	By    social.Person
	Marks Marks
	// Locked says that the post is paid and the viewer does not pay. Text, Media and Cover then hold only its teaser.
	Locked bool
	Text   *Text         // nil in lists
	Media  []*media.View // of MediaIDs
	Cover  *media.View   // the chosen cover, or else its video or first picture; may be nil
}

// Service is the post feature.
type Service struct {
	db       *db.DB
	outbox   *outbox.Outbox
	limits   *limit.Limiter
	cursors  *page.Codec
	markdown *markdown.Renderer
	memory   *budget.Budget
	policy   *policy.Service
	accounts *account.Service
	social   *social.Service
	media    *media.Service
	filter   *filter.Service
	notify   *notify.Service
	tiers    *tier.Service

	cards       cache.Cache[id.ID, *Card]
	texts       cache.Cache[textKey, *Text]
	series      cache.Cache[id.ID, *Series]
	marks       cache.Cache[markKey, Marks]
	latestMarks cache.Cache[id.ID, *latestMarks]
	tops        cache.Cache[listing, []page.Key]
	sections    cache.Cache[struct{}, []Section]

	findSeriesOffer      func(context.Context, access.Viewer, id.ID) (id.ID, error)
	seriesDeletionChecks []func(context.Context, *db.Tx, id.ID) error
}

// New returns the service.
func New(
	d feature.Deps, notifications *notify.Service, reports *moderation.Service,
	renderer *markdown.Renderer, memory *budget.Budget, accounts *account.Service, people *social.Service,
	uploads *media.Service, rules *filter.Service, tiers *tier.Service, site *policy.Service,
) *Service {
	s := &Service{
		db: d.DB, notify: notifications, outbox: d.Outbox, limits: d.Limits, cursors: d.Cursors, markdown: renderer,
		memory: memory, accounts: accounts, social: people, media: uploads, filter: rules, tiers: tiers, policy: site,
	}
	s.cards = cache.New(d.Caches, cache.Spec[id.ID, *Card]{
		Name: "post-cards", Tracked: true, Shared: true, Load: s.loadCards, Capacity: 24 << 20, Weigh: (*Card).bytes,
	})
	s.texts = cache.New(d.Caches, cache.Spec[textKey, *Text]{
		Name: "post-texts", Immutable: true, Load: cache.Each(s.loadText),
		Capacity: 32 << 20, Weigh: (*Text).bytes,
	})
	s.series = cache.New(d.Caches, cache.Spec[id.ID, *Series]{
		Name: "series", Capacity: 2000, Load: cache.Each(s.loadSeries),
	})
	s.marks = cache.New(d.Caches, cache.Spec[markKey, Marks]{Name: "post-marks", Capacity: 50_000, Load: s.loadMarks})
	s.latestMarks = cache.New(d.Caches, cache.Spec[id.ID, *latestMarks]{
		Name: "latest-marks", Tracked: true, Shared: true, Load: cache.Each(s.loadLatestMarks),
		Capacity: 4 << 20, Weigh: (*latestMarks).bytes,
	})
	s.tops = cache.New(d.Caches, cache.Spec[listing, []page.Key]{
		Name: "post-lists", Capacity: 2000, Load: cache.Each(s.loadTop),
	})
	s.sections = cache.New(d.Caches, cache.Spec[struct{}, []Section]{
		Name: "sections", Capacity: 10, Load: cache.Each(s.loadSections),
	})
	outbox.Subscribe(d.Outbox, outbox.Notification, "post.release", feature.EachEvent(s.videoReady))
	outbox.RunAfterCommit(d.Outbox, feature.EachEvent(s.videoReady))
	outbox.Subscribe(d.Outbox, outbox.Deadline, "post.schedule", feature.EachEvent(s.postDue))
	d.Outbox.Every(outbox.Bulk, "render-posts", rerenderPeriod, s.rerender)

	s.registerNotifications(d.Outbox)
	reports.Register(s.targetType())
	d.Takeout.Register(s.export, "posts", "series")
	d.Takeout.Omit("they hold only keys", "post_keys", "post_key_holders")
	d.Erasure.Register("post.erase", s.eraseMember, "series", "post_keys", "post_key_holders")
	d.Erasure.Retained("posts", "author_id", "id NOT IN (SELECT post_id FROM post_texts)")
	d.Checks.Register(audit.Count("posts of member", store.New(d.DB).WrongPostCounts,
		accounts.Repair(func(by int64) account.Counts { return account.Counts{Posts: by} })))
	return s
}
