package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"
	"unicode/utf8"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/policy"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// frame returns what every page shows around its content, as far as it can be
// loaded; an error page makes do with that.
func (v *visit) frame() (*view.Frame, error) {
	f := &view.Frame{
		Language: v.language(), Languages: v.languages.All, Assets: v.assets, BaseURL: v.BaseURL, Now: v.Now(),
		Path: v.r.URL.EscapedPath(), Here: v.hereInBrief(), Theme: theme(cookieValue(v.r, themeCookie)), Limits: v.Media.Limits(), Site: v.site(),
		Key: v.viewer.Key,
	}
	refusal := v.viewer.May(access.Publish)
	if refusal != nil {
		f.Barred = v.language().Explain(fault.From(refusal))
	}
	var meErr, messagesErr, badgeErr, sectionsErr error
	if v.viewer.SignedIn() {
		f.Me, meErr = v.me()
		f.UnreadMessages, messagesErr = v.Messages.Badge(v.ctx, v.viewer)
		f.UnreadNotifications, badgeErr = v.Notifications.Badge(v.ctx, v.viewer)
	}
	f.Sections, sectionsErr = v.Posts.Sections(v.ctx)
	return f, errors.Join(meErr, messagesErr, badgeErr, sectionsErr, v.discoveries(f))
}

// me returns the viewer's own account, also while they are banned.
func (v *visit) me() (*account.Member, error) {
	members, err := v.Accounts.Everyone(v.ctx, []id.ID{v.viewer.ID})
	if err != nil || members[0] == nil {
		return nil, fault.ErrNotFound.Unless(err)
	}
	return members[0], nil
}

// site returns the site's options. If they cannot be read, a page makes do with the defaults.
func (v *visit) site() *policy.Options {
	options, err := v.Policy.Options(v.ctx)
	if v.note(err); err != nil {
		return policy.Defaults()
	}
	return options
}

// here is the page to come back to after signing in.
func (v *visit) here() string {
	if v.r.Method == http.MethodPost {
		return v.back("/")
	}
	return local(v.r.URL.RequestURI(), "/")
}

// maxRepeated is the longest address that a page repeats, which a visitor's does on every card.
const maxRepeated = 512

func (v *visit) hereInBrief() string { return shortened(v.here(), maxRepeated, "/") }

// show answers with a page.
func (v *visit) show(content func(*view.Frame) templ.Component) error {
	return v.showWith(http.StatusOK, content)
}

func (v *visit) showWith(status int, content func(*view.Frame) templ.Component) error {
	f, err := v.frame()
	if err != nil {
		return err
	}
	if notice := cookieValue(v.r, noticeCookie); notice != "" {
		v.setCookie(noticeCookie, "", 0)
		if f.Has("notice." + notice) {
			f.Notice, f.NoticeName = f.T("notice."+notice), notice
		}
	}
	return v.send(status, content(f))
}

// showForm shows a page with a form, as refused if there is a refusal.
func (v *visit) showForm(refusal error, content func(*view.Frame, view.Form) templ.Component) error {
	if refusal != nil {
		return v.refuse(refusal, content)
	}
	return v.show(func(f *view.Frame) templ.Component { return content(f, view.Form{}) })
}

// fragment renders a piece of a page for a script to put in place.
func (v *visit) fragment(content func(*view.Frame) templ.Component) (string, error) {
	f, err := v.frame()
	if err != nil {
		return "", err
	}
	html, err := templ.ToGoHTML(v.ctx, content(f))
	return string(html), err
}

// send renders all of a page before it sends any, so that a failure is a clean one.
func (v *visit) send(status int, page templ.Component) error {
	buffer := templ.GetBuffer()
	defer templ.ReleaseBuffer(buffer)
	if err := page.Render(v.ctx, buffer); err != nil {
		return err
	}
	header := v.w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", v.policy)
	header.Set("Referrer-Policy", "same-origin")
	html, keyed := v.addFormKeys(buffer.Bytes())
	switch {
	case v.viewer.SignedIn():
		// Or Back would show a member's page after they have signed out.
		header.Set("Cache-Control", "private, no-store")
	case v.shareable && !keyed && status == http.StatusOK && header.Get("Set-Cookie") == "":
		header.Set("Cache-Control", "public, max-age=0, s-maxage=5")
		header.Set("Vary", "Cookie, Accept-Language")
	default:
		header.Set("Cache-Control", "private, no-cache")
	}
	if !utf8.Valid(html) { // it repeats something from the request
		html = bytes.ToValidUTF8(html, []byte("\ufffd"))
	}
	server.Send(v.w, status, html)
	return nil
}

// reply is what a script is told.
type reply struct {
	URL     string `json:"url,omitempty"`
	HTML    string `json:"html,omitempty"`
	Count   *int64 `json:"count,omitempty"`
	ID      string `json:"id,omitempty"`
	Version int64  `json:"version,omitempty"`
	Code    string `json:"code,omitempty"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message,omitempty"`
	Notice  string `json:"notice,omitempty"`
	Pass    string `json:"pass,omitempty"`

	Suggestions []suggestion  `json:"suggestions,omitempty"`
	Target      *uploadTarget `json:"target,omitempty"`
	Media       *mediaStatus  `json:"media,omitempty"`
}

func (v *visit) tell(status int, r reply) error {
	body, err := json.Marshal(r)
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "application/json")
	v.w.Header().Set("Cache-Control", "no-store")
	server.Send(v.w, status, body)
	return nil
}

// finish answers a form that did its work: a script gets the reply, and a plain
// form is sent on to its URL.
func (v *visit) finish(r reply) error {
	if v.scripted() {
		return v.tell(http.StatusOK, r)
	}
	v.w.Header().Set("Location", r.URL)
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}

// goTo finishes a form with a page, which shows the notice if one is named.
func (v *visit) goTo(url, notice string) error {
	if notice != "" {
		v.setCookie(noticeCookie, notice, time.Minute)
	}
	return v.finish(reply{URL: url})
}

// refuse shows a form again, with what was typed and why it was not taken.
func (v *visit) refuse(err error, content func(*view.Frame, view.Form) templ.Component) error {
	if v.scripted() {
		return err
	}
	f, status := server.Explain(v.ctx, err)
	form := view.Form{Values: v.form, Field: f.Field, Problem: v.language().Explain(f)}
	frame, frameErr := v.frame()
	v.note(frameErr)
	return v.send(status, content(frame, form))
}

func (v *visit) fail(err error) {
	f, status := server.Explain(v.ctx, err)
	message := v.language().Explain(f)
	switch {
	case v.offersPass(err):
		err = v.askForPass(err)
	case v.scripted():
		err = v.tell(status, reply{Code: f.Code, Field: f.Field, Message: message})
	case errors.Is(f, fault.ErrSignIn):
		err = v.goTo("/signin?next="+url.QueryEscape(v.here()), "")
	case errors.Is(f, v.viewer.May(access.Browse)):
		frame, frameErr := v.frame()
		v.note(frameErr)
		err = v.send(status, view.Banned(frame, message))
	default:
		frame, frameErr := v.frame()
		v.note(frameErr)
		err = v.send(status, view.Failure(frame, status, message, server.RequestID(v.ctx)))
	}
	if v.note(err); err != nil {
		http.Error(v.w, message, status)
	}
}

// note logs an error that does not decide the response.
func (v *visit) note(err error) {
	if err != nil {
		server.Explain(v.ctx, err) //nolint:errcheck // called for its logging
	}
}
