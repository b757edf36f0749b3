package ui

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/server"
)

// Render answers with a page.
func (r *Request) Render(page templ.Component) error {
	v := r.View()
	if err := v.loadFrame(); err != nil {
		return fmt.Errorf("load the page's frame: %w", err)
	}
	if notice := r.Cookie(noticeCookie); notice != "" {
		r.SetCookie(noticeCookie, "", 0)
		for name := range strings.SplitSeq(notice, noticeSeparator) {
			if v.Has("notice."+name) && !slices.Contains(v.notices, name) {
				v.notices = append(v.notices, name)
			}
		}
	}
	return r.sendPage(http.StatusOK, r.router.csp, page)
}

// RenderForm answers with a page that has a form from NewForm. If that was refused, the page
// has the error's status, and a script gets only the error.
func (r *Request) RenderForm(form Form, page templ.Component) error {
	switch {
	case form.refusal == nil:
		return r.Render(page)
	case r.WantsJSON():
		return form.refusal
	}
	return r.renderError(form.status, page)
}

// renderError makes do with as much of the frame as can be loaded.
func (r *Request) renderError(status int, page templ.Component) error {
	v := r.View()
	v.bestEffort = true
	r.LogError(v.loadFrame())
	return r.sendPage(status, r.router.csp, page)
}

// RenderBare answers with a page in CenteredLayout, and loads nothing for it. Its forms may redirect to any site.
func (r *Request) RenderBare(status int, page templ.Component) error {
	r.View().bare = true
	r.W.Header().Set("X-Robots-Tag", "noindex")
	return r.sendPage(status, r.router.bareCSP, page)
}

// Fragment renders a piece of a page for a script to put in place. It loads the reader's account, and no frame.
func (r *Request) Fragment(piece templ.Component) (string, error) {
	if err := r.View().loadReader(); err != nil {
		return "", fmt.Errorf("load the reader's account: %w", err)
	}
	html, err := templ.ToGoHTML(r.Ctx, piece)
	return string(html), err
}

// sendPage renders all of a page before it sends any, so that a failure is a clean one.
func (r *Request) sendPage(status int, csp string, page templ.Component) error {
	buffer, spare := templ.GetBuffer(), templ.GetBuffer()
	defer templ.ReleaseBuffer(buffer)
	defer templ.ReleaseBuffer(spare)
	if err := page.Render(r.Ctx, buffer); err != nil {
		return fmt.Errorf("render the page: %w", err)
	}
	header := r.W.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", csp)
	header.Set("Referrer-Policy", "same-origin")
	html, hasKeys := r.addFormKeys(buffer.Bytes(), spare)
	switch {
	case r.Viewer.SignedIn():
		// Or Back would show a member's page after they have signed out.
		header.Set("Cache-Control", "private, no-store")
	case r.Cacheable && !hasKeys && status == http.StatusOK && header.Get("Set-Cookie") == "":
		header.Set("Cache-Control", "public, max-age=0, s-maxage=5")
		header.Set("Vary", "Cookie, Accept-Language")
	default:
		header.Set("Cache-Control", "private, no-cache")
	}
	if !utf8.Valid(html) { // it repeats something from the request
		html = bytes.ToValidUTF8(html, []byte("\ufffd"))
	}
	if r.caching != nil && status == http.StatusOK && !hasKeys && header.Get("Set-Cookie") == "" {
		r.caching.fill(header, html)
		return nil
	}
	server.Send(r.W, status, html)
	return nil
}

// Send answers with a file.
func (r *Request) Send(contentType, cacheControl string, body []byte) error {
	r.W.Header().Set("Content-Type", contentType)
	r.W.Header().Set("Cache-Control", cacheControl)
	server.Send(r.W, http.StatusOK, body)
	return nil
}

// SetCSP gives a document that is not a page the pages' content security policy.
func (r *Request) SetCSP() { r.W.Header().Set("Content-Security-Policy", r.router.csp) }

// JSON answers a script. Each reply has a type of its own, here and in the script that reads it.
func (r *Request) JSON(status int, reply any) error {
	body, err := json.Marshal(reply)
	if err != nil {
		return fmt.Errorf("encode the reply: %w", err)
	}
	r.W.Header().Set("Content-Type", "application/json")
	r.W.Header().Set("Cache-Control", "no-store")
	server.Send(r.W, status, body)
	return nil
}

// Done answers a form that did its work: a script gets the reply, and a plain form is redirected to address.
func (r *Request) Done(address string, reply any) error {
	if r.WantsJSON() {
		return r.JSON(http.StatusOK, reply)
	}
	r.W.Header().Set("Location", address)
	r.W.WriteHeader(http.StatusSeeOther)
	return nil
}

// Redirect leads to another page. If notice is not empty, that page shows the string "notice.NOTICE".
func (r *Request) Redirect(address, notice string) error {
	if notice != "" {
		r.SetCookie(noticeCookie, notice, time.Minute)
	}
	return r.Done(address, redirectReply{address})
}

// Leave answers a form with a page that leads on to another site by itself. A redirect would have to pass the policy's
// form-action, and nobody knows through which hosts that site sends people.
func (r *Request) Leave(name, address string) error {
	r.W.Header().Set("Refresh", "0; url="+address)
	return r.Render(leavingPage(r.View(), name, address))
}

const noticeSeparator = "+"

// Notices joins several notices into one for Redirect. Empty ones are left out.
func Notices(names ...string) string {
	return strings.Trim(strings.Join(names, noticeSeparator), noticeSeparator)
}

// Moved leads to the proper path of the page that was asked for, with the same query.
// Browsers must ask again each time, since that path may change back.
func (r *Request) Moved(path string) error {
	if r.HTTP.URL.RawQuery != "" {
		path += "?" + r.HTTP.URL.RawQuery
	}
	r.W.Header().Set("Location", LocalURL(path, "/"))
	r.W.Header().Set("Cache-Control", "private, no-cache")
	r.W.WriteHeader(http.StatusMovedPermanently)
	return nil
}

// FollowRedirect answers a request for an old address, if it is one and the viewer may see where it leads. Browsers
// must ask again each time, since an admin may change that.
func (r *Request) FollowRedirect() (followed bool, err error) {
	if r.HTTP.Method != http.MethodGet && r.HTTP.Method != http.MethodHead {
		return false, nil
	}
	viewer := r.Viewer
	viewer.Key = r.Query("key")
	address, err := r.router.features.Redirects.Follow(r.Ctx, viewer, r.HTTP.URL)
	if err != nil || address == "" {
		return false, err
	}
	r.W.Header().Set("Location", address)
	r.W.Header().Set("Cache-Control", "private, no-cache")
	r.W.WriteHeader(http.StatusMovedPermanently)
	return true, nil
}

type redirectReply struct {
	URL string `json:"url"`
}

// ToggleReply answers a like, a bookmark or a follow (js/toggles.js).
type ToggleReply struct {
	Count  int64  `json:"count"`
	Notice string `json:"notice,omitempty"`
}

// HTMLReply is a fragment for a script to put in place.
type HTMLReply struct {
	HTML string `json:"html"`
}

// ErrorReply is what a script gets for any error.
type ErrorReply struct {
	Code    string `json:"code"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
}

func (r *Request) fail(err error) {
	problem, status := server.Explain(r.Ctx, err)
	message := r.Language().Explain(problem)
	switch {
	case r.CaptchaLifts(err):
		err = r.AskForCaptcha(err)
	case r.WantsJSON():
		err = r.JSON(status, ErrorReply{Code: problem.Code, Field: problem.Field, Message: message})
	case errors.Is(problem, fault.ErrSignIn) && r.OnShortHost(): // where browsers have no login
		err = r.Redirect(r.BaseURL+"/s"+r.HTTP.URL.RequestURI(), "")
	case errors.Is(problem, fault.ErrSignIn):
		err = r.Redirect("/signin?next="+url.QueryEscape(r.here()), "")
	case errors.Is(problem, r.Viewer.May(access.Browse)):
		err = r.renderError(status, bannedPage(r.View(), message))
	default:
		err = r.renderError(status, errorPage(r.View(), status, message, server.RequestID(r.Ctx)))
	}
	if err != nil {
		r.LogError(err)
		http.Error(r.W, message, status)
	}
}
