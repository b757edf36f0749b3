package importer

import (
	"context"
	"path"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/post"
	"plaza/internal/importer/postfile"
)

// remember lets later entries link to one. stored is nil if it was imported before.
func (r *run) remember(ctx context.Context, entry postfile.Entry, stored *id.ID) error {
	if strings.Contains(path.Ext(entry.Where), ":") || entry.Post.Draft { // a JSON record has no name
		return nil
	}
	if stored == nil {
		public, err := r.posts.PublicImport(ctx, r.author, post.Wording{Title: entry.Post.Title, Body: entry.Post.Body})
		if err != nil || public == nil {
			return err
		}
		stored = &public.ID
	}
	name := postfile.NameOf(entry.Where)
	_, taken := r.named[name]
	if taken {
		stored = nil // a link could mean either
	}
	r.named[name] = stored
	return nil
}

// convertTemplates makes Markdown of a body's template tags. A link to a post in the batch has that stored first.
func (r *run) convertTemplates(ctx context.Context, body string) (converted string, err error) {
	converted = postfile.ConvertTemplates(body, func(name string) string {
		target := r.named[name]
		if target != nil && *target == 0 && err == nil {
			err = r.flush(ctx)
		}
		if target == nil || *target == 0 {
			return ""
		}
		return site.Post(*target)
	})
	return converted, err
}
