package importer

import (
	"context"
	"crypto/sha256"

	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/post"
	"plaza/internal/importer/postfile"
)

// exposureFinder finds the posts of earlier imports that show everyone what their source hides.
type exposureFinder struct {
	posts  *post.Service
	author id.ID
	found  []exposure
	shown  map[[sha256.Size]byte]bool // the texts that the source shows
}

type exposure struct {
	note  Note
	text  [sha256.Size]byte
	whole bool // the source hides the post, and not just its comments
}

// check looks at each entry of a run. known says that it was imported before.
func (e *exposureFinder) check(ctx context.Context, entry postfile.Entry, known bool) error {
	p := entry.Post
	text := sha256.Sum256([]byte(p.Title + "\n" + p.Body))
	if !p.Draft {
		e.shown[text] = true
	}
	if !known {
		return nil
	}
	var wordings []post.Wording
	if p.Verbatim != nil {
		wordings = append(wordings, post.Wording(*p.Verbatim))
	}
	if p.Draft {
		wordings = append(wordings, post.Wording{Title: p.Title, Body: p.Body})
	}
	for _, wording := range wordings {
		public, err := e.posts.PublicImport(ctx, e.author, wording)
		if err != nil {
			return err
		}
		if public == nil || !p.Draft && !postfile.ShowsComments(public.Body) {
			continue
		}
		note := Note{Where: entry.Where, Reason: p.Reason, Address: site.Post(public.ID)}
		if !p.Draft {
			note.Reason = "the text of its comments shows"
		}
		e.found = append(e.found, exposure{note, text, p.Draft})
	}
	return nil
}

// notes leaves out a draft whose text the source also publishes, since the public post is that twin.
func (e *exposureFinder) notes() (notes []Note) {
	for _, each := range e.found {
		if !each.whole || !e.shown[each.text] {
			notes = append(notes, each.note)
		}
	}
	return notes
}
