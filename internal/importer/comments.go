package importer

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"plaza/internal/core/site"
	"plaza/internal/feature/comment"
)

// prepareComments renders the comments that are not here yet, and names those that only the site still has.
func (r *run) prepareComments(ctx context.Context, p *pending, published bool) error {
	if len(p.text.Comments) == 0 && (!p.item.stored() || !r.source.HasIDs) {
		return nil
	}
	known, err := r.of.Comments.Imported(ctx, p.item.post)
	if err != nil {
		return err
	}
	waiting := 0
	for _, c := range p.text.Comments {
		if _, imported := known[c.Key]; imported {
			delete(known, c.Key)
			continue
		}
		if !published {
			waiting++
			continue
		}
		body, err := r.moveCommentLinks(ctx, p, c.Body)
		if err != nil {
			return err
		}
		guest, err := r.of.Comments.PrepareGuest(ctx, comment.Guest{
			Post: p.item.post, PostAuthor: r.author.ID, Key: c.Key, ParentKey: c.Parent, Name: c.Name, Body: body,
			Date: cmp.Or(c.Date, p.entry.Post.Date),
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
	if waiting > 0 {
		p.lose(0, "its comments are left out; import again once it is published")
	}
	for _, shown := range slices.Sorted(maps.Values(known)) {
		if shown != 0 {
			p.lose(0, "the comment at %s is not among the approved ones of this export; delete it if it was withdrawn",
				site.Comment(shown))
		}
	}
	return nil
}
