package media

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/infra/db"
)

const (
	// publicMaxAge is how long a CDN may serve a file without asking again, and so
	// how long a copy can outlive its post's being public.
	publicMaxAge = 5 * time.Minute
	// privateMaxAge is for the browser of someone who was allowed to see the file.
	privateMaxAge = time.Hour
	// passPeriod rounds the expiry of signed addresses, so that a browser's cache
	// sees the same one for a while. They last between one and two periods.
	passPeriod = time.Hour
	// coverWidth is enough for a card, and for a phone's screen.
	coverWidth = 700
)

// View is an upload as it is given to someone who may see it. Its addresses are empty
// until it is ready. A public one's last, and name the CDN if there is one. Any other's
// expire, and start at the site's root.
type View struct {
	*Media

	URL      string
	SrcSet   string // of an image, unless it is an SVG
	CoverURL string // such an image in a middle size, or a still of a video if it has one

	query string // of its addresses
}

// LocalURL is URL without the CDN, for a script that has to read the file.
func (v *View) LocalURL() string {
	if v.State != Ready {
		return ""
	}
	return site.Media(v.ID) + "/" + v.main().Name + v.query
}

// Get returns an upload to its owner, and a public one to anyone.
func (s *Service) Get(ctx context.Context, v access.Viewer, media id.ID) (*View, error) {
	m, err := s.find(ctx, media)
	if m == nil || m.Owner != v.ID && m.public == nil {
		return nil, fault.ErrNotFound.Unless(err)
	}
	return s.view(m), nil
}

// find leaves out what a banned or deleted member has uploaded, unless it is the site's own.
func (s *Service) find(ctx context.Context, media id.ID) (*Media, error) {
	m, err := s.cache.Get(ctx, media)
	if m == nil || m.audience == Site {
		return m, err
	}
	if _, err := s.accounts.Member(ctx, m.Owner); err != nil {
		return nil, err
	}
	return s.onSite(ctx, m)
}

// onSite makes a video private while the site has no videos.
func (s *Service) onSite(ctx context.Context, m *Media) (*Media, error) {
	if m.Purpose != Video || m.public == nil {
		return m, nil
	}
	site, err := s.policy.Site(ctx)
	if err != nil {
		return nil, err
	}
	if !site.Has(access.Videos) {
		m = new(*m)
		m.public = nil
	}
	return m, nil
}

// Views returns one view per id, nil where there is no upload. It is for a holder
// that has itself decided that its viewer may see them.
func (s *Service) Views(ctx context.Context, ids []id.ID) ([]*View, error) {
	all, err := s.cache.GetMany(ctx, ids)
	if err != nil {
		return nil, err
	}
	views := make([]*View, len(all))
	for i, m := range all {
		if m == nil {
			continue
		}
		m, err = s.onSite(ctx, m)
		if err != nil {
			return nil, err
		}
		views[i] = s.view(m)
	}
	return views, nil
}

// ViewOf is Views for one upload. It returns nil for 0.
func (s *Service) ViewOf(ctx context.Context, upload id.ID) (*View, error) {
	if upload == 0 {
		return nil, nil
	}
	views, err := s.Views(ctx, []id.ID{upload})
	if err != nil {
		return nil, err
	}
	return views[0], nil
}

func (s *Service) view(m *Media) *View {
	switch {
	case m.public != nil:
		return m.public
	case m.State != Ready:
		return &View{Media: m}
	}
	return m.view("", "?pass="+s.pass(m, ""))
}

// pass signs an upload for a while. Its kind is empty or evidencePass.
func (s *Service) pass(m *Media, kind string) string {
	expires := kind + strconv.FormatInt(s.db.Now().Truncate(passPeriod).Add(2*passPeriod).Unix(), 10)
	return expires + "." + s.sign(m, expires)
}

func (m *Media) view(cdn, query string) *View {
	address := func(f file) string { return cdn + site.Media(m.ID) + "/" + f.Name + query }
	view, pictures := &View{Media: m, URL: address(m.main()), query: query}, m.files
	if m.OnlyInText() {
		return view
	}
	if m.Purpose == Video {
		pictures = pictures[:len(pictures)-1]
	}
	var set []string
	for _, f := range slices.Backward(pictures) {
		if view.CoverURL == "" || f.Width >= coverWidth {
			view.CoverURL = address(f)
		}
		set = append(set, fmt.Sprintf("%s %dw", address(f), f.Width))
	}
	if m.Purpose != Video {
		slices.Reverse(set)
		view.SrcSet = strings.Join(set, ", ")
	}
	return view
}

func (s *Service) sign(m *Media, expires string) string {
	mac := hmac.New(sha256.New, s.opts.Secret)
	mac.Write(fmt.Appendf(nil, "%s %d %s", m.ID, m.epoch, expires))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}

// Content is an open file. Its bytes never change.
type Content struct {
	io.ReadSeekCloser

	Name, Type string
	SaveAs     string // set for a file that must not be opened as a page of this site
	Public     bool
	MaxAge     time.Duration
}

// Open returns one of an upload's files, or without a name the main one. Unless
// the upload is public, it takes the pass from a View's address.
func (s *Service) Open(ctx context.Context, media id.ID, name, pass string) (*Content, error) {
	find, forStaff := s.find, strings.HasPrefix(pass, evidencePass)
	if forStaff {
		find = s.cache.Get
	}
	m, err := find(ctx, media)
	if m == nil || m.State != Ready {
		return nil, fault.ErrNotFound.Unless(err)
	}
	i := len(m.files) - 1
	if name != "" {
		i = slices.IndexFunc(m.files, func(f file) bool { return f.Name == name })
	}
	content := &Content{Public: m.public != nil && !forStaff, MaxAge: publicMaxAge}
	if !content.Public {
		content.MaxAge = min(privateMaxAge, s.remaining(m, pass))
	}
	if content.MaxAge <= 0 {
		return nil, fault.ErrNotFound
	}
	if i < 0 {
		content.Name, content.Type = name, vttType
		content.ReadSeekCloser, err = s.openTrack(ctx, m, name)
		return content, err
	}
	content.Name, content.Type, content.SaveAs = m.files[i].Name, m.files[i].Type, m.files[i].Title
	content.ReadSeekCloser, err = s.opts.Files.Open(ctx, prefix(media)+content.Name)
	if err != nil {
		return nil, fmt.Errorf("open %s%s: %w", prefix(media), content.Name, err)
	}
	return content, nil
}

// remaining returns for how much longer a pass is good.
func (s *Service) remaining(m *Media, pass string) time.Duration {
	expires, signature, _ := strings.Cut(pass, ".")
	seconds, err := strconv.ParseInt(strings.TrimPrefix(expires, evidencePass), 10, 64)
	if err != nil || !hmac.Equal([]byte(signature), []byte(s.sign(m, expires))) {
		return 0
	}
	return time.Unix(seconds, 0).Sub(s.db.Now())
}

// evidencePass starts a pass that also opens the uploads of a banned or deleted member.
const evidencePass = "e"

// Evidence returns the uploads that are ready among some, for staff. Their addresses open whatever has become of
// their owner.
func (s *Service) Evidence(ctx context.Context, ids []id.ID) ([]*View, error) {
	all, err := s.cache.GetMany(ctx, ids)
	if err != nil {
		return nil, err
	}
	var views []*View
	for _, m := range all {
		if m != nil && m.State == Ready {
			views = append(views, m.view("", "?pass="+s.pass(m, evidencePass)))
		}
	}
	return views, nil
}

// UsedBy lists the uploads that some holders use, in the order of their ids.
func UsedBy(ctx context.Context, q db.Querier, holders ...id.ID) ([]id.ID, error) {
	uploads, err := store.New(q).UsedBy(ctx, holders)
	if err != nil {
		return nil, fmt.Errorf("list the uploads in use: %w", err)
	}
	return uploads, nil
}
