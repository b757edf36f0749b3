package substack

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"

	"plaza/internal/core/access"
	"plaza/internal/core/sheet"
	"plaza/internal/importer/source"
)

// foundingTier is what Substack calls its highest plan, unless the writer renames it. The export has no names.
const foundingTier = "Founding Member"

func (e *export) entry(row sheet.Row) source.Entry {
	id := e.cell(row, "postid")
	key, slug, _ := strings.Cut(id, ".")
	post := source.Post{Title: html.UnescapeString(e.cell(row, "title"))}
	entry := source.Entry{File: e.file.Name, Line: row.Number, Post: post}
	if id == "" {
		entry.Err = errors.New("it has no post_id")
		return entry
	}
	post.Key, post.Slug, post.Summary = key, slug, html.UnescapeString(e.cell(row, "subtitle"))
	post.Page = e.cell(row, "type") == "page"
	post.Audience = audience(e.cell(row, "audience"), e.cell(row, "type"), e.cell(row, "ispublished"))
	if slug != "" {
		post.Addresses = []string{"/p/" + url.PathEscape(slug), "/p/" + url.PathEscape(slug) + "/comments"}
	}
	if date := cmp.Or(e.cell(row, "postdate"), e.cell(row, "emailsentat")); date != "" {
		var err error
		post.Date, err = sheet.Date(date, cmp.Or(e.options.Zone, time.UTC), e.order)
		if err != nil {
			entry.Err = fmt.Errorf("its date %s %w", date, err)
			return entry
		}
	}

	body, err := e.readBody(id)
	original, missing := source.Original{Text: body, Line: 1}, errors.Is(err, fs.ErrNotExist)
	if missing {
		original.Line = row.Number
	} else {
		entry.File, entry.Line, entry.Err = e.bodyName(id), 0, err
	}
	if entry.Err != nil {
		return entry
	}
	if post.Draft && post.Title == "" && strings.TrimSpace(body) == "" {
		entry.Skipped = "it is an empty draft"
		return entry
	}
	post.Wordings = []source.Wording{{Title: e.cell(row, "title"), Body: e.cell(row, "subtitle") + "\n" + body}}
	entry.Post = post
	entry.Text = func() (source.Text, error) {
		text, err := convert(original, e.cell(row, "podcasturl"), post.Visibility)
		text.Body = e.withOwnHost(text.Body)
		if missing {
			text.Losses = append(text.Losses, source.Loss{
				Line: row.Number, What: "its text, " + e.bodyName(id) + ", is not in the export",
			})
		}
		return text, err
	}
	return entry
}

// withOwnHost points the links that Substack's app makes to this publication at the publication itself.
func (e *export) withOwnHost(body string) string {
	if e.options.OldURL == nil {
		return body
	}
	name := strings.TrimSuffix(e.options.OldURL.Host, ".substack.com")
	return strings.ReplaceAll(body, "](https://open.substack.com/pub/"+name+"/", "](https://"+e.options.OldURL.Host+"/")
}

func audience(readers, kind, published string) (a source.Audience) {
	switch readers {
	case "everyone":
		a.Visibility = access.Public
	case "only_free":
		a.Visibility, a.Reason = access.Followers, "it was for subscribers who do not pay"
	case "only_paid":
		a.Visibility = access.Paid
	case "founding":
		a.Visibility, a.Tiers = access.Paid, []string{foundingTier}
	default:
		a.Visibility, a.Reason = access.Private, "its audience “"+readers+"” is unknown"
	}
	if !slices.Contains([]string{"", "newsletter", "podcast", "thread", "page", "video"}, kind) {
		a = source.Audience{Visibility: access.Private, Reason: "its type " + kind + " may have had no public page"}
	}
	if !strings.EqualFold(published, "true") && published != "1" {
		a.Draft, a.Reason = true, cmp.Or(a.Reason, "it was not published")
	}
	return a
}
