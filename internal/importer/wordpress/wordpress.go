// Package wordpress reads the WXR files that WordPress exports.
//
// A file is read as a stream: once by Open, for what posts refer to, and once for each pass over the entries.
package wordpress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"plaza/internal/importer/exportdir"
	"plaza/internal/importer/htmlpost"
	"plaza/internal/importer/source"
)

// part is one file of an export.
type part struct {
	exportdir.File
	encoding string
}

// site is an export, and what its posts refer to.
type site struct {
	parts []part
	zone  *time.Location
	url   *url.URL // nil if the export names none

	attachments    attachments
	bySlug         map[uint64]permalink // of published posts, by the slug's hash
	reusable       map[string]string    // the content of blocks, by id
	plans          map[string]string    // the names of Jetpack's paid plans, by id
	categoryParent map[string]string    // by slug
	room           int                  // for texts in the above

	posts   int
	writers map[string]bool
	bulk    map[string]*bulk // by what they are called
}

// bulk counts the items of a kind that is no post.
type bulk struct {
	file        string
	line, count int
}

// maxSharedText bounds the captions and reusable blocks that are kept in memory.
const maxSharedText = 32 << 20

// Open is a source.Reader for a WXR file, or a folder with the parts of one export.
func Open(ctx context.Context, path string, options source.Options) (*source.Source, error) {
	files, err := exportdir.Find(path, ".xml", isExport)
	if err != nil {
		return nil, err
	}
	s := &site{
		zone: cmp.Or(options.Zone, time.UTC), attachments: newAttachments(), room: maxSharedText,
		reusable: map[string]string{}, plans: map[string]string{}, categoryParent: map[string]string{},
		writers: map[string]bool{}, bulk: map[string]*bulk{}, bySlug: map[uint64]permalink{},
	}
	for _, file := range files {
		encoding, err := checkEnds(file.Path, options.Encoding)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		s.parts = append(s.parts, part{file, encoding})
	}
	for _, part := range s.parts {
		if err := s.survey(ctx, part); err != nil {
			return nil, fmt.Errorf("%s: %w", part.Name, err)
		}
	}
	name, err := filepath.Abs(filepath.Dir(files[0].Path))
	if err != nil {
		return nil, fmt.Errorf("name the export: %w", err)
	}
	if s.url != nil {
		name = siteName(s.url)
	}
	return &source.Source{
		Format: "WordPress", URL: cmp.Or(options.OldURL, s.url), Site: name, HasIDs: true,
		Len:     s.posts + len(s.notes()),
		Entries: func(yield func(source.Entry, error) bool) { s.entries(ctx, yield) },
	}, nil
}

func siteName(u *url.URL) string {
	return strings.TrimPrefix(strings.ToLower(u.Host), "www.") + strings.TrimRight(u.Path, "/")
}

// home returns the path of the front page, with a slash at its end.
func (s *site) home() string {
	if s.url == nil {
		return "/"
	}
	return strings.TrimRight(s.url.EscapedPath(), "/") + "/"
}

// survey checks a file, counts its items, and keeps what posts may refer to.
func (s *site) survey(ctx context.Context, part part) error {
	var link, blogURL string
	err := readChannel(part, func(p *parser, e element) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		switch e.name {
		case "link":
			return p.field(e, &link)
		case "wp:base_blog_url":
			return p.field(e, &blogURL)
		case "wp:category":
			var slug, parent string
			err := p.fields(e, map[string]*string{"wp:category_nicename": &slug, "wp:category_parent": &parent})
			if parent != "" && s.keep(slug+parent) {
				s.categoryParent[slug] = parent
			}
			return err
		case "item":
			it, err := p.item(e)
			if err == nil {
				s.note(part, it)
			}
			return err
		}
		return p.skip(e)
	})
	if err != nil {
		return err
	}
	return s.setURL(cmp.Or(blogURL, link))
}

func (s *site) setURL(address string) error {
	own, err := url.Parse(address)
	if err == nil && own.Host != "" {
		if s.url != nil && siteName(s.url) != siteName(own) {
			return fmt.Errorf("it is from %s, and the file before it from %s. Import one site at a time",
				siteName(own), siteName(s.url))
		}
		s.url = own
	}
	return nil
}

// keep counts a text against maxSharedText.
func (s *site) keep(text string) bool {
	if len(text) > s.room {
		return false
	}
	s.room -= len(text)
	return true
}

func (s *site) note(part part, it *item) {
	switch {
	case it.kind == "attachment":
		s.addAttachment(it)
	case it.kind == "wp_block" && it.status == "publish" && it.password == "" && s.keep(it.content.Text):
		s.reusable[it.id] = it.content.Text
	case it.kind == "jp_mem_plan" && s.keep(it.title):
		s.plans[it.id] = htmlpost.PlainText(it.title)
	}
	name := bulkName(it)
	if name == "" {
		s.posts++
		s.addPermalink(it)
		if it.creator != "" && it.status != "trash" && !s.writers[it.creator] && s.keep(it.creator) {
			s.writers[it.creator] = true
		}
		return
	}
	if s.bulk[name] == nil {
		s.bulk[name] = &bulk{file: part.Name, line: it.line}
	}
	s.bulk[name].count++
}

// notes returns the entries that stand for no single item.
func (s *site) notes() (entries []source.Entry) {
	for _, name := range slices.Sorted(maps.Keys(s.bulk)) {
		b := s.bulk[name]
		skipped := fmt.Sprintf("%d %s are not posts", b.count, strings.Replace(name, "(s)", "s", 1))
		if b.count == 1 {
			skipped = "1 " + strings.Replace(name, "(s)", "", 1) + " is not a post"
		}
		entries = append(entries, source.Entry{File: b.file, Line: b.line, Skipped: skipped})
	}
	if len(s.writers) > 1 {
		entries = append(entries, exportdir.SeveralWriters(s.parts[0].File, len(s.writers)))
	}
	return entries
}

var errStopped = errors.New("no more entries are wanted")

func (s *site) entries(ctx context.Context, yield func(source.Entry, error) bool) {
	for _, part := range s.parts {
		open := part.Opener(uploadNames)
		err := readChannel(part, func(p *parser, e element) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if e.name != "item" {
				return p.skip(e)
			}
			it, err := p.item(e)
			if err != nil || bulkName(it) != "" {
				return err
			}
			entry := s.entry(it)
			entry.File, entry.Line, entry.Open = part.Name, it.line, open
			if !yield(entry, nil) {
				return errStopped
			}
			return nil
		})
		if errors.Is(err, errStopped) {
			return
		}
		if err != nil {
			yield(source.Entry{}, fmt.Errorf("%s: %w", part.Name, err))
			return
		}
	}
	for _, entry := range s.notes() {
		if !yield(entry, nil) {
			return
		}
	}
}
