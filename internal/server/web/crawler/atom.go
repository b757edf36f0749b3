package crawler

import (
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

// The most HTML that an entry, and a whole feed, carries. A post that does not fit has only its excerpt.
const (
	maxEntryContent = 200 << 10
	maxFeedContent  = 1 << 20
)

type atomFeed struct {
	XMLName xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
	ID      string      `xml:"id"`
	Title   string      `xml:"title"`
	Updated time.Time   `xml:"updated"`
	Links   []atomLink  `xml:"link"`
	Entries []atomEntry `xml:"entry"`
}

type atomLink struct {
	Rel  string `xml:"rel,attr"`
	Href string `xml:"href,attr"`
}

type atomEntry struct {
	ID         string         `xml:"id"`
	Language   string         `xml:"xml:lang,attr,omitempty"`
	Title      string         `xml:"title"`
	Link       atomLink       `xml:"link"`
	Published  time.Time      `xml:"published"`
	Updated    time.Time      `xml:"updated"`
	AuthorName string         `xml:"author>name"`
	AuthorURI  string         `xml:"author>uri"`
	Categories []atomCategory `xml:"category"`
	Summary    string         `xml:"summary"`
	Content    *atomContent   `xml:"content"`
}

type atomCategory struct {
	Term string `xml:"term,attr"`
}

type atomContent struct {
	Type string `xml:"type,attr"`
	HTML string `xml:",chardata"`
}

// authorFeed lists what a visitor would see. With a payer's token, it has the whole of what they pay for.
func (a Area) authorFeed(r *ui.Request) error {
	hasToken := r.HTTP.URL.Query().Has("token")
	allowed, err := a.Policy.Site(r.Ctx)
	if err != nil || allowed.MembersOnly && !hasToken {
		return fault.ErrNotFound.Unless(err)
	}
	person, err := r.Person()
	if err != nil {
		return err
	}
	reader := r.Viewer
	if hasToken {
		reader, err = a.Tiers.FeedReader(r.Ctx, r.Query("token"), person.ID)
		if err != nil {
			return err
		}
	}
	return a.atom(r, reader, site.Profile(person.Username), person.DisplayName+" · "+r.Site().Name)(
		a.Posts.By(r.Ctx, r.Viewer, person, page.Request{}))
}

// atom returns a function that sends a service's page of posts as the feed of the page at path, with the texts that
// the reader gets.
func (a Area) atom(r *ui.Request, reader access.Viewer, path, title string) func(page.List[*post.Post], error) error {
	return func(list page.List[*post.Post], err error) error {
		if err != nil {
			return err
		}
		self := r.BaseURL + site.Atom(path)
		feed := atomFeed{
			ID: self, Title: title, Updated: time.Unix(0, 0).UTC(),
			Links: []atomLink{{"self", self}, {"alternate", r.BaseURL + path}},
		}
		if reader.SignedIn() { // some programs move their subscription to the self link
			feed.Links[0].Href += "?token=" + r.Query("token")
		}
		room := maxFeedContent
		for _, p := range list.Items {
			var err error
			if p.HTMLBytes <= min(room, maxEntryContent) {
				p, err = a.Posts.Get(r.Ctx, reader, p.ID)
			}
			switch {
			case errors.Is(err, fault.ErrNotFound), err == nil && !p.Listed():
				continue // taken back since it was listed
			case err != nil:
				return err
			case p.UpdatedAt.After(feed.Updated):
				feed.Updated = p.UpdatedAt
			}
			entry := newAtomEntry(r, p)
			if entry.Content != nil {
				room -= len(entry.Content.HTML)
			}
			feed.Entries = append(feed.Entries, entry)
		}
		// a pin means nothing here
		slices.SortStableFunc(feed.Entries, func(a, b atomEntry) int { return b.Published.Compare(a.Published) })
		if reader.SignedIn() {
			return sendPrivateFeed(r, feed)
		}
		return sendXML(r, "application/atom+xml", feed)
	}
}

func sendPrivateFeed(r *ui.Request, feed atomFeed) error {
	body, err := xml.Marshal(feed)
	if err != nil {
		return err
	}
	r.SetCSP()
	r.W.Header().Set("X-Robots-Tag", "noindex")
	return r.Send("application/atom+xml; charset=utf-8", "private, no-store", append([]byte(xml.Header), body...))
}

func newAtomEntry(r *ui.Request, p *post.Post) atomEntry {
	url := r.BaseURL + p.Path("")
	entry := atomEntry{
		ID: r.BaseURL + site.Post(p.ID), Language: p.Language, Title: p.Title, Link: atomLink{"alternate", url},
		Published: p.PublishedAt, Updated: p.UpdatedAt, Summary: p.Excerpt,
		AuthorName: p.By.DisplayName, AuthorURI: r.BaseURL + site.Profile(p.By.Username),
	}
	for _, tag := range p.Tags {
		entry.Categories = append(entry.Categories, atomCategory{tag})
	}
	if p.Text != nil && len(p.Text.HTML) <= maxEntryContent {
		entry.Content = &atomContent{Type: "html", HTML: withWholeAddresses(withUploads(p), r.BaseURL, url)}
		if p.Locked {
			entry.Content.HTML += fmt.Sprintf(`<p><a href="%s">%s</a></p>`,
				html.EscapeString(url), html.EscapeString(r.LanguageFor(p.Language).T("tier.locked_"+p.Kind)))
		}
	}
	return entry
}

// withUploads returns a post's HTML between its cover or video and its gallery, as its page has them.
func withUploads(p *post.Post) string {
	var lead, gallery string
	picture := func(m *media.View) string { return `<p><img src="` + html.EscapeString(m.URL) + `" alt=""></p>` }
	if video := ui.PlayableVideo(p); video != nil {
		lead = fmt.Sprintf(`<p><video controls src="%s" poster="%s"></video></p>`,
			html.EscapeString(video.URL), html.EscapeString(ui.CoverURL(p)))
	} else if p.CoverID != 0 && p.Cover != nil && !slices.Contains(p.MediaIDs, p.CoverID) {
		lead = picture(p.Cover)
	}
	for _, m := range p.Media {
		if m.Purpose == media.Image {
			gallery += picture(m)
		}
	}
	return lead + p.Text.HTML + gallery
}

// withWholeAddresses makes addresses work in a feed reader, which has no page to resolve them against.
func withWholeAddresses(content, base, page string) string {
	whole := func(address string) string {
		if strings.HasPrefix(address, "#") {
			return page + address
		}
		if strings.HasPrefix(address, "//") {
			return address
		}
		return site.Absolute(base, address)
	}
	// In sanitised HTML a bare quote occurs only around attributes, so every second part is a value.
	parts := strings.Split(content, `"`)
	for i := 1; i < len(parts); i += 2 {
		switch before := parts[i-1]; before[strings.LastIndexByte(before, ' ')+1:] {
		case "href=", "src=", "poster=":
			parts[i] = whole(parts[i])
		case "srcset=":
			sources := strings.Split(parts[i], ", ")
			for j, source := range sources {
				sources[j] = whole(source)
			}
			parts[i] = strings.Join(sources, ", ")
		}
	}
	return strings.Join(parts, `"`)
}
