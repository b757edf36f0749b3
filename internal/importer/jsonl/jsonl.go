// Package jsonl reads posts from JSON: one object on each line, or an array of objects.
package jsonl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"plaza/internal/core/charset"
	"plaza/internal/importer/folder"
	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/generator"
	"plaza/internal/importer/shortcode"
	"plaza/internal/importer/source"
)

// Open is a source.Reader. It takes any JSON, so it comes after the readers of exports.
func Open(ctx context.Context, path string, options source.Options) (*source.Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, source.ErrOtherFormat
	}
	open, err := folder.Opener(path, options)
	if err != nil {
		return nil, err
	}
	found := &source.Source{Format: "JSON Lines", URL: options.OldURL}
	found.Site, err = filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	err = scanFile(path, options.Encoding, func(record) bool {
		found.Len++
		return ctx.Err() == nil
	})
	err = errors.Join(err, ctx.Err())
	if err != nil {
		return nil, err
	}
	if found.Len == 0 {
		return nil, fmt.Errorf("%s holds no posts", path)
	}

	order := frontmatter.OrderOf(options.DateOrder, func(yield func(frontmatter.Fields) bool) {
		_ = scanFile(path, options.Encoding, func(r record) bool { // Entries reports what cannot be read
			values, err := frontmatter.JSON(r.data)
			return err != nil || yield(values)
		})
	})
	dates := frontmatter.Dates{Zone: options.Zone, Order: order}
	found.Entries = func(yield func(source.Entry, error) bool) {
		err := scanFile(path, options.Encoding, func(r record) bool {
			entry := r.entry(dates)
			entry.File, entry.Line, entry.Open = filepath.Base(path), r.line, open
			return yield(entry, nil)
		})
		if err != nil {
			yield(source.Entry{}, err)
		}
	}
	return found, nil
}

var (
	jsonName = regexp.MustCompile(`(?i)\.(jsonl?|ndjson)$`)
	jsonLike = regexp.MustCompile(`^\s*[\[{]`)
	// multiline matches an array of objects, or an object spread over indented lines.
	multiline = regexp.MustCompile(`^\s*(\[\s*[{\]]|\{[\r\n]+[ \t"])`)
)

// scanFile calls yield for each record, until it returns false.
func scanFile(path, encoding string, yield func(record) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := charset.NewReader(file, encoding)
	if err != nil {
		return err
	}
	start, err := reader.Peek(1024)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !jsonName.MatchString(path) && !jsonLike.Match(start) {
		return source.ErrOtherFormat
	}
	check := func(r record) bool {
		// Joining files leaves byte order marks inside, and unwrapping an array leaves commas.
		r.data = bytes.Trim(r.data, " \t,"+charset.ByteOrderMark)
		if r.err == nil {
			r.err = source.WithEncodingHint(reader.Check(r.data, r.line))
		}
		return len(r.data) == 0 && r.err == nil || yield(r)
	}
	if !multiline.Match(start) {
		return readLines(reader.Reader, check)
	}
	readValues(reader, bytes.HasPrefix(bytes.TrimSpace(start), []byte("[")), check)
	return nil
}

func (r record) entry(dates frontmatter.Dates) source.Entry {
	if r.err != nil {
		return source.Entry{Err: r.err}
	}
	values, err := frontmatter.JSON(r.data)
	if err != nil {
		return source.Entry{Err: err}
	}
	body, ok := values["body"].(string)
	if !ok {
		return source.Entry{Err: errors.New(`it has no "body" with the post's text as a string`)}
	}
	body = frontmatter.UnixLines(body)
	post, err := values.Post(body, frontmatter.Origin{Dates: dates, Record: true})
	if err != nil {
		return source.Entry{Err: err}
	}
	post.Addresses = generator.OwnPaths(values, "url", "permalink", "aliases")
	if shortcode.LocksText(body) {
		frontmatter.Hide(&post, "a part of it has a password")
	}
	var foundTitle string
	if values.Word("title") == "" {
		foundTitle = post.Title
	}
	frontmatter.Hide(&post, shortcode.Page{}.DraftReason(body, foundTitle))
	return source.Entry{Post: post, Text: func() (text source.Text, err error) {
		text = values.Pictures()
		text.Original = source.Original{Text: body, Line: r.line, Flat: true}
		text.Body, text.Losses, err = shortcode.Page{}.Convert(post.Wordings[0].Body, text.Original)
		return text, err
	}}
}
