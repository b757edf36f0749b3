// Package ghost reads the JSON file that any version of Ghost exports.
//
// The file is read as a stream: once by Open, for its small tables, and once for each pass over the posts.
package ghost

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/when"
	"plaza/internal/importer/exportdir"
	"plaza/internal/importer/htmlpost"
	"plaza/internal/importer/source"
)

// site is an export without its posts.
type site struct {
	file    exportdir.File
	options source.Options
	routes  routes

	private, tex bool
	zone         *time.Location
	permalink    string

	tags, tiers, users           map[value]named      // by id
	tagsOf, tiersOf, authorsOf   map[value][]relation // by a post's id
	emailOnly, hasPictureCaption map[value]bool
	posts                        int
	writers                      map[value]bool
	leftOut                      map[string]int // rows, by what they are called
	notes                        []source.Entry
}

// named is a tag, a tier or a user.
type named struct{ ID, Name, Slug, Visibility, Type value }

// relation joins a post to a tag, a tier or a user.
type relation struct {
	id    value
	order int
}

// Open is a source.Reader for Ghost's export, or a folder that holds one.
func Open(ctx context.Context, path string, options source.Options) (*source.Source, error) {
	files, err := exportdir.Find(path, ".json", exportStart.Match)
	if err != nil {
		return nil, err
	}
	if len(files) > 1 {
		return nil, fmt.Errorf("%s and %s are both exports of Ghost. Import one of them", files[0].Name, files[1].Name)
	}
	s := &site{
		file: files[0], options: options, zone: time.UTC,
		tags: map[value]named{}, tiers: map[value]named{}, users: map[value]named{},
		tagsOf: map[value][]relation{}, tiersOf: map[value][]relation{}, authorsOf: map[value][]relation{},
		emailOnly: map[value]bool{}, hasPictureCaption: map[value]bool{},
		writers: map[value]bool{}, leftOut: map[string]int{},
	}
	if err := s.survey(ctx); err != nil {
		return nil, fmt.Errorf("%s: %w", s.file.Name, err)
	}
	s.readRoutes()
	redirects := s.readRedirects()
	return &source.Source{
		// An export does not name its site, and no two posts anywhere have one key.
		Format: "Ghost", URL: options.OldURL, Site: "ghost", HasIDs: true,
		Feeds: s.feeds(), Redirects: redirects,
		Len:     s.posts + len(s.notes),
		Entries: func(yield func(source.Entry, error) bool) { s.entries(ctx, yield) },
	}, nil
}

func (s *site) survey(ctx context.Context) error {
	end, err := exportdir.Peek(s.file.Path, io.SeekEnd)
	if err != nil {
		return err
	}
	if !bytes.HasSuffix(bytes.TrimSpace(end), []byte("}")) {
		return exportdir.AtLastLine(s.file.Path, errCut)
	}
	if err := readRows(ctx, s.file.Path, s.options.Encoding, s.note); err != nil {
		return err
	}
	for _, table := range slices.Sorted(maps.Keys(s.leftOut)) {
		skipped := fmt.Sprintf("its %s are not imported: %d", table, s.leftOut[table])
		s.notes = append(s.notes, source.Entry{File: s.file.Name, Skipped: skipped})
	}
	delete(s.writers, "")
	if len(s.writers) > 1 {
		s.notes = append(s.notes, exportdir.SeveralWriters(s.file, len(s.writers)))
	}
	return nil
}

// note keeps what posts need of a row.
func (s *site) note(r row) error {
	var columns struct {
		named
		Key, Value value
		Post       value `json:"post_id"`
		Tag        value `json:"tag_id"`
		Tier       value `json:"product_id"`
		Author     value `json:"author_id"`
		Order      value `json:"sort_order"`
		EmailOnly  value `json:"email_only"`
		Caption    value `json:"feature_image_caption"`
	}
	if err := r.decode(&columns); err != nil {
		return err
	}
	order, _ := strconv.Atoi(string(columns.Order)) // old versions have none
	switch post := columns.Post; r.table {
	case "posts":
		s.posts++
		s.writers[columns.Author] = true
	case "tags":
		s.tags[columns.ID] = columns.named
	case "products":
		s.tiers[columns.ID] = columns.named
	case "users":
		s.users[columns.ID] = columns.named
	case "posts_tags":
		s.tagsOf[post] = append(s.tagsOf[post], relation{columns.Tag, order})
	case "posts_products":
		s.tiersOf[post] = append(s.tiersOf[post], relation{columns.Tier, order})
	case "posts_authors":
		s.authorsOf[post] = append(s.authorsOf[post], relation{columns.Author, order})
		s.writers[columns.Author] = true
	case "posts_meta":
		s.emailOnly[post], s.hasPictureCaption[post] = columns.EmailOnly.isTrue(), columns.Caption != ""
	case "settings":
		s.setting(columns.Key, columns.Value)
	case "members", "subscribers", "snippets", "comments":
		s.leftOut[r.table]++
	}
	return nil
}

func (s *site) setting(key, v value) {
	switch key {
	case "is_private", "isPrivate":
		s.private = v.isTrue()
	case "permalinks":
		s.permalink = string(v)
	case "timezone", "active_timezone", "activeTimezone":
		zone, err := when.Zone(string(v))
		if err == nil {
			s.zone = zone
		}
	case "codeinjection_head", "codeinjection_foot", "ghost_head", "ghost_foot":
		s.tex = s.tex || htmlpost.LoadsTeX(string(v))
	}
}

// related returns a post's tags, tiers or users in their order. One that the export lacks has no name.
func related(relations []relation, all map[value]named) (found []named) {
	byOrder := func(a, b relation) int { return cmp.Compare(a.order, b.order) }
	for _, r := range slices.SortedStableFunc(slices.Values(relations), byOrder) {
		found = append(found, all[r.id])
	}
	return found
}

var errStopped = errors.New("no more entries are wanted")

func (s *site) entries(ctx context.Context, yield func(source.Entry, error) bool) {
	open := s.file.Opener(uploadNames)
	err := readRows(ctx, s.file.Path, s.options.Encoding, func(r row) error {
		if r.table != "posts" {
			return nil
		}
		p := &post{line: r.line, raw: r.raw}
		if err := r.decode(p); err != nil {
			return err
		}
		entry := s.entry(p)
		entry.File, entry.Line, entry.Open = s.file.Name, r.line, open
		if !yield(entry, nil) {
			return errStopped
		}
		return nil
	})
	if errors.Is(err, errStopped) {
		return
	}
	if err != nil {
		yield(source.Entry{}, fmt.Errorf("%s: %w", s.file.Name, err))
		return
	}
	for _, entry := range s.notes {
		if !yield(entry, nil) {
			return
		}
	}
}

var (
	resized    = regexp.MustCompile(`/content/images/size/\w+/(?:format/\w+/)?`)
	uploadPath = regexp.MustCompile(`/content/((?:images|media|files)/.+)`)
)

// uploadNames returns where a copy of an upload may lie.
func uploadNames(address *url.URL) []string {
	match := uploadPath.FindStringSubmatch(address.Path)
	if match == nil {
		return nil
	}
	return []string{"content/" + match[1], match[1]}
}

// origin returns what __GHOST_URL__ stood for, without a slash at its end. It is empty if that is unknown.
func (s *site) origin() string {
	if s.options.OldURL == nil {
		return ""
	}
	return strings.TrimRight(s.options.OldURL.String(), "/")
}

// withAddresses fills in the site's address, and names pictures in their full size.
func (s *site) withAddresses(text string) string {
	text = strings.NewReplacer("__GHOST_URL__/", s.origin()+"/", "__GHOST_URL__", s.origin()+"/").Replace(text)
	return resized.ReplaceAllString(text, "/content/images/")
}
