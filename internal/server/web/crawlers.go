package web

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
)

func (w *web) crawlerRoutes() {
	w.handle("GET /robots.txt", server.Anonymous, (*visit).robots)
	w.handle("GET /sitemap.xml", server.Anonymous, (*visit).sitemapIndex)
	w.handle("GET /sitemap-pages.xml", server.Anonymous, (*visit).pagesSitemap)
	w.handle("GET /sitemap-posts.xml", server.Anonymous, (*visit).postsSitemap)
}

func (v *visit) robots() error {
	closed := []string{
		"/admin", "/api/", "/links", "/me/", "/messages", "/notifications", "/report", "/search", "/settings", "/setup", "/signin", "/signup", "/write", "/*?cursor=", "/*&cursor=",
	}
	v.publish("text/plain; charset=utf-8",
		fmt.Appendf(nil, "User-agent: *\nDisallow: %s\n\nSitemap: %s/sitemap.xml\n", strings.Join(closed, "\nDisallow: "), v.BaseURL))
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

func (v *visit) sitemapIndex() error {
	pages, err := v.Posts.CatalogPages(v.ctx)
	if err != nil {
		return err
	}
	index := sitemapIndex{Sitemaps: []location{{URL: v.BaseURL + "/sitemap-pages.xml"}}}
	for i := range pages {
		index.Sitemaps = append(index.Sitemaps, location{URL: fmt.Sprint(v.BaseURL, "/sitemap-posts.xml?page=", i+1)})
	}
	return v.publishXML("application/xml", index)
}

func (v *visit) pagesSitemap() error {
	sections, err := v.Posts.Sections(v.ctx)
	if err != nil {
		return err
	}
	pages := sitemap{URLs: []location{{URL: v.BaseURL + "/"}, {URL: v.BaseURL + "/hot"}, {URL: v.BaseURL + "/explore"}}}
	for _, section := range sections {
		pages.URLs = append(pages.URLs, location{URL: v.BaseURL + site.Section(section.Slug)})
	}
	return v.publishXML("application/xml", pages)
}

func (v *visit) postsSitemap() error {
	number, err := strconv.ParseInt(v.query("page"), 10, 32)
	if err != nil {
		return fault.ErrNotFound
	}
	listed, err := v.Posts.Catalog(v.ctx, int32(number))
	if err != nil {
		return err
	}
	var posts sitemap
	for _, p := range listed {
		posts.URLs = append(posts.URLs, location{URL: v.BaseURL + site.Post(p.ID), Changed: &p.UpdatedAt})
	}
	return v.publishXML("application/xml", posts)
}

func (v *visit) publishXML(mediaType string, document any) error {
	body, err := xml.Marshal(document)
	if err != nil {
		return err
	}
	v.publish(mediaType+"; charset=utf-8", append([]byte(xml.Header), body...))
	return nil
}

// publish sends what is the same for everyone. Programs poll it, so it has an
// ETag; caches must ask each time, so a post that is taken back is gone at once.
func (v *visit) publish(contentType string, body []byte) {
	sum := sha256.Sum256(body)
	header := v.w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Security-Policy", v.policy)
	header.Set("Cache-Control", "public, no-cache")
	tag := fmt.Sprintf(`"%x"`, sum[:12])
	header.Set("ETag", "W/"+tag) // weak, since it stands for the compressed form too
	if strings.Contains(v.r.Header.Get("If-None-Match"), tag) {
		v.w.WriteHeader(http.StatusNotModified)
		return
	}
	server.Send(v.w, http.StatusOK, body)
}
