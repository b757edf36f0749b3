//go:build unix && e2e

package main

import (
	"net/http"

	"plaza/internal/apptest"
)

// makeKey makes an API key, which must go on working.
func (s scene) makeKey() {
	made := s.create(s.member, "/me/api-keys", apptest.JSON{"name": s.name, "scopes": []string{"read"}},
		s.rows("api_keys", "name"))
	if made == nil {
		return
	}
	bearer := s.member.WithTokens(apptest.Tokens{Access: apptest.As[struct{ Key string }](made).Key})
	s.afterwards(func() { s.equal("the key's member", bearer.Me().Username, s.member.Name) })
}

// revokeKey makes an API key and revokes it.
func (s scene) revokeKey() {
	made := s.member.insist("POST", "/me/api-keys", apptest.JSON{"name": s.name, "scopes": []string{"read"}})
	key := apptest.As[struct{ ID, Key string }](made.Want(http.StatusCreated))
	s.member.insist("DELETE", "/me/api-keys/"+key.ID, nil)
	bearer := s.member.WithTokens(apptest.Tokens{Access: key.Key})
	s.afterwards(func() { bearer.Get("/me").Want(http.StatusUnauthorized) })
}

// editPage adds a page to the site, and replaces its text.
func (s scene) editPage() {
	made := s.create(s.staff, "/admin/pages", apptest.JSON{"title": s.name, "body": "First."},
		s.rows("site_pages", "title"))
	if made == nil {
		return
	}
	page := apptest.As[apptest.SitePage](made)
	s.staff.change("PUT", "/admin"+page.Path(),
		apptest.JSON{"title": s.name, "body": "Second.", "version": page.Version})
	s.afterwards(func() {
		now := apptest.As[apptest.SitePage](s.staff.Get(page.Path()))
		s.equal("text and version", []any{now.Body, now.Version}, []any{"Second.", page.Version + 1})
	})
}

// report has the creator report a member's post, and staff remove it.
func (s scene) report() {
	p := s.post(s.name, apptest.JSON{})
	s.creator.twice("POST", "/reports", apptest.JSON{"target_type": "post", "target_id": p.ID, "reason": "Spam."})
	s.staff.twice("POST", "/admin/content/"+p.ID+"/decision", apptest.JSON{"action": "remove", "reason": "Spam."})
	s.afterwards(func() {
		s.equal("reports", s.site.Rows("reports WHERE target_id = $1", p.ID), 1)
		s.creator.Get(p.Path()).Want(http.StatusNotFound)
	})
}
