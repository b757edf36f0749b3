package importer

import (
	"cmp"
	"context"
	"errors"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/feature/comment"
	"plaza/internal/feature/post"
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
		return nil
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
		err = r.checkUntouched(p, old)
		if err != nil {
			return err
		}
	}
	leftAlone := p.outcome.Kind != ""
	p.text, err = p.entry.Text()
	switch {
	case err != nil && leftAlone:
		return nil
	case err != nil:
		p.outcome = p.note(Failed, err.Error())
		return nil
	case leftAlone:
		return r.prepareComments(ctx, p, old.State == access.Published)
	}
	for _, loss := range p.text.Losses {
		p.lose(loss.Line, "%s", loss.What)
	}
	err = r.preparePost(ctx, p, old)
	if isRefusal(err) {
		p.outcome, p.post = p.note(Failed, err.Error()), nil
		return nil
	}
	return err
}

// checkUntouched gives an entry an outcome if its post must be left alone.
func (r *run) checkUntouched(p *pending, old *post.Post) error {
	edited, err := p.item.origin.isEdited(old)
	if err != nil {
		return err
	}
	wanted := r.chooseAudience(p.entry.Post, old)
	hides := wanted.visibility != access.Public && wanted.key != access.NoKey
	switch {
	case old.Moderation != "":
		p.outcome = p.note(LeftAlone, "it is held or removed by a moderator")
	case old.Public() && hides && (edited || !p.item.movesOrigin()):
		p.outcome = p.note(Exposed, cmp.Or(wanted.reason, "its source does not show it to everyone"))
	case edited && old.Public() && len(p.entry.Post.Wordings) > 1 && showsTemplateComment(old.Text.HTML):
		p.outcome = p.note(Exposed, "the text of its comments shows")
	case edited:
		p.outcome = p.note(LeftAlone, "it was edited on the site")
	case !p.item.movesOrigin() && (p.item.name.key != "" || p.item.origin.Site != "" || hides && !p.item.draft):
		p.outcome = p.note(LeftAlone, "it was imported from another file")
	}
	return nil
}

func (r *run) preparePost(ctx context.Context, p *pending, old *post.Post) error {
	from, chosen := p.entry.Post, r.chooseAudience(p.entry.Post, old)
	in := post.Import{
		ID: p.item.post, Author: r.author.ID, Date: from.Date, Updated: r.updatedAt(p, old), Key: chosen.key,
		Pinned: from.Pinned, Old: old, Content: fitFields(p),
	}
	in.Visibility, in.TierID, in.Draft, in.PublishAt = string(chosen.visibility), chosen.tier, chosen.draft,
		chosen.publishAt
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
	if !p.same {
		p.outcome = p.note(Updated, r.describe(chosen))
	}
	return nil
}

// prepareComments renders the comments that are not here yet.
func (r *run) prepareComments(ctx context.Context, p *pending, published bool) error {
	if len(p.text.Comments) == 0 {
		return nil
	}
	if !published {
		p.lose(0, "its %d comments are left out; import again once it is published", len(p.text.Comments))
		return nil
	}
	known, err := r.of.Comments.ImportedKeys(ctx, p.item.post)
	if err != nil {
		return err
	}
	for _, c := range p.text.Comments {
		if known[c.Key] {
			continue
		}
		body, err := r.moveCommentLinks(ctx, p, c.Body)
		if err != nil {
			return err
		}
		guest, err := r.of.Comments.PrepareGuest(ctx, comment.Guest{
			Post: p.item.post, PostAuthor: r.author.ID, Key: c.Key, ParentKey: c.Parent, Name: c.Name,
			Body: body, Date: cmp.Or(c.Date, p.entry.Post.Date),
		})
		switch {
		case isRefusal(err):
			p.lose(c.Line, "the comment by %.60q is left out: %v", c.Name, err)
		case err != nil:
			return err
		default:
			p.comments = append(p.comments, guest)
		}
	}
	return nil
}
