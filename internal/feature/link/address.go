package link

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
)

// MaxURL is the length of a target in bytes, once it is percent-encoded.
const MaxURL = 8192

// ErrShortURL refuses the option of that name.
var ErrShortURL = errors.New("it must be like https://pl.example, without a path, and on another host than the site")

var (
	errURL = fault.New(fault.Invalid, "invalid_url",
		"This is not a web address that a browser could open. It should look like https://example.com/page.").On("url")
	errLongURL = fault.New(fault.Invalid, "url_too_long", "The address may have at most {max} bytes.").On("url").
			With("max", MaxURL)
	errScheme = fault.New(fault.Invalid, "url_scheme",
		"Only addresses that start with http:// or https:// can be shortened.").On("url")
	errCredentials = fault.New(fault.Invalid, "url_credentials",
		"The address holds a name or a password before its host. Take that part out.").On("url")
	errLoop = fault.New(fault.Invalid, "url_loop",
		"This is one of this site's short links already. Shorten its target instead.").On("url")
	errDomain = fault.New(fault.Invalid, "url_blocked", "This site does not link to {domain}.").On("url")
)

// rules decide which addresses a link may lead to.
type rules struct {
	site      string // its host, with any port that is not the default
	shortHost string // without a port
	short     string // like site
	prefix    string // of every short URL
	blocked   map[string]bool
}

// Check refuses what New would.
func (opts Options) Check() error {
	_, err := newRules(opts)
	return err
}

func newRules(opts Options) (rules, error) {
	r := rules{prefix: opts.BaseURL + "/s/", blocked: map[string]bool{}}
	var siteName string
	if site, err := whatwg.Parse(opts.BaseURL); err == nil { // a command knows none
		r.site, siteName = hostOf(site), site.Hostname()
	}
	if opts.ShortURL != "" {
		u, err := whatwg.Parse(opts.ShortURL)
		if err != nil || !isWeb(u) || u.Href(false) != u.Protocol()+"//"+u.Host()+"/" || u.Hostname() == siteName {
			return r, ErrShortURL
		}
		r.short, r.shortHost, r.prefix = hostOf(u), u.Hostname(), u.Href(false)
	}
	for domain := range strings.FieldsSeq(strings.Join(opts.Blocked, " ")) {
		u, err := whatwg.Parse("http://" + strings.TrimLeft(domain, "*."))
		if err != nil || u.Href(false) != "http://"+u.Hostname()+"/" {
			return r, fmt.Errorf("%q is not a domain like example.com", domain)
		}
		r.blocked[hostOf(u)] = true
	}
	return r, nil
}

func isWeb(u *whatwg.Url) bool { return u.Scheme() == "http" || u.Scheme() == "https" }

// hostOf leaves out a final dot, with which a name means the same.
func hostOf(u *whatwg.Url) string {
	return strings.TrimSuffix(strings.TrimRight(u.Hostname(), ".")+":"+u.Port(), ":")
}

// parse reads an address as a browser would, and returns it as one would send it. If it
// is a post or a drop of this site, it returns that too.
func (r rules) parse(typed string) (target string, subject id.ID, err error) {
	switch {
	case len(typed) > MaxURL:
		return "", 0, errLongURL
	case !utf8.ValidString(typed):
		return "", 0, text.ErrEncoding.On("url")
	}
	u, err := whatwg.Parse(typed)
	switch {
	case err != nil:
		return "", 0, errURL
	case !isWeb(u):
		return "", 0, errScheme
	case u.Username() != "" || u.Password() != "":
		return "", 0, errCredentials
	}
	target = u.Href(false)
	if len(target) > MaxURL {
		return "", 0, errLongURL
	}
	if r.blocksHost(u.Hostname()) {
		return "", 0, errDomain.With("domain", u.Hostname())
	}
	if host := hostOf(u); host == r.short && r.short != "" {
		return "", 0, errLoop
	} else if host != r.site {
		return target, 0, nil
	}
	route, err := url.PathUnescape(u.Pathname())
	if err != nil {
		route = u.Pathname()
	}
	switch folder, name := path.Split(path.Clean(route)); {
	case strings.HasPrefix(folder, "/s/"):
		return "", 0, errLoop
	case folder == "/p/" || folder == "/drops/":
		subject = id.OrNone(name)
	case strings.HasPrefix(folder, "/p/"): // name is the post's slug
		subject = id.OrNone(strings.Trim(folder[len("/p/"):], "/"))
	}
	return target, subject, nil
}

// blocks reports whether a stored target is on a blocked domain.
func (r rules) blocks(target string) bool {
	if len(r.blocked) == 0 {
		return false
	}
	u, err := whatwg.Parse(target)
	return err == nil && r.blocksHost(u.Hostname())
}

func (r rules) blocksHost(host string) bool {
	for host, more := strings.TrimRight(host, "."), true; more; _, host, more = strings.Cut(host, ".") {
		if r.blocked[host] {
			return true
		}
	}
	return false
}

// forward adds a visitor's query to a target's own, byte for byte as far as a header allows.
func forward(target, query string) string {
	if query == "" || len(query) > MaxURL {
		return target
	}
	var out strings.Builder
	before, fragment, hasFragment := strings.Cut(target, "#")
	out.WriteString(before)
	switch {
	case !strings.Contains(before, "?"):
		out.WriteByte('?')
	case !strings.HasSuffix(before, "?") && !strings.HasSuffix(before, "&"):
		out.WriteByte('&')
	}
	for _, b := range []byte(query) {
		if b <= ' ' || b > '~' || strings.IndexByte(`"#<>`, b) >= 0 {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	if hasFragment {
		out.WriteString("#" + fragment)
	}
	return out.String()
}
