package importer

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/feature/post"
)

// fitFields brings a post's short fields within their limits, so that none of them costs the post.
func fitFields(p *pending) post.Content {
	from := p.entry.Post
	c := post.Content{
		Title: shorten(p, "title", from.Title, post.MaxTitle), Slug: from.Slug, Language: from.Language,
		Summary: shorten(p, "summary", from.Summary, post.MaxSummary), Section: from.Section,
		CommentsClosed: from.CommentsClosed, Question: from.Question,
	}
	if text.IsBlank(c.Title) && !from.Draft && !text.IsBlank(p.text.Body+p.text.Cover) {
		c.Title = "Untitled"
		p.lose(0, "it has no title, and is called %q", c.Title)
	}
	var extra []string
	for _, tag := range from.Tags {
		tags, err := post.ParseTags(append(slices.Clone(c.Tags), tag))
		if err != nil {
			extra = append(extra, tag)
		} else {
			c.Tags = tags
		}
	}
	if len(extra) > 0 {
		p.lose(0, "these tags are left out, since a post takes %d of up to %d characters: %.300s",
			post.MaxTags, post.MaxTag, strings.Join(extra, ", "))
	}
	return c
}

func shorten(p *pending, field, value string, limit int) string {
	if utf8.RuneCountInString(value) <= limit {
		return value
	}
	p.lose(0, "its %s is cut to %d characters", field, limit)
	return text.Excerpt(value, limit-1)
}

// prepareWithoutRefused checks and renders a post, and leaves out the optional fields that are refused.
func (r *run) prepareWithoutRefused(ctx context.Context, p *pending, in post.Import) (*post.Prepared, error) {
	optional := map[string]*string{"slug": &in.Slug, "language": &in.Language, "section": &in.Section}
	for {
		prepared, err := r.of.Posts.PrepareImport(ctx, in)
		field := fault.From(err).Field
		refused := optional[field]
		if err == nil || refused == nil || *refused == "" {
			return prepared, err
		}
		p.lose(0, "the %s %.60q is left out: %v", field, *refused, err)
		*refused = ""
	}
}
