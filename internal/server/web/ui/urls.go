package ui

import (
	"net/http"
	"net/url"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/social"
)

// Pages that several areas link to. Package site has those that the API and mail name too.
const (
	ChecklistPath      = "/admin/overview"
	SecurityPath       = "/settings/security"
	FollowRequestsPath = "/me/follow-requests"
)

// AdminMemberURL is the staff's page about a member.
func AdminMemberURL(m *account.Member) string { return "/admin/members/" + url.PathEscape(m.Username) }

// ModerateURL is the staff's page about a post, a comment or anything else that can be reported.
func ModerateURL(target id.ID) string { return "/admin/content/" + target.String() }

// ReportChatURL lists the messages that a block hides, so that they can be reported.
func ReportChatURL(with *social.Person) string { return site.Chat(with.Username) + "/report" }

func (v *View) ReportURL(targetType string, target id.ID) string {
	return site.WithKey("/report?type="+targetType+"&id="+target.String(), v.Key)
}

func (v *View) SignInURL() string { return WithNext("/signin", v.Here) }
func (v *View) signUpURL() string { return WithNext("/signup", v.Here) }

// WithNext adds the page to go on to afterwards.
func WithNext(path, next string) string {
	if next == "" || next == "/" || strings.HasPrefix(next, "/sign") {
		return path
	}
	return path + "?next=" + url.QueryEscape(next)
}

// WithKey passes on the key of an unlisted post that the request came with.
func (r *Request) WithKey(address string) string { return site.WithKey(address, r.Viewer.Key) }

// Next returns the page of this site that a form names in its field "next".
func (r *Request) Next(otherwise string) string { return LocalURL(r.Form.Get("next"), otherwise) }

// Referer returns the page of this site that a form was sent from.
func (r *Request) Referer(otherwise string) string {
	from, err := url.Parse(r.HTTP.Referer())
	if err != nil || (from.Host != r.HTTP.Host && from.Scheme+"://"+from.Host != r.BaseURL) {
		return otherwise
	}
	return LocalURL(from.RequestURI(), otherwise)
}

// here is the page to come back to after signing in.
func (r *Request) here() string {
	if r.HTTP.Method == http.MethodPost {
		return r.Referer("/")
	}
	return LocalURL(r.HTTP.URL.RequestURI(), "/")
}

const (
	// maxRedirect bounds a Location header, since a proxy answers 502 for one that outgrows its buffer.
	maxRedirect = 8 << 10
	// maxHere bounds View.Here, which a visitor's page repeats on every card.
	maxHere = 512
)

// LocalURL returns target if no browser could take it for another site's address.
func LocalURL(target, otherwise string) string {
	u, err := url.Parse(target)
	if err != nil || !strings.HasPrefix(target, "/") || strings.Contains(target, `\`) || u.Host != "" ||
		strings.HasPrefix(target, "//") {
		return otherwise
	}
	return shortenURL(u.String(), maxRedirect, otherwise)
}

// shortenURL drops the query of an address that is too long, and gives otherwise if that is not enough.
func shortenURL(address string, most int, otherwise string) string {
	if len(address) > most {
		address, _, _ = strings.Cut(address, "?")
	}
	if len(address) > most {
		return otherwise
	}
	return address
}
