package ui

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"plaza/internal/core/lang"
	"plaza/internal/server"
)

// pageCacheBytes holds over a thousand compressed articles.
const pageCacheBytes = 8 << 20

// pageKey is all that a visitor's page may depend on, besides what is stored.
type pageKey struct {
	address  string
	language *lang.Language
	theme    string
	gzip     bool
}

// cachedPage is a visitor's page, ready to send.
type cachedPage struct {
	key    pageKey
	header http.Header
	body   []byte // nil if the handler gave another answer
}

func (p *cachedPage) bytes() int {
	const headerBytes = 1 << 10
	return headerBytes + len(p.key.address) + len(p.body)
}

// Cached runs a page's handler, or gives a visitor the page that it made for another. That page lasts until any
// cached post, member or setting that it shows is invalidated, so a change of audience holds on the next request.
// What the handler reads straight from SQL may be cache.Freshness old. It must have no effect that every visit needs.
func (r *Request) Cached(handler Handler) error {
	if r.Viewer.SignedIn() || r.Cookie(noticeCookie) != "" {
		return handler(r)
	}
	key := pageKey{
		address: r.HTTP.RequestURI, language: r.Language(), theme: ParseTheme(r.Cookie(themeCookie)),
		gzip: server.AcceptsGzip(r.HTTP.Header),
	}
	page, err := r.router.pages.Get(r.Ctx, key, func(ctx context.Context) (*cachedPage, bool, error) {
		page, common := &cachedPage{key: key}, r.W.Header().Clone()
		traced := *r
		traced.Ctx, traced.view, traced.caching = ctx, nil, page
		err := handler(&traced)
		// The headers that were there already, such as the request's id, are each request's own.
		maps.DeleteFunc(page.header, func(name string, _ []string) bool { return common[name] != nil })
		return page, page.body != nil, err
	})
	if err == nil && page.body != nil {
		page.send(r)
	}
	return err
}

// fill takes the page that would otherwise be sent.
func (p *cachedPage) fill(header http.Header, html []byte) {
	digest := sha256.Sum256(html)
	p.header = header.Clone()
	p.header.Set("ETag", `W/"`+hex.EncodeToString(digest[:12])+`"`)
	p.header.Set("Vary", "Accept-Encoding, Accept-Language, Cookie")
	if p.key.gzip {
		p.header.Set("Content-Encoding", "gzip")
		html = server.Compress(html)
	}
	p.header.Set("Content-Length", strconv.Itoa(len(html)))
	p.body = bytes.Clone(html)
}

func (p *cachedPage) send(r *Request) {
	maps.Copy(r.W.Header(), p.header)
	if known := r.HTTP.Header.Get("If-None-Match"); known != "" && strings.Contains(known, p.header.Get("ETag")) {
		r.W.WriteHeader(http.StatusNotModified)
		return
	}
	r.W.WriteHeader(http.StatusOK)
	_, _ = r.W.Write(p.body) // it fails only when the client has left
}
