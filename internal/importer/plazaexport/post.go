package plazaexport

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"plaza/internal/core/access"
	"plaza/internal/core/charset"
	"plaza/internal/feature/post"
	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/source"
)

// postFile captures the front matter, and the body to the byte.
var postFile = regexp.MustCompile(`(?s)\A---[ \t]*\n(.*?)\n---[ \t]*\n(.*)`)

func (e *export) readPost(name string) source.Entry {
	entry := source.Entry{File: name, Open: e.open}
	head, original, err := e.readFile(name)
	if err != nil {
		entry.Err = err
		return entry
	}
	id := path.Base(path.Dir(name))
	entry.Post, entry.Err = e.describe(id, head)
	entry.Post.Wordings = []source.Wording{{Title: head.Title, Body: original.Text}}
	entry.Text = func() (source.Text, error) {
		text := source.Text{
			Body: original.Text, Cover: head.Cover, FileNames: head.FileNames, Original: original,
			Media: slices.DeleteFunc(head.Media, func(file string) bool { return file == "" }),
		}
		var err error
		text.Revisions, err = e.readRevisions(id)
		if err != nil {
			text.Losses = []source.Loss{{What: "its revisions are left out: " + err.Error()}}
		}
		return text, nil
	}
	return entry
}

func (e *export) readFile(name string) (head post.FrontMatter, body source.Original, err error) {
	content, err := e.read(name, source.MaxEntryBytes)
	if err != nil {
		return head, body, err
	}
	content, err = charset.Decode(content, "")
	if err != nil {
		return head, body, err
	}
	parts := postFile.FindStringSubmatch(frontmatter.UnixLines(string(content)))
	if parts == nil {
		return head, body, errors.New("it has no front matter between two lines of ---")
	}
	matter, text := parts[1], parts[2]
	err = yaml.Unmarshal([]byte(matter), &head)
	if err != nil {
		return head, body, fmt.Errorf("its front matter cannot be read: %w", err)
	}
	return head, source.Original{Text: text, Line: strings.Count(matter, "\n") + 4}, nil
}

func (e *export) describe(id string, head post.FrontMatter) (source.Post, error) {
	date, err := time.Parse(time.RFC3339Nano, head.Date)
	if err != nil {
		return source.Post{}, fmt.Errorf("its date cannot be read: %w", err)
	}
	p := source.Post{
		Key: id, Title: head.Title, Summary: head.Summary, Tags: head.Tags, Date: date, Updated: head.Updated,
		Slug: head.Slug, Language: head.Language, Section: head.Section, Pinned: head.Pinned,
		CommentsClosed: head.CommentsClosed, Audience: audienceOf(head), Addresses: []string{"/p/" + id},
		Question: head.Question,
	}
	if strings.HasPrefix(head.Address, "/p/"+id+"/") {
		p.Addresses = append(p.Addresses, head.Address)
	}
	if p.Scheduled {
		p.Date = head.PublishAt
	}
	p.Addresses = append(p.Addresses, e.addresses[id]...)
	if head.Series != "" {
		series := e.series[head.Series]
		series.Title, series.Order = head.Series, head.SeriesOrder
		p.Series = []source.Series{series}
	}
	return p, nil
}

func audienceOf(head post.FrontMatter) source.Audience {
	a := source.Audience{Visibility: access.Visibility(head.Visibility), LinkKey: head.Key}
	if head.Tier != "" {
		a.Tiers = []string{head.Tier}
	}
	switch head.State {
	case post.ExportedPublished:
	case post.ExportedScheduled:
		a.Scheduled = true
	case post.ExportedWithheld:
		a.Draft, a.Reason = true, "a moderator had held or removed it"
	case post.ExportedDraft:
		a.Draft = true
	default: // the first release marked whatever was not public as a draft
		a.Draft, a.Reason = head.Draft, "its export does not say whether it was published"
	}
	if head.SectionOnly && !a.Draft { // here its section may be open, or missing
		a.Draft, a.Scheduled, a.Reason = true, false, "it was only for those in its section's tier"
	}
	if !a.Draft {
		a.Reason = ""
	}
	return a
}

func (e *export) readRevisions(id string) (revisions []source.Revision, err error) {
	type record struct {
		Version              int64
		CreatedAt            time.Time `json:"created_at"`
		Title, Summary, Body string
	}
	var records []record
	err = e.readJSON("revisions/"+id+".json", &records)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(records, func(a, b record) int { return cmp.Compare(a.Version, b.Version) })
	for _, r := range records {
		revisions = append(revisions, source.Revision{
			Title: r.Title, Summary: r.Summary, Body: r.Body, Date: r.CreatedAt,
		})
	}
	return revisions, nil
}
