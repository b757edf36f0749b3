package bench

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
)

const loginCookie = "plaza_login"

// signInBrowsers gives each member a cookie, since pages take no tokens.
func (r *rig) signInBrowsers(ctx context.Context) error {
	return inParallel(ctx, len(r.site.members), signUpsAtOnce, func(ctx context.Context, i int) (err error) {
		m := &r.site.members[i]
		m.cookie, err = r.site.api.signInBrowser(ctx, m.username, m.password)
		return err
	})
}

func (c *client) signInBrowser(ctx context.Context, username, password string) (cookie string, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	form := url.Values{"login": {username}, "password": {password}}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+c.addr+"/signin", strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := c.http.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	for _, set := range resp.Cookies() {
		if set.Name == loginCookie {
			return set.Name + "=" + set.Value, nil
		}
	}
	return "", fmt.Errorf("POST /signin: got %s, and no cookie for %s", resp.Status, username)
}

// planHome asks for the page that a browser opens first. It must be whole, be the member's own,
// and be full of posts with their titles and authors.
func planHome(s *site) plan {
	known := s.postsByID()
	profile := func(username string) string { return `href="/u/` + username + `"` }
	return plan{
		method: http.MethodGet, paths: []string{"/"}, members: s.members, status: http.StatusOK, browser: true,
		accept: func(_ int, m member, reply []byte) bool {
			parts, distinct := strings.Split(string(reply), "<article "), map[string]bool{}
			frame, cards := parts[0], parts[1:]
			for _, part := range cards {
				card, rest, _ := strings.Cut(part, "</article>")
				_, id, _ := strings.Cut(card, ` id="p`)
				id, _, _ = strings.Cut(id, `"`)
				p, is := known[id]
				if !is || !strings.Contains(card, ">"+html.EscapeString(p.Title)+"<") || !strings.Contains(card, profile(p.Author.Username)) {
					return false
				}
				frame, distinct[id] = frame+rest, true
			}
			return len(cards) == pageSize && len(distinct) == pageSize &&
				strings.Contains(frame, profile(m.username)) && strings.Contains(frame, `action="/signout"`) && strings.Contains(frame, "</html>")
		},
	}
}
