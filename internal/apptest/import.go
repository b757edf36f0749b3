package apptest

import (
	"plaza/internal/core/access"
	"plaza/internal/importer"
	"plaza/internal/importer/source"
)

// Entry returns a public post without a name, as an import's reader yields it.
func Entry(title, body string) source.Entry {
	return source.Entry{
		File: "posts.jsonl",
		Post: source.Post{
			Title: title, Wordings: []source.Wording{{Title: title, Body: body}},
			Audience: source.Audience{Visibility: access.Public},
		},
		Text: func() (source.Text, error) { return source.Text{Body: body}, nil },
	}
}

// SourceOf returns a source that holds some entries.
func SourceOf(entries ...source.Entry) *source.Source {
	return &source.Source{Site: "blog.example", Len: len(entries), Entries: func(yield func(source.Entry, error) bool) {
		for _, entry := range entries {
			if !yield(entry, nil) {
				return
			}
		}
	}}
}

// Import adds many posts quickly.
func (c *Client) Import(entries ...source.Entry) {
	c.t.Helper()
	tally, err := c.site.Importer.Run(c.t.Context(), SourceOf(entries...), importer.Request{
		Author: c.Name, Report: func(importer.Note) {},
	})
	if err != nil || tally.Failed > 0 {
		c.t.Fatalf("import: %+v, %v", tally, err)
	}
}
