package redirect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/redirect/internal/store"
	"plaza/internal/infra/db"
)

// What admins can do here, as the staff's log names it.
const (
	PutRedirect    = "put_redirect"
	DeleteRedirect = "delete_redirect"
)

const (
	pageSize  = 50
	maxTarget = 2000
)

var (
	errFrom = fault.New(fault.Invalid, "invalid_old_address",
		"Give the old address as a path, such as /2020/01/hello/.").On("old")
	errOwn = fault.New(fault.Invalid, "own_address",
		"This site has a page at that address, which a redirect cannot replace.").On("old")
	errTo = fault.New(fault.Invalid, "invalid_new_address",
		"Give a path on this site, such as a post's, or an address that starts with https://.").On("new")
	errChain = fault.New(fault.Invalid, "redirect_chain",
		"That address is a redirect itself. Give the address that it leads to.").On("new")
	errNoPost = fault.New(fault.Invalid, "redirect_post_unknown",
		"No post that you can open has this address.").On("new")
	errChanged = fault.New(fault.Conflict, "redirect_changed",
		"This address now leads to {to}. Find it in the list to change that.").On("old")

	postPath = regexp.MustCompile(`^/p/([0-9]+)(/[^/]*)?$`)
)

// Redirect is one line of the admins' list.
type Redirect struct {
	Path string
	To   string // as Save takes it
	// Hidden says that the viewer cannot open its post, which may be private, a draft or deleted.
	Hidden   bool
	Title    string // of its post, unless that is hidden
	Imported bool
}

// List returns a page of the redirects whose path has a part, after a path. more is empty on the last page.
func (s *Service) List(
	ctx context.Context, v access.Viewer, part, after string,
) (list []Redirect, more string, err error) {
	err = v.RequireAdmin()
	if err != nil {
		return nil, "", err
	}
	err = text.Check("q", part+after, 10*MaxPath)
	if err != nil {
		return nil, "", err
	}
	rows, err := store.New(s.db).List(ctx, store.ListParams{
		After: after, Part: cmp.Or(PathPart(part), "/"), N: pageSize + 1,
	})
	if err != nil {
		return nil, "", fmt.Errorf("list the redirects: %w", err)
	}
	if len(rows) > pageSize {
		rows, more = rows[:pageSize], rows[pageSize-1].Path
	}
	ids := id.Map(rows, func(row store.Redirect) id.ID { return row.PostID })
	posts, err := s.posts.Load(ctx, v, ids, access.ByLink)
	if err != nil {
		return nil, "", err
	}
	for i, row := range rows {
		r := Redirect{Path: row.Path, Imported: row.AuthorID != 0, Hidden: row.PostID != 0 && posts[i] == nil}
		if posts[i] != nil {
			r.Title = posts[i].Title
		}
		r.To, err = s.written(ctx, v, row)
		if err != nil {
			return nil, "", err
		}
		list = append(list, r)
	}
	return list, more, nil
}

// PathPart spells what an admin searches for as paths are stored, so that a whole old address finds its redirect.
func PathPart(part string) string {
	part = strings.TrimSpace(part)
	stored := PathOf(ParsePath(part))
	if strings.HasPrefix(part, "/") || strings.Contains(part, "://") {
		return stored
	}
	return strings.TrimPrefix(stored, "/")
}

// written returns a redirect's destination as an admin would type it.
func (s *Service) written(ctx context.Context, v access.Viewer, row store.Redirect) (string, error) {
	if row.PostID != 0 {
		return site.Post(row.PostID), nil
	}
	return s.locate(ctx, v, row)
}

// Save makes an old address lead to a new one. seen is where the admin saw it lead, and empty for a new redirect.
func (s *Service) Save(ctx context.Context, v access.Viewer, from, to, seen string) error {
	err := v.RequireAdmin()
	if err != nil {
		return err
	}
	old := ParsePath(strings.TrimSpace(from))
	path := PathOf(old)
	if path == "" || !strings.HasPrefix(old.Path, "/") && old.RawQuery == "" {
		return errFrom
	}
	destination, err := s.parseDestination(ctx, v, to, path)
	if err != nil {
		return err
	}
	row, err := store.New(s.db).ByPath(ctx, path)
	if err != nil && !db.IsAbsent(err) {
		return fmt.Errorf("read the redirect: %w", err)
	}
	if row.ID == 0 && s.IsOwn(old) {
		return errOwn
	}
	now, err := s.written(ctx, v, row)
	if err != nil {
		return err
	}
	if now != seen && now != "" && destination != (Destination{row.PostID, row.Target}) {
		return errChanged.With("to", now)
	}
	entry := moderation.Entry{Action: PutRedirect, Detail: path}
	return s.staff.Act(ctx, v, entry, func(tx *db.Tx, _ *moderation.Entry) error {
		return store.New(tx).Put(ctx, store.PutParams{
			ID: tx.NewID(), Path: path, PostID: destination.Post, Target: destination.Target,
		})
	})
}

// parseDestination knows a post by its address, so that the redirect asks who may see it.
func (s *Service) parseDestination(ctx context.Context, v access.Viewer, to, from string) (Destination, error) {
	to, err := text.Line("new", to, maxTarget)
	if err != nil {
		return Destination{}, err
	}
	if strings.HasPrefix(to, s.baseURL+"/") {
		to = strings.TrimPrefix(to, s.baseURL)
	}
	address, ok := ParseTarget(to)
	switch {
	case !ok:
		return Destination{}, errTo
	case address.Host != "":
		return Destination{Target: address.String()}, nil
	}
	if m := postPath.FindStringSubmatch(address.Path); m != nil {
		v.Key = address.Query().Get("key")
		p, err := s.posts.Peek(ctx, v, id.OrNone(m[1]))
		if errors.Is(err, fault.ErrNotFound) {
			return Destination{}, errNoPost
		}
		if err != nil {
			return Destination{}, err
		}
		return Destination{Post: p.ID}, nil
	}
	next, _, err := s.Find(ctx, PathOf(address))
	leadsOn := PathOf(address) == from || next.Destination != Destination{}
	if err != nil || leadsOn && !s.IsOwn(address) {
		return Destination{}, errChain.Unless(err)
	}
	return Destination{Target: address.String()}, nil
}

// ParseTarget takes a path from the site's root, or a web address.
func ParseTarget(to string) (address *url.URL, ok bool) {
	address, err := url.Parse(to)
	if err != nil || strings.Contains(to, `\`) || address.User != nil {
		return nil, false
	}
	if address.Scheme == "" {
		return address, address.Host == "" && strings.HasPrefix(to, "/") && !strings.HasPrefix(address.Path, "//")
	}
	return address, (address.Scheme == "https" || address.Scheme == "http") && address.Host != ""
}

// Delete ends the redirect of a path from the list. No import makes it again.
func (s *Service) Delete(ctx context.Context, v access.Viewer, path string) error {
	err := v.RequireAdmin()
	if err != nil {
		return err
	}
	if text.Check("old", path, MaxPath) != nil {
		return fault.ErrNotFound
	}
	entry := moderation.Entry{Action: DeleteRedirect, Detail: path}
	return s.staff.Act(ctx, v, entry, func(tx *db.Tx, _ *moderation.Entry) error {
		cleared, err := store.New(tx).Clear(ctx, path)
		if cleared == 0 {
			return fault.ErrNotFound.Unless(err)
		}
		return nil
	})
}
