package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/lang"
	"plaza/internal/feature/account"
	"plaza/internal/feature/media"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
)

// View is what templates know about the request: its language, its reader and its address.
type View struct {
	*lang.Language

	Assets  *Assets
	Site    *policy.Options
	Limits  media.Limits
	BaseURL string
	Now     time.Time
	Path    string // of this page, to mark it in the navigation
	Here    string // where to come back to
	Key     string // of the unlisted post that the page was opened with

	// These are loaded just before a page or a fragment is rendered.
	Me       *account.Member // nil for a visitor
	Barred   string          // why a mute or a ban keeps the reader from writing
	Sections []post.Section  // only for a page

	// A page sets these before it calls its layout.
	Meta         Meta
	WholeTitle   string // of the window, in place of the page's title and the site's name
	Wide         bool   // it takes the side column's room too
	Immersive    bool   // it fills a phone's screen, in the dark
	HasSearchBox bool   // so the side column needs none
	OmitPanel    string // names the panel of the side column that would repeat the page

	request                             *Request
	theme                               string
	notices                             []string
	unreadMessages, unreadNotifications int64
	scripts                             []string
	bare                                bool // see RenderBare
	bestEffort                          bool // an error page leaves out what cannot be loaded
}

// View returns the view to pass to this request's templates.
func (r *Request) View() *View {
	if r.view == nil {
		r.view = &View{
			Language: r.Language(), Assets: r.router.assets, Site: r.Site(), Limits: r.router.features.Media.Limits(),
			BaseURL: r.BaseURL, Now: r.Now(), Path: r.HTTP.URL.EscapedPath(), Here: shortenURL(r.here(), maxHere, "/"),
			Key: r.Viewer.Key, request: r, theme: ParseTheme(r.Cookie(themeCookie)),
		}
	}
	return r.view
}

func (v *View) loadReader() (err error) {
	if refusal := v.request.Viewer.May(access.Publish); refusal != nil {
		v.Barred = v.Explain(fault.From(refusal))
	}
	if v.request.Viewer.SignedIn() {
		v.Me, err = v.request.Me()
	}
	return err
}

// loadFrame goes on after an error, for the sake of error pages. The side column loads its own data.
func (v *View) loadFrame() error {
	r, features := v.request, &v.request.router.features
	var messagesErr, notificationsErr error
	if r.Viewer.SignedIn() {
		v.unreadNotifications, notificationsErr = features.Notifications.Badge(r.Ctx, r.Viewer)
	}
	if r.Viewer.SignedIn() && v.HasMessages() {
		v.unreadMessages, messagesErr = features.Messages.Badge(r.Ctx, r.Viewer)
	}
	return errors.Join(v.loadReader(), v.LoadSections(), messagesErr, notificationsErr)
}

// LoadSections is for a fragment that names sections. A page has them anyway.
func (v *View) LoadSections() (err error) {
	v.Sections, err = v.request.router.features.Posts.Sections(v.request.Ctx)
	return err
}

type sidebarPanel struct {
	name string
	load func(*Request) (templ.Component, error)
}

// AddPanel adds to the side column. load is called only for pages that show the panel.
func (router *Router) AddPanel(name string, load func(*Request) (templ.Component, error)) {
	router.sidebar = append(router.sidebar, sidebarPanel{name, load})
}

func (v *View) renderPanels(ctx context.Context, w io.Writer) error {
	if v.isOutsider() {
		return nil
	}
	for _, panel := range v.request.router.sidebar {
		if panel.name == v.OmitPanel {
			continue
		}
		content, err := panel.load(v.request)
		if err == nil {
			err = content.Render(ctx, w)
		}
		if err != nil && !v.bestEffort {
			return fmt.Errorf("show the %s panel: %w", panel.name, err)
		}
		v.request.LogError(err)
	}
	return nil
}

// Script returns a script's address for the attribute data-script of the element that needs it, as in
// data-script={ v.Script("shop/buy.js") }. The page loads it, and js/main.js does if the element arrives later.
func (v *View) Script(name string) string {
	address := v.Assets.url(name)
	if !slices.Contains(v.scripts, address) {
		v.scripts = append(v.scripts, address)
	}
	return address
}

// T is the language's, with the site's name in place of {site}.
func (v *View) T(key string, data ...any) string {
	if len(data) > 0 {
		return v.Language.T(key, data...)
	}
	return strings.ReplaceAll(v.Language.T(key), "{site}", v.Site.Name)
}

func (v *View) IsMe(member id.ID) bool { return v.Me != nil && v.Me.ID == member }
func (v *View) IsStaff() bool          { return v.Me != nil && v.Me.Role.IsStaff() }
func (v *View) IsAdmin() bool          { return v.Me != nil && v.Me.Role == access.Admin }
func (v *View) IsSeller() bool         { return v.Me != nil && v.Me.Role.Sells() }

// Under reports whether the page is path, or lies below it.
func (v *View) Under(path string) bool {
	rest, found := strings.CutPrefix(v.Path, path)
	return found && (rest == "" || rest[0] == '/')
}
