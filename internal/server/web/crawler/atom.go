package crawler

import (
	"encoding/xml"
	"errors"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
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

// atom returns a function that sends a service's page of posts as the feed of
// the page at path.
func (a Area) atom(r *ui.Request, path, title string) func(page.List[*post.Post], error) error {
	return func(list page.List[*post.Post], err error) error {
		if err != nil {
			return err
		}
		self := r.BaseURL + site.Atom(path)
		feed := atomFeed{
			ID: self, Title: title, Updated: time.Unix(0, 0).UTC(),
			Links: []atomLink{{"self", self}, {"alternate", r.BaseURL + path}},
		}
		room := maxFeedContent
		for _, p := range list.Items {
			var err error
			if p.HTMLBytes <= min(room, maxEntryContent) {
				p, err = a.Posts.Get(r.Ctx, r.Viewer, p.ID)
			}
			switch {
			case errors.Is(err, fault.ErrNotFound), err == nil && !p.Public():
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
		return sendXML(r, "application/atom+xml", feed)
	}
}

func newAtomEntry(r *ui.Request, p *post.Post) atomEntry {
	url := r.BaseURL + site.Post(p.ID)
	entry := atomEntry{
		ID: url, Title: p.Title, Link: atomLink{"alternate", url}, Published: p.PublishedAt, Updated: p.UpdatedAt,
		AuthorName: p.By.DisplayName, AuthorURI: r.BaseURL + site.Profile(p.By.Username), Summary: p.Excerpt,
	}
	for _, tag := range p.Tags {
		entry.Categories = append(entry.Categories, atomCategory{tag})
	}
	if p.Text != nil && len(p.Text.HTML) <= maxEntryContent {
		// In sanitised HTML a bare quote occurs only around attributes.
		absolute := strings.NewReplacer(`href="//`, `href="//`, `href="/`, `href="`+r.BaseURL+"/", `src="/`,
			`src="`+r.BaseURL+"/")
		entry.Content = &atomContent{Type: "html", HTML: absolute.Replace(p.Text.HTML)}
	}
	return entry
}
