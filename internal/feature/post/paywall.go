package post

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/db"
)

var (
	// ErrLocked refuses what belongs to a paid post, such as its comments, to someone who does not pay.
	ErrLocked = fault.New(fault.Forbidden, "post_locked",
		"This is for those who pay for the post. Its page says how to join them.")

	errTierUnpaid = fault.New(fault.Invalid, "tier_without_paid",
		"Only what is paid can be for a tier. Make it paid, or leave the tier out.").On("tier_id")
)

// teaser is all that those who do not pay get of a paid post's body and uploads.
type teaser struct {
	body, html string
	uses       []id.ID // the cover first
}

func (t teaser) shown() id.ID { return cmp.Or(t.uses...) }

// chooseTier checks whom a paid post is for. A public post in a paid series becomes paid. old is nil for a new post.
func (s *Service) chooseTier(ctx context.Context, author id.ID, p *composed, old *Card) error {
	if p.TierID != 0 && p.chosen != access.Paid {
		return errTierUnpaid
	}
	err := p.followSeries(ctx, s.db)
	if err != nil || p.chosen != access.Paid || old != nil && old.Chosen == access.Paid && old.TierID == p.TierID {
		return err
	}
	if p.imported && p.TierID == 0 {
		return nil
	}
	return s.checkTier(ctx, author, p.TierID, p.SeriesID)
}

// checkTier refuses a paid post that nobody could pay for. One in a paid series needs no tier: the series can be sold.
func (s *Service) checkTier(ctx context.Context, author, wanted, series id.ID) error {
	if wanted == 0 && series != 0 {
		row, err := store.New(s.db).Series(ctx, series)
		if err != nil {
			return db.OrAbsent(err, ErrUnknownSeries)
		}
		if row.Paid && row.AuthorID == author {
			return nil
		}
	}
	return s.tiers.Check(ctx, author, wanted)
}

// followSeries gives a post that would be listed the tier of its series, if that is paid. One that has a tier keeps it,
// since the series' may be cheaper.
func (p *composed) followSeries(ctx context.Context, q db.Querier) error {
	if p.SeriesID == 0 || p.TierID != 0 || !p.chosen.Listed() {
		return nil
	}
	series, err := store.New(q).Series(ctx, p.SeriesID)
	if err != nil {
		return db.OrAbsent(err, ErrUnknownSeries)
	}
	if series.Paid {
		p.chosen, p.visibility, p.TierID = access.Paid, access.Paid, series.TierID
	}
	return nil
}

// requireSeriesTier refuses a post whose series, now locked, has become paid since the post was composed.
func requireSeriesTier(ctx context.Context, tx *db.Tx, p composed) error {
	chosen, tier := p.chosen, p.TierID
	if err := p.followSeries(ctx, tx); err != nil || p.chosen != chosen || p.TierID != tier {
		return fault.ErrStale.Unless(err)
	}
	return nil
}

// renderTeaser renders the start of a paid post by itself, so that nothing below the paywall can reach it through a
// table of contents or a footnote. The excerpt, which everyone sees, is then the teaser's.
func (s *Service) renderTeaser(ctx context.Context, author id.ID, p *composed, linked map[string]string) (err error) {
	if p.chosen != access.Paid {
		return nil
	}
	start := p.Content
	start.Language = cmp.Or(p.Language, p.rendered.Language)
	start.Body, err = s.convert(ctx, p.Body, markdown.Teaser)
	if err != nil {
		return err
	}
	rendered, err := s.render(ctx, start, markdown.RenderOptions{}, linked)
	if err != nil {
		return err
	}
	inline, err := s.media.OwnPictures(ctx, author, "body", rendered.HTML)
	p.teaser = teaser{body: start.Body, html: rendered.HTML, uses: distinct(slices.Concat([]id.ID{p.CoverID}, inline))}
	p.rendered.Excerpt = rendered.Excerpt
	return err
}

// HasPaywall reports whether a body has the mark, which hides nothing unless its post is paid.
func (s *Service) HasPaywall(ctx context.Context, body string) (bool, error) {
	if !markdown.MayHaveNotes(body) {
		return false, nil
	}
	release, err := s.reserve(ctx, markdown.Cost(body))
	if err != nil {
		return false, err
	}
	defer release()
	return markdown.HasPaywall(body), nil
}

// teaserHolder holds the uploads of a post's teaser, which have a wider audience than the rest.
func teaserHolder(post id.ID) id.ID { return -post }

// useUploads gives a post's uploads their audiences.
func (s *Service) useUploads(ctx context.Context, tx *db.Tx, post id.ID, p *composed, from, to placement) error {
	// Payers are no wider or narrower than followers, than another tier's, or than a series' buyers. Narrowing the
	// audience for a moment ends the addresses that the earlier readers were given.
	leftSeries := from.Visibility == access.Paid && from.series != 0 && from.series != to.series
	forPayers := func(at placement) bool { return at.Visibility == access.Paid || at.Visibility == access.SectionOnly }
	leftSection := from.Visibility == access.SectionOnly && from.section != to.section
	if from.Visibility != to.Visibility && (forPayers(from) || forPayers(to)) ||
		from.tier != to.tier || leftSeries || leftSection {
		if err := s.media.Show(ctx, tx, to.Author, post, media.Owner); err != nil {
			return err
		}
	}
	if err := s.media.Use(ctx, tx, to.Author, post, p.uses, to.audience()); err != nil {
		return err
	}
	if from.Visibility == "" && len(p.teaser.uses) == 0 { // it is new, and has none to give up
		return nil
	}
	return s.media.Use(ctx, tx, to.Author, teaserHolder(post), p.teaser.uses, media.EveryoneIf(to.Listed()))
}

// AsTeaser returns a paid post of the viewer's as those who do not pay get it.
func (s *Service) AsTeaser(ctx context.Context, v access.Viewer, post id.ID) (*Post, error) {
	p, err := s.Own(ctx, v, post)
	if err != nil || p.Chosen != access.Paid {
		return p, err
	}
	locked := []Post{{Card: p.Card, By: p.By, Marks: p.Marks, Locked: true, Text: p.Text.teaser}}
	if err := s.addMedia(ctx, locked); err != nil {
		return nil, err
	}
	return &locked[0], s.expand(ctx, &locked[0])
}

// addressed returns the members whom a published post speaks to. Below its paywall it speaks only to those who pay.
func (s *Service) addressed(ctx context.Context, p store.PublishedTextsRow) ([]id.ID, error) {
	mentioned, err := s.Mentioned(ctx, p.Body)
	if err != nil || p.Visibility != access.Paid {
		return mentioned, err
	}
	members, err := s.Mentioned(ctx, p.Teaser)
	if err != nil {
		return nil, err
	}
	for _, member := range mentioned {
		pays, err := s.pays(ctx, member, p.AuthorID, p.TierID, id.ID(p.Series))
		if err != nil {
			return nil, err
		}
		if pays {
			members = append(members, member)
		}
	}
	return distinct(members), nil
}

// chargeForSeries makes a series paid, or takes that back. Taking it back opens no post: each stays paid until its
// author says otherwise.
func (s *Service) chargeForSeries(ctx context.Context, v access.Viewer, was Series, paid bool, wanted id.ID) error {
	if !paid && wanted != 0 {
		return errTierUnpaid
	}
	forBuyers := wanted == 0 && v.Role.Sells() // a seller can sell it in a drop, and so needs no tier
	if paid && !forBuyers {
		if err := s.tiers.Check(ctx, v.ID, wanted); err != nil {
			return err
		}
	}
	var posts []id.ID
	err := s.changeSeries(ctx, v, was.ID, func(tx *db.Tx, inSeries []id.ID) error {
		posts = inSeries
		return store.New(tx).SetSeriesTier(ctx, store.SetSeriesTierParams{ID: was.ID, Paid: paid, TierID: wanted})
	})
	if err != nil || !paid {
		return err
	}
	// Saving a post as it is makes it follow its series. Half a series must not stay open because the caller left.
	ctx = context.WithoutCancel(ctx)
	cards, err := s.loadCards(ctx, posts)
	if err != nil {
		return err
	}
	var refusal error
	for post, card := range cards {
		var change Change
		if was.Paid && card.Chosen == access.Paid && card.TierID == was.TierID { // it had that from the series
			change.TierID = &wanted
		}
		switch err := s.editAfresh(ctx, v, post, change); {
		case errors.Is(err, errStaysInSection): // it is not open, and the others must not stay so
			refusal = err
		case err != nil && !errors.Is(err, fault.ErrNotFound):
			return fmt.Errorf("make post %s paid: %w", post, err)
		}
	}
	return refusal
}

// pays reports whether a member may read a paid post: they have a tier that opens it, or have bought its series.
func (s *Service) pays(ctx context.Context, member, author, wanted, series id.ID) (bool, error) {
	subscribed, err := s.tiers.Pays(ctx, member, author, wanted)
	if err != nil || subscribed {
		return subscribed, err
	}
	return s.tiers.HasSeries(ctx, member, series)
}

// paysIn is pays from the database, not the cache, for a write that depends on it.
func paysIn(ctx context.Context, tx *db.Tx, v access.Viewer, head store.HeadRow) (bool, error) {
	if head.Visibility != access.Paid {
		return false, nil
	}
	subscribed, err := tier.PaysIn(ctx, tx, v.ID, head.AuthorID, head.TierID)
	if err != nil || subscribed {
		return subscribed, err
	}
	return tier.HasSeriesIn(ctx, tx, v.ID, id.ID(head.Series))
}
