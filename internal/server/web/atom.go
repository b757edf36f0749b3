package web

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
	"plaza/internal/server"
)

// The most HTML that an entry, and a whole feed, carries. A post that does not fit has only its excerpt.
const (
	maxEntryContent = 200 << 10
	maxFeedContent  = 1 << 20
)

// The feeds are Anonymous, so they hold what a visitor sees whoever asks.
func (w *web) atomRoutes() {
	w.handle("GET "+site.Atom("/"), server.Anonymous, func(v *visit) error {
		return v.atom("/", v.site().Name)(v.Posts.Latest(v.ctx, v.viewer, post.Filter{}, page.Request{}))
	})
	w.handle("GET "+site.Atom("/u/{name}"), server.Anonymous, func(v *visit) error {
		person, err := v.person()
		if err != nil {
			return err
		}
		return v.atom(site.Profile(person.Username), person.DisplayName+" · "+v.site().Name)(v.Posts.By(v.ctx, v.viewer, person, page.Request{}))
	})
	w.handle("GET "+site.Atom("/tags/{name}"), server.Anonymous, func(v *visit) error {
		tag := v.r.PathValue("name")
		return v.atom(site.Tag(post.TagKey(tag)), "#"+tag+" · "+v.site().Name)(v.Posts.Latest(v.ctx, v.viewer, post.Filter{Tag: tag}, page.Request{}))
	})
}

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
func (v *visit) atom(path, title string) func(page.List[*post.Post], error) error {
	return func(list page.List[*post.Post], err error) error {
		if err != nil {
			return err
		}
		self := v.BaseURL + site.Atom(path)
		feed := atomFeed{
			ID: self, Title: title, Updated: time.Unix(0, 0).UTC(),
			Links: []atomLink{{"self", self}, {"alternate", v.BaseURL + path}},
		}
		room := maxFeedContent
		for _, p := range list.Items {
			var err error
			if p.HTMLBytes <= min(room, maxEntryContent) {
				p, err = v.Posts.Get(v.ctx, v.viewer, p.ID)
			}
			switch {
			case errors.Is(err, fault.ErrNotFound), err == nil && !p.Public():
				continue // taken back since it was listed
			case err != nil:
				return err
			case p.UpdatedAt.After(feed.Updated):
				feed.Updated = p.UpdatedAt
			}
			entry := v.atomEntry(p)
			if entry.Content != nil {
				room -= len(entry.Content.HTML)
			}
			feed.Entries = append(feed.Entries, entry)
		}
		slices.SortStableFunc(feed.Entries, func(a, b atomEntry) int { return b.Published.Compare(a.Published) }) // a pin means nothing here
		return v.publishXML("application/atom+xml", feed)
	}
}

func (v *visit) atomEntry(p *post.Post) atomEntry {
	url := v.BaseURL + site.Post(p.ID)
	entry := atomEntry{
		ID: url, Title: p.Title, Link: atomLink{"alternate", url}, Published: p.PublishedAt, Updated: p.UpdatedAt,
		AuthorName: p.By.DisplayName, AuthorURI: v.BaseURL + site.Profile(p.By.Username), Summary: p.Excerpt,
	}
	for _, tag := range p.Tags {
		entry.Categories = append(entry.Categories, atomCategory{tag})
	}
	if p.Text != nil && len(p.Text.HTML) <= maxEntryContent {
		// In sanitised HTML a bare quote occurs only around attributes.
		absolute := strings.NewReplacer(`href="//`, `href="//`, `href="/`, `href="`+v.BaseURL+"/", `src="/`, `src="`+v.BaseURL+"/")
		entry.Content = &atomContent{Type: "html", HTML: absolute.Replace(p.Text.HTML)}
	}
	return entry
}
