package web

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/server"
	"plaza/internal/server/web/lang"
)

// The site's cookies.
const (
	languageCookie = "plaza_language"
	themeCookie    = "plaza_theme"
	noticeCookie   = "plaza_notice" // names a message for the next page to show once
)

// visit is one request for a page.
type visit struct {
	*web

	w      http.ResponseWriter
	r      *http.Request
	ctx    context.Context
	viewer access.Viewer
	form   url.Values // of a POST

	shareable bool // a CDN may keep the page for a moment, if it is a visitor's
}

func (w *web) visit(rw http.ResponseWriter, r *http.Request) *visit {
	return &visit{web: w, w: rw, r: r, ctx: r.Context(), viewer: server.Viewer(r.Context())}
}

func (v *visit) readForm(limit int64) error {
	if v.origins.Check(v.r) != nil {
		return server.ErrCrossSite
	}
	body, err := server.ReadBody(v.w, v.r, limit)
	if err != nil {
		return err
	}
	if v.form, err = url.ParseQuery(string(body)); err != nil {
		return server.ErrUnreadable
	}
	return nil
}

func (v *visit) query(name string) string { return v.r.URL.Query().Get(name) }

// id returns the id in the path, or 0, under which nothing is found.
func (v *visit) id() id.ID { return id.OrNone(v.r.PathValue("id")) }

func (v *visit) paging() page.Request { return page.Request{Cursor: v.query("cursor")} }

// on reads the state that a toggle's button asks for.
func (v *visit) on() bool { return v.form.Get("on") == "1" }

// scripted reports whether one of the site's scripts is asking, and wants JSON.
func (v *visit) scripted() bool { return v.r.Header.Get("Accept") == "application/json" }

func (v *visit) language() *lang.Language {
	return v.languages.Choose(cookieValue(v.r, languageCookie), v.r.Header.Get("Accept-Language"))
}

// nextPage returns the address of the page that a cursor starts, or "".
func (v *visit) nextPage(cursor string) string {
	if cursor == "" {
		return ""
	}
	query := v.r.URL.Query()
	query.Set("cursor", cursor)
	return v.r.URL.EscapedPath() + "?" + query.Encode()
}

// back returns the page of this site that a form was sent from.
func (v *visit) back(otherwise string) string {
	from, err := url.Parse(v.r.Referer())
	if err != nil || (from.Host != v.r.Host && from.Scheme+"://"+from.Host != v.BaseURL) {
		return otherwise
	}
	return local(from.RequestURI(), otherwise)
}

// maxRedirect bounds a Location header, since a proxy answers 502 for one that outgrows its buffer.
const maxRedirect = 8 << 10

// local returns target if no browser could take it for another site's address.
func local(target, otherwise string) string {
	u, err := url.Parse(target)
	if err != nil || !strings.HasPrefix(target, "/") || strings.Contains(target, `\`) || u.Host != "" || strings.HasPrefix(target, "//") {
		return otherwise
	}
	return shortened(u.String(), maxRedirect, otherwise)
}

// shortened drops the query of an address that is too long, and gives otherwise if that is not enough.
func shortened(address string, most int, otherwise string) string {
	if len(address) > most {
		address, _, _ = strings.Cut(address, "?")
	}
	if len(address) > most {
		return otherwise
	}
	return address
}

func cookieValue(r *http.Request, name string) string {
	cookie, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie sets a cookie, or removes it if the value is empty.
func (v *visit) setCookie(name, value string, life time.Duration) {
	http.SetCookie(v.w, v.cookie(name, value, life))
}

func (v *visit) cookie(name, value string, life time.Duration) *http.Cookie {
	cookie := &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(v.BaseURL, "https:"),
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	return cookie
}
