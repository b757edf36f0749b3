package importer

import (
	"cmp"
	"context"
	"errors"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/comment"
	"plaza/internal/feature/post"
	"plaza/internal/importer/internal/store"
	"plaza/internal/importer/source"
)

// pending is an entry on its way into the site.
type pending struct {
	item  *item
	entry source.Entry
	text  source.Text

	post     *post.Prepared // nil if there is nothing to store
	same     bool           // the site has it so already, and only its origin is out of date
	adds     bool           // a dry run has left out an upload or a series that it would have added
	record   store.RecordParams
	files    map[digest]id.ID // the uploads that its addresses stand for, where that is new
	comments []comment.Guest

	outcome  Note // without a kind if there is nothing to say
	reported bool
	losses   []Note
}

// prepare decides what becomes of an entry. Its error is a failure of the site itself.
func (r *run) prepare(ctx context.Context, p *pending) error {
	it := p.item
	switch {
	case p.entry.Err != nil:
		p.outcome = p.note(Failed, p.entry.Err.Error())
		if _, shared := errors.AsType[*source.SharedError](p.entry.Err); shared {
			p.reported, r.sharedError = errors.Is(p.entry.Err, r.sharedError), p.entry.Err
		}
		return nil
	case p.entry.Skipped != "":
		p.outcome = p.note(Skipped, p.entry.Skipped)
		return r.withdraw(ctx, p)
	case it.writtenHere:
		return nil
	case it.twin != nil:
		first := Note{File: it.imported().file, Line: it.imported().line}
		p.outcome = p.note(Skipped, "it is the same post as "+first.Place())
		return nil
	}

	var old *post.Post
	var err error
	if it.stored() {
		old, err = r.current(ctx, it.origin)
		if err != nil {
			return err
		}
		if old == nil {
			p.outcome = p.note(LeftAlone, "it was deleted on the site")
			return nil
		}
		err = r.checkKnown(p, old)
		if err != nil {
			return err
		}
	}
	return r.prepareText(ctx, p, old)
}

func (r *run) prepareText(ctx context.Context, p *pending, old *post.Post) error {
	var refused error
	p.text, refused = p.entry.Text()
	if p.outcome.Kind != "" {
		if refused != nil {
			return nil //nolint:nilerr // a post that is left alone needs no text
		}
		return r.prepareComments(ctx, p, old.State == access.Published)
	}
	if refused == nil && old != nil && len(p.text.Losses) > 0 && text.IsBlank(p.text.Body) &&
		!text.IsBlank(old.Text.Body) {
		refused = errors.New("it would lose all its text: " + p.text.Losses[0].What)
	}
	if refused == nil {
		for _, loss := range p.text.Losses {
			p.lose(loss.Line, "%s", loss.What)
		}
		refused = r.preparePost(ctx, p, old)
		if !isRefusal(refused) {
			return refused
		}
	}
	p.outcome, p.post, p.files = p.note(Failed, refused.Error()), nil, nil
	return r.closeIfWider(ctx, p, old, r.chooseAudience(p.entry.Post, p.item.origin, old))
}

func (r *run) preparePost(ctx context.Context, p *pending, old *post.Post) error {
	from, chosen := p.entry.Post, r.chooseAudience(p.entry.Post, p.item.origin, old)
	in := post.Import{
		ID: p.item.post, Author: r.author.ID, Date: from.Date, Updated: r.updatedAt(p, old), Key: chosen.key,
		Pinned: from.Pinned, Old: old, Content: fitFields(p),
	}
	in.Visibility, in.TierID, in.Draft, in.PublishAt = string(chosen.visibility), chosen.tier, chosen.draft,
		chosen.publishAt
	if chosen.tier != 0 && len(from.Tiers) > 1 {
		p.lose(0, "it was for the tiers %.200q, and is for the first that its author has", from.Tiers)
	}
	if from.Pinned && old == nil {
		if r.pinned {
			p.lose(0, "it is not pinned, since a member pins only one post")
		}
		r.pinned = true
	}
	err := r.moveFiles(ctx, p, &in)
	if err != nil {
		return err
	}
	in.SeriesID, err = r.findSeries(ctx, p, old)
	if err != nil {
		return err
	}
	p.post, err = r.prepareWithoutRefused(ctx, p, in)
	if err != nil {
		return err
	}
	p.record = r.recordOf(p)
	if !r.source.Native {
		findLeftovers(p)
	}
	chosen.visibility = p.post.Audience()
	err = r.chooseOutcome(p, old, chosen)
	if err != nil {
		return err
	}
	return r.prepareComments(ctx, p, !chosen.draft && chosen.publishAt.IsZero())
}

func (r *run) recordOf(p *pending) store.RecordParams {
	from, it := p.entry.Post, p.item
	record := store.RecordParams{
		PostID: it.post, Digest: it.name.digests[0][:], Fingerprint: p.post.Fingerprint, Dated: it.name.date,
		Modified: max(from.Updated.UnixMilli(), 0), Audience: signature(from.Audience), SeriesID: p.post.SeriesID,
	}
	if r.source.URL != nil {
		record.OldURL = r.source.URL.String()
	}
	if len(from.Series) > 0 {
		record.SeriesName = seriesName(from.Series[0])
	}
	if it.origin != nil {
		record.Earlier = it.origin.Fingerprint
	}
	return record
}

// updatedAt is when a post's text last changed: when its source says, or else when an import saw it change.
func (r *run) updatedAt(p *pending, old *post.Post) time.Time {
	stated := p.entry.Post.Updated
	switch {
	case old == nil || old.State != access.Published || stated.After(old.UpdatedAt):
		return stated
	case !p.item.name.has(p.item.origin.Digest):
		return r.db.Now()
	case old.UpdatedAt.Equal(old.PublishedAt):
		return stated
	}
	return old.UpdatedAt
}

func (r *run) chooseOutcome(p *pending, old *post.Post, chosen audience) error {
	switch {
	case old == nil && chosen.draft:
		p.outcome = p.note(Drafted, r.describe(chosen))
		return nil
	case old == nil, old.State == access.Draft && !chosen.draft:
		p.outcome = p.note(Added, r.describe(chosen))
		return nil
	}
	now, err := old.Fingerprint()
	if err != nil {
		return err
	}
	date := p.item.name.date
	p.same = now == p.post.Fingerprint && !p.adds && (date == 0 || date == p.item.origin.date())
	if p.same {
		return nil
	}
	p.outcome = p.note(Updated, r.describe(chosen))
	if old.Chosen != chosen.visibility && old.State != access.Draft {
		p.outcome.Detail = "was " + string(old.Chosen) + ", now " + cmp.Or(p.outcome.Detail, "public")
	}
	return nil
}
