package post

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

var errEarlyDate = fault.New(fault.Invalid, "invalid_date", "The date must lie after the start of 1970.").On("date")

// Import is a post that its author wrote elsewhere.
type Import struct {
	Content

	ID, Author    id.ID
	Date, Updated time.Time // zero if unknown
	// Key opens it if it is unlisted: access.NoKey for a page that anyone may open, or empty for a new key.
	Key string
	// Only a new post takes these.
	Pinned    bool
	Revisions []Revision // the oldest first
	Earlier   []id.ID    // the uploads that its revisions use

	Old *Post // what it replaces, from Current; nil for a new post
}

// Prepared is an import that has been checked and rendered.
type Prepared struct {
	Import
	Rendered

	// Fingerprint is what the stored post's Fingerprint will be.
	Fingerprint string

	composed *composed
}

var linkKey = regexp.MustCompile(`^[a-z0-9]{20,64}$`)

// Current returns an author's post as the database has it now.
func (s *Service) Current(ctx context.Context, author, post id.ID) (*Post, error) {
	s.cards.InvalidateLocal(post)
	return s.Own(ctx, access.Viewer{ID: author}, post)
}

// Fingerprint stands for all that an author has decided about a post, apart from its time.
func (p *Post) Fingerprint() (string, error) { return fingerprint(p.Content(), p.Key) }

func fingerprint(c Content, key string) (string, error) {
	tags := make([]string, len(c.Tags))
	for i, tag := range c.Tags {
		tags[i] = TagKey(tag) // a listed post's tags take the site's spelling
	}
	all, err := json.Marshal([]any{
		c.Title, c.Summary, c.Body, tags, c.Section, c.Visibility, c.TierID, joinIDs(c.MediaIDs), c.CoverID, c.Slug,
		c.Language, c.SeriesID, c.CommentsClosed, c.Question, c.Draft, key == access.NoKey,
	})
	sum := sha256.Sum256(all)
	return hex.EncodeToString(sum[:16]), err
}

// PrepareImport checks and renders a post. A paid one needs no tier yet: until its author has one, it shows everyone
// its teaser.
func (s *Service) PrepareImport(ctx context.Context, in Import) (*Prepared, error) {
	if !in.Date.IsZero() && in.Date.UnixMilli() <= 0 {
		return nil, errEarlyDate
	}
	in.Unfinished = in.Draft
	p, err := s.clean(ctx, in.Content)
	if err != nil {
		return nil, err
	}
	p.autosave, p.imported = false, true
	var old *Card
	if in.Old != nil {
		old = in.Old.Card
	}
	err = s.renderBody(ctx, in.Author, p, old)
	if err != nil {
		return nil, err
	}
	if p.chosen != access.Unlisted || in.Key != access.NoKey && !linkKey.MatchString(in.Key) {
		in.Key = ""
	}
	in.Revisions, err = cleanRevisions(in.Revisions)
	if err != nil {
		return nil, err
	}
	stored := p.Content
	stored.Visibility = string(p.chosen)
	sum, err := fingerprint(stored, in.Key)
	return &Prepared{Import: in, Rendered: p.rendered, Fingerprint: sum, composed: p}, err
}

func cleanRevisions(given []Revision) (revisions []Revision, err error) {
	for _, r := range given[max(0, len(given)-MaxRevisions):] {
		for _, field := range []string{r.Title, r.Summary, r.Body} {
			err := text.Check("revisions", field, MaxBody)
			if err != nil {
				return nil, err
			}
		}
		r.Version, r.Bytes = int64(len(revisions)+1), len(r.Title)+len(r.Summary)+len(r.Body)
		revisions = append(revisions, r)
	}
	return revisions, nil
}

// Audience is who will see the post, which a paid series may have narrowed.
func (p *Prepared) Audience() access.Visibility { return p.composed.chosen }

// StoreImport adds a post, or gives the one that it replaces a new version. That is refused with fault.ErrStale if the
// post has changed since it was read. Nobody is notified.
func (s *Service) StoreImport(ctx context.Context, tx *db.Tx, in *Prepared) error {
	p, date := in.composed, min(max(in.Date.UnixMilli(), 0), tx.Now())
	if !p.PublishAt.IsZero() {
		date = 0
	}
	var err error
	if in.Old == nil {
		err = s.addImport(ctx, tx, in, date)
	} else {
		err = s.updateImport(ctx, tx, in, date)
	}
	if err != nil || in.Key == "" {
		return err
	}
	err = store.New(tx).SetLinkKey(ctx, store.SetLinkKeyParams{ID: in.ID, LinkKey: in.Key})
	if err != nil {
		return fmt.Errorf("store the post's key: %w", err)
	}
	return nil
}

func (s *Service) addImport(ctx context.Context, tx *db.Tx, in *Prepared, date int64) error {
	err := s.insert(ctx, tx, event.PostPublished{Post: in.ID, Imported: true}, in.Author, in.composed, date)
	if err != nil {
		return err
	}
	q := store.New(tx)
	if !in.Updated.IsZero() || in.Pinned || len(in.Revisions) > 0 {
		err = q.SetHistory(ctx, store.SetHistoryParams{
			ID: in.ID, Version: int64(len(in.Revisions) + 1), Pinned: in.Pinned,
			UpdatedAt: min(max(in.Updated.UnixMilli(), cmp.Or(date, tx.Now())), tx.Now()),
		})
		if err != nil {
			return fmt.Errorf("store the post's history: %w", err)
		}
	}
	var revision id.ID
	for _, r := range in.Revisions {
		revision = tx.NewID()
		err := q.InsertRevision(ctx, store.InsertRevisionParams{
			ID: revision, PostID: in.ID, Version: r.Version, CreatedAt: r.CreatedAt.UnixMilli(), ReplacedAt: tx.Now(),
			Bytes: int64(r.Bytes), Title: r.Title, Summary: r.Summary, Body: r.Body,
		})
		if err != nil {
			return fmt.Errorf("store a revision: %w", err)
		}
	}
	if revision == 0 {
		return nil
	}
	return s.media.Use(ctx, tx, in.Author, revision, distinct(in.Earlier), media.Owner)
}

func (s *Service) updateImport(ctx context.Context, tx *db.Tx, in *Prepared, date int64) error {
	p, old := in.composed, in.Old
	from := placement{Post: old.Post, section: old.Section, tier: old.TierID, series: old.SeriesID}
	if old.State == access.Published {
		from.date = old.PublishedAt.UnixMilli()
	}
	to := p.placement(in.Author, cmp.Or(date, from.date), tx.Now())
	to.imported = true
	updated, err := store.New(tx).Update(ctx, store.UpdateParams{
		ID: in.ID, Version: old.Version, Kind: p.kind(), State: p.state, Visibility: p.visibility, Section: p.Section,
		CommentsClosed: p.CommentsClosed, PublishedAt: to.date, PublishAt: p.publishAt(), TierID: p.TierID,
		ChosenVisibility: p.chosen, Question: p.Question,
		UpdatedAt: min(max(in.Updated.UnixMilli(), cmp.Or(to.date, tx.Now())), tx.Now()),
	})
	if updated == 0 {
		return fault.ErrStale.Unless(err)
	}
	err = s.keepRevision(ctx, tx, old, p)
	if err != nil {
		return err
	}
	if old.Key == access.NoKey { // it gets that back if it still is a page
		err = assignKey(ctx, tx, in.ID, access.Private)
		if err != nil {
			return err
		}
	}
	err = s.storeText(ctx, tx, in.ID, p, from, to)
	if err != nil {
		return err
	}
	return s.announce(ctx, tx, event.PostPublished{Post: in.ID, Imported: true}, p, old.Card)
}

// ImportSeries makes a series without a rate limit, or returns the one of its author's that has its title.
func (s *Service) ImportSeries(ctx context.Context, wanted Series) (*Series, error) {
	v := access.Viewer{ID: wanted.Author}
	series, fresh, err := s.createSeries(ctx, v, wanted.Title, wanted.Description)
	if err != nil || !fresh || !wanted.Paid {
		return series, err
	}
	return series, s.chargeForSeries(ctx, v, *series, true, wanted.TierID)
}

// OrderSeries puts the posts of an author's series in an order, without a rate limit.
func (s *Service) OrderSeries(ctx context.Context, author, series id.ID, order func([]*Card) []id.ID) error {
	v := access.Viewer{ID: author}
	s.series.InvalidateLocal(series)
	_, cards, err := s.OwnSeries(ctx, v, series)
	if err != nil {
		return err
	}
	return s.changeSeries(ctx, v, series, func(tx *db.Tx, posts []id.ID) error {
		return reorder(ctx, tx, posts, order(cards))
	})
}
