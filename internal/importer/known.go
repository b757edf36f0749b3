package importer

import (
	"cmp"
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/feature/post"
	"plaza/internal/importer/source"
)

// checkKnown decides whether an entry may change the post that it was imported as. If not, it gives it an outcome.
func (r *run) checkKnown(p *pending, old *post.Post) error {
	o, from := p.item.origin, p.entry.Post
	edited, err := o.isEdited(old)
	if err != nil {
		return err
	}
	wanted := r.chooseAudience(from, p.item.origin, old)
	switch {
	case old.Moderation != "":
		p.outcome = p.note(LeftAlone, "it is held or removed by a moderator")
	case r.source.HasIDs && !from.Updated.IsZero() && from.Updated.UnixMilli() < o.Modified:
		p.outcome = p.note(LeftAlone, "a later version of it was imported before")
	case isWider(old, wanted) && !edited && !p.item.movesOrigin():
		p.outcome = p.note(Exposed, "only this copy of it is hidden: "+cmp.Or(wanted.reason, "it has fewer readers"))
	case isWider(old, wanted) && edited:
		p.outcome = p.note(Exposed, cmp.Or(wanted.reason, "its source has a narrower audience"))
	case edited && old.Public() && len(from.Wordings) > 1 && showsTemplateComment(old.Text.HTML):
		p.outcome = p.note(Exposed, "the text of its comments shows")
	case edited:
		p.outcome = p.note(LeftAlone, "it was edited on the site")
	case !p.item.movesOrigin():
		p.outcome = p.note(Skipped, "it is the same post as one that was imported from another file")
	}
	return nil
}

// isWider reports whether a post has, or is scheduled to have, readers that an audience leaves out.
func isWider(old *post.Post, wanted audience) bool {
	switch {
	case old.State == access.Draft, old.Chosen == access.Private:
		return false
	case wanted.draft, wanted.tier != 0 && wanted.tier != old.TierID:
		return true
	case wanted.key == access.NoKey: // a page is for everyone
		return false
	}
	return !old.Chosen.Within(wanted.visibility) || old.Key == access.NoKey && wanted.visibility != access.Public
}

// closeIfWider takes an untouched post from its readers when its source has, but the entry itself cannot be imported.
func (r *run) closeIfWider(ctx context.Context, p *pending, old *post.Post, wanted audience) (err error) {
	if old == nil || !isWider(old, wanted) {
		return nil
	}
	o := p.item.origin
	in := post.Import{ID: old.ID, Author: r.author.ID, Updated: old.UpdatedAt, Old: old, Content: old.Content()}
	in.Visibility, in.TierID, in.Draft = string(access.Private), 0, old.State != access.Published
	p.post, err = r.of.Posts.PrepareImport(ctx, in)
	if err != nil {
		return fmt.Errorf("make the post private: %w", err)
	}
	p.record = o.record()
	p.record.Fingerprint, p.record.Audience, p.record.Dated = p.post.Fingerprint, 0, o.date()
	p.outcome.Detail += "; the post on the site is now private"
	return nil
}

// withdraw handles an entry that is skipped as deleted at its source, if it was imported before.
func (r *run) withdraw(ctx context.Context, p *pending) error {
	earlier := r.plan.byKey[p.entry.Post.Key]
	if p.entry.Post.Key == "" || earlier == nil || !earlier.stored() || earlier.name.digests != nil {
		return nil
	}
	old, err := r.current(ctx, earlier.origin)
	if old == nil {
		return err
	}
	p.item.post, p.item.origin = earlier.post, earlier.origin
	edited, err := earlier.origin.isEdited(old)
	nobody := audience{draft: true}
	switch {
	case err != nil || old.Moderation != "":
		return err
	case !edited:
		return r.closeIfWider(ctx, p, old, nobody)
	case isWider(old, nobody):
		p.outcome.Kind = Exposed
	}
	return nil
}

// signature stands for the audience that a source asks for.
func signature(a source.Audience) int64 { return int64(checksum(fmt.Sprint(a.Visibility, a.Tiers))) }
