package crawler

import (
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/site"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

func (a Area) robots(r *ui.Request) error {
	allowed, err := a.Policy.Site(r.Ctx)
	if err != nil {
		return err
	}
	if allowed.MembersOnly {
		sendPublic(r, "text/plain; charset=utf-8", []byte("User-agent: *\nDisallow: /\n"))
		return nil
	}
	closed := []string{
		"/admin", "/api/", "/links", "/me/", "/messages", "/notifications", "/report", "/search", "/settings", "/setup",
		"/signin", "/signup", "/write", "/*?cursor=", "/*&cursor=",
	}
	sendPublic(r, "text/plain; charset=utf-8",
		fmt.Appendf(nil, "User-agent: *\nDisallow: %s\n\nSitemap: %s/sitemap.xml\n",
			strings.Join(closed, "\nDisallow: "), r.BaseURL))
	return nil
}

type location struct {
	URL     string     `xml:"loc"`
	Changed *time.Time `xml:"lastmod,omitempty"`
}

type sitemapIndex struct {
	XMLName  xml.Name   `xml:"http://www.sitemaps.org/schemas/sitemap/0.9 sitemapindex"`
	Sitemaps []location `xml:"sitemap"`
}

type sitemap struct {
	XMLName xml.Name   `xml:"http://www.sitemaps.org/schemas/sitemap/0.9 urlset"`
	URLs    []location `xml:"url"`
}

func (a Area) serveSitemapIndex(r *ui.Request) error {
	pages, err := a.Posts.CatalogPages(r.Ctx)
	if err != nil {
		return err
	}
	index := sitemapIndex{Sitemaps: []location{{URL: r.BaseURL + "/sitemap-pages.xml"}}}
	for i := range pages {
		index.Sitemaps = append(index.Sitemaps, location{URL: fmt.Sprint(r.BaseURL, "/sitemap-posts.xml?page=", i+1)})
	}
	return sendXML(r, "application/xml", index)
}

func (a Area) pagesSitemap(r *ui.Request) error {
	sections, err := a.Posts.Sections(r.Ctx)
	if err != nil {
		return err
	}
	pages := sitemap{URLs: []location{{URL: r.BaseURL + "/"}, {URL: r.BaseURL + "/hot"}, {URL: r.BaseURL + "/explore"}}}
	for _, section := range sections {
		pages.URLs = append(pages.URLs, location{URL: r.BaseURL + site.Section(section.Slug)})
	}
	own, err := a.Pages.List(r.Ctx)
	if err != nil {
		return err
	}
	for _, p := range own {
		pages.URLs = append(pages.URLs, location{URL: r.BaseURL + p.Path(), Changed: &p.UpdatedAt})
	}
	return sendXML(r, "application/xml", pages)
}

func (a Area) postsSitemap(r *ui.Request) error {
	number, err := strconv.ParseInt(r.Query("page"), 10, 32)
	if err != nil {
		return fault.ErrNotFound
	}
	listed, err := a.Posts.Catalog(r.Ctx, int32(number))
	if err != nil {
		return err
	}
	var posts sitemap
	for _, p := range listed {
		posts.URLs = append(posts.URLs, location{URL: r.BaseURL + p.Path, Changed: &p.UpdatedAt})
	}
	return sendXML(r, "application/xml", posts)
}

func sendXML(r *ui.Request, mediaType string, document any) error {
	body, err := xml.Marshal(document)
	if err != nil {
		return err
	}
	sendPublic(r, mediaType+"; charset=utf-8", append([]byte(xml.Header), body...))
	return nil
}

// sendPublic sends what is the same for everyone. Programs poll it, so it has an
// ETag; caches must ask each time, so a post that is taken back is gone at once.
func sendPublic(r *ui.Request, contentType string, body []byte) {
	sum := sha256.Sum256(body)
	header := r.W.Header()
	header.Set("Content-Type", contentType)
	r.SetCSP()
	header.Set("Cache-Control", "public, no-cache")
	tag := fmt.Sprintf(`"%x"`, sum[:12])
	header.Set("ETag", "W/"+tag) // weak, since it stands for the compressed form too
	if strings.Contains(r.HTTP.Header.Get("If-None-Match"), tag) {
		r.W.WriteHeader(http.StatusNotModified)
		return
	}
	server.Send(r.W, http.StatusOK, body)
}
