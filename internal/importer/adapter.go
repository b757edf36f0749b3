package importer

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/importer/postfile"
	"plaza/internal/importer/source"
)

// openPostfile reads Markdown files and JSON Lines.
func openPostfile(_ context.Context, path string, o source.Options) (*source.Source, error) {
	files, err := postfile.Open(path, postfile.Options{Zone: o.Zone, DateOrder: o.DateOrder, Encoding: o.Encoding})
	if err != nil {
		return nil, err
	}
	site, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	shared := map[*postfile.ConfigError]*source.SharedError{}
	entries := func(yield func(source.Entry, error) bool) {
		for e := range files.All() {
			entry := adapt(e)
			if config, ok := errors.AsType[*postfile.ConfigError](e.Err); ok {
				if shared[config] == nil {
					shared[config] = &source.SharedError{Err: config}
				}
				entry.Err = shared[config]
			}
			if !yield(entry, nil) {
				return
			}
		}
	}
	return &source.Source{Format: "Markdown", URL: o.OldURL, Site: site, Len: files.Len(), Entries: entries}, nil
}

func adapt(e postfile.Entry) source.Entry {
	p := e.Post
	entry := source.Entry{File: e.Where, Err: e.Err, Open: e.Home.Open, Post: source.Post{
		Key: e.Where, Wordings: []source.Wording{{Title: p.Title, Body: p.Body}}, Title: p.Title, Summary: p.Summary,
		Tags: p.Tags, Date: p.Date, Slug: p.Slug, Language: p.Language,
		Audience: source.Audience{Visibility: access.Public, Draft: p.Draft, Reason: p.Reason},
	}}
	if file, line, isRecord := strings.Cut(e.Where, ":"); isRecord {
		entry.File, entry.Post.Key = file, ""
		entry.Line, _ = strconv.Atoi(line)
	}
	if p.Verbatim != nil {
		entry.Post.Wordings = append(entry.Post.Wordings, source.Wording(*p.Verbatim))
	}
	for _, title := range p.Series {
		entry.Post.Series = append(entry.Post.Series, source.Series{Title: title, Order: p.SeriesOrder})
	}
	entry.Text = func() (source.Text, error) {
		body := postfile.ConvertTemplates(p.Body, func(string) string { return "" })
		body = postfile.MoveImages(body, func(string) string { return "" })
		return source.Text{
			Body: body, Cover: p.Cover, Media: p.Gallery, FileNames: p.FileNames,
			Original: source.Original{Text: p.Body, Line: 1},
		}, nil
	}
	return entry
}
