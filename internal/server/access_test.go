package server_test

import (
	"regexp"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/server"
)

// Each route is called by each kind of caller. Those below its declaration must be turned
// away, and those who meet it must get past the door, to whatever the handler then says.
func TestEveryRouteTreatsEveryCallerAsItDeclares(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	member, banned, moderator := site.Member("amy"), site.Member("bob"), site.Moderator("mod")
	type caller struct {
		name       string
		reach      server.Who
		api, pages *apptest.Client
	}
	callers := []caller{
		{"stranger", server.Anyone, site.Visitor(), site.Visitor().Browser()},
		{"member", server.Members, member, member.Browser()},
		{"banned", server.Anyone, banned, banned.Browser()},
		{"moderator", server.Staff, moderator, moderator.Browser()},
	}
	moderator.Do("PUT", "/admin/users/bob/ban", apptest.JSON{"reason": "Spam"}).Want(204)
	wildcard, counts := regexp.MustCompile(`\{[\w.]+\}`), map[server.Who]int{}
	for _, route := range site.Routes {
		method, path, named := strings.Cut(route.Pattern, " ")
		counts[route.Who]++
		if strings.Contains(path, "/admin") && route.Who < server.Staff {
			t.Errorf("%s is not declared for staff", route.Pattern)
		}
		if !named {
			continue
		}
		path = strings.TrimSuffix(wildcard.ReplaceAllString(path, "1"), "{$}")
		for _, c := range callers {
			client := c.pages
			if strings.HasPrefix(path, "/api/") {
				client = c.api
			}
			if c.reach >= server.Members { // a login of its own, since some routes end others
				client = c.api.WithTokens(apptest.Tokens{}).SignIn()
				if !strings.HasPrefix(path, "/api/") {
					client = c.api.Browser()
				}
			}
			answer := client.At(method, path, nil)
			sentToSignIn := answer.Status == 401 ||
				answer.Status == 303 && strings.HasPrefix(answer.Header.Get("Location"), "/signin?next")
			switch allowed := route.Who <= c.reach; {
			case answer.Status >= 500, !allowed && c.reach == server.Anyone && !sentToSignIn,
				!allowed && c.reach > server.Anyone && answer.Status != 403,
				allowed && route.Who >= server.Members && sentToSignIn,
				allowed && route.Who == server.Staff && answer.Status == 403:
				t.Errorf("%s as %s: %d %.200s", route.Pattern, c.name, answer.Status, answer.Body)
			}
		}
	}
	if counts[server.Members] == 0 || counts[server.Staff] == 0 || counts[server.Admins] == 0 {
		t.Errorf("routes by audience: %v", counts)
	}
}
