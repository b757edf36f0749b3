package api_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/server"
)

type apiKey struct {
	ID, Key, Name string
	Scopes        []string
	ExpiresAt     *time.Time `json:"expires_at"`
	LastUsedAt    *time.Time `json:"last_used_at"`
}

func newKey(owner *apptest.Client, scopes ...string) apiKey {
	return apptest.As[apiKey](owner.Do("POST", "/me/api-keys", apptest.JSON{"name": "Bot", "scopes": scopes}).Want(201))
}

func (k apiKey) client(owner *apptest.Client) *apptest.Client {
	return owner.WithTokens(apptest.Tokens{Access: k.Key})
}

func withKey(owner *apptest.Client, scopes ...string) *apptest.Client {
	return newKey(owner, scopes...).client(owner)
}

func TestAKeyIsShownOnceStoredHashedAndRevokedAtOnce(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, func(c *apptest.Config) { c.AccessLog = true })
	amy, bob := site.Member("amy"), site.Member("bob")
	site.Verify(amy)
	key := newKey(amy, "write", "read", "write")
	program, secret := key.client(amy), key.Key[strings.LastIndex(key.Key, "_")+1:]
	apptest.Are(t, "scopes", key.Scopes, "read", "write")
	apptest.Equal(t, "author", program.Me().Username, "amy")
	program.Publish("By a program")
	apptest.Contains(t, site.Mails("amy@example.com")[0].Text, "The key “Bot”", true)

	var stored []byte
	err := site.DB.QueryRowContext(t.Context(), "SELECT hash FROM api_keys").Scan(&stored)
	apptest.Equal(t, "reading the hash", err, nil)
	exported := amy.Exported("api-keys.json")
	apptest.Contains(t, exported, `"Bot"`, true)
	apptest.Contains(t, exported, "hash", false)
	for _, place := range []string{string(stored), exported, amy.Get("/me/api-keys").Body, site.Log()} {
		apptest.Contains(t, place, secret, false)
	}
	for _, forged := range []string{key.Key + "A", key.Key[:len(key.Key)-1], "plaza_", "plaza_" + key.ID, "plaza_1_A"} {
		apiKey{Key: forged}.client(amy).Get("/posts").Problem(401, "invalid_api_key")
	}
	amy.Anonymous().Browser().WithHeader("Cookie", server.LoginCookie+"="+key.ID+"."+secret).Get("/settings").Want(303)

	socket := program.Listen()
	bob.Do("DELETE", "/me/api-keys/"+key.ID, nil).Problem(404, "not_found")
	program.Get("/me").Want(200)
	amy.Delete("/me/api-keys/" + key.ID)
	program.Get("/me").Problem(401, "invalid_api_key")
	apptest.Equal(t, "the socket's close", socket.Closed(), 1008)
	apptest.Contains(t, amy.Get("/me/security").Body, `"api_key_revoked"`, true)
}

func TestEveryRouteHoldsAKeyToOneScope(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers)
	amy := site.Admin("amy")
	closed := []string{
		"POST /auth/logout", "POST /auth/codes", "GET /me/api-keys", "POST /me/api-keys", "DELETE /me/api-keys/{id}",
		"PUT /me/password", "PUT /me/contact", "POST /me/delete", "GET /me/security", "DELETE /me/devices/{id}",
		"DELETE /me/identities/{id}", "POST /me/totp", "POST /me/totp/enable", "POST /me/totp/disable",
	}
	only := map[string]*apptest.Client{
		"read": withKey(amy, "read"), "write": withKey(amy, "write"), "admin": withKey(amy, "admin"),
	}
	without := map[string]*apptest.Client{
		"read": withKey(amy, "write", "admin"), "write": withKey(amy, "read", "admin"),
		"admin": withKey(amy, "read", "write"),
	}
	all, wildcard, seen := withKey(amy, "read", "write", "admin"), regexp.MustCompile(`\{\w+\}`), map[string]int{}
	for _, route := range site.Routes {
		method, pattern, ours := strings.Cut(route.Pattern, " /api/v1")
		if !ours || route.Who < server.Anyone {
			continue
		}
		path, scope := wildcard.ReplaceAllString(pattern, "1"), "write"
		switch {
		case slices.Contains(closed, method+" "+pattern):
			all.Do(method, path, nil).Problem(403, "key_not_allowed")
			seen["none"]++
			continue
		case route.Who >= server.Staff:
			scope = "admin"
		case method == "GET":
			scope = "read"
		}
		seen[scope]++
		apptest.Contains(t, without[scope].Do(method, path, nil).Problem(403, "missing_scope").Detail, scope, true)
		if answer := only[scope].Do(method, path, nil); answer.Status == 401 || answer.Status == 403 {
			t.Errorf("%s refuses the scope %s: %s", route.Pattern, scope, answer.Body)
		}
	}
	apptest.Equal(t, "closed routes", seen["none"], len(closed))
	apptest.Equal(t, "each scope has routes", min(seen["read"], seen["write"], seen["admin"]) > 20, true)
}

func TestOnlyTheAdminScopeMakesAKeyStaff(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, mod, seller, bob := site.Admin("amy"), site.Moderator("mod"), site.Seller("sam"), site.Member("bob")
	order, topic := bob.Buy(seller.Sell(1)), bob.Publish("Topic")
	plain, staff := withKey(amy, "read", "write"), withKey(amy, "read", "write", "admin")
	plain.Get(order.Path()).Problem(404, "not_found")
	staff.Get(order.Path()).Want(200)
	plain.Sell(1) // selling is no power over others

	mod.Put(topic.Path() + "/lock")
	withKey(mod, "write").Do("POST", topic.Path()+"/comments", apptest.JSON{"body": "Hi"}).Problem(403, "topic_locked")
	modKey := withKey(mod, "write", "admin")
	modKey.Comment(topic, "Hi")
	modKey.Do("PUT", "/admin/users/bob/role", apptest.JSON{"role": "seller"}).Problem(403, "forbidden")
	bob.Do("POST", "/me/api-keys", apptest.JSON{"name": "Bot", "scopes": []string{"admin"}}).
		Problem(403, "scope_for_staff")

	for _, role := range []string{"admin", "moderator"} {
		staff.Do("PUT", "/admin/users/bob/role", apptest.JSON{"role": role}).Problem(403, "key_not_allowed")
	}
	modKey.Get("/admin/users").Want(200)
	staff.Do("PUT", "/admin/users/mod/role", apptest.JSON{"role": "member"}).Want(204)
	modKey.Get("/admin/users").Problem(403, "forbidden")
}

func TestAKeyFollowsItsMembersMuteBanAndDeletion(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Admin("amy"), site.Member("bob")
	program, reason := withKey(bob, "read", "write"), apptest.JSON{"reason": "Spam"}
	program.Publish("Before")
	socket := program.Listen()
	amy.Do("PUT", "/admin/users/bob/mute", reason).Want(204)
	program.Do("POST", "/posts", apptest.JSON{"title": "Muted", "body": ""}).Problem(403, "muted")
	amy.Say(bob, "Please stop")
	apptest.Equal(t, "a mute leaves the socket", apptest.Next[apptest.Message](socket, "message").Body, "Please stop")

	amy.Do("PUT", "/admin/users/bob/ban", reason).Want(204)
	apptest.Equal(t, "the socket's close", socket.Closed(), 1008)
	program.Get("/me").Problem(403, "banned") // which a restricted login may call
	amy.Delete("/admin/users/bob/ban")
	program.Get("/me").Want(200)

	bob.SignIn().Do("POST", "/me/delete", apptest.JSON{"password": apptest.Password}).Want(204)
	program.Get("/me").Problem(401, "invalid_api_key")
	apptest.Equal(t, "keys", site.Rows("api_keys"), 0)
}

func TestOnlyAResetOfThePasswordRevokesTheKeys(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	program := withKey(amy, "read")
	amy.Delete("/me/devices/others")
	amy.Do("PUT", "/me/password", apptest.JSON{"current_password": apptest.Password, "new_password": "another one"}).
		Want(204)
	amy.Do("POST", "/auth/logout", nil).Want(204)
	site.Restart()
	program.Get("/me").Want(200)

	visitor := site.Visitor()
	visitor.Do("POST", "/auth/codes", apptest.JSON{"purpose": "reset", "to": "amy@example.com"}).Want(204)
	visitor.Do("POST", "/auth/reset", apptest.JSON{
		"to": "amy@example.com", "code": site.Mails("amy@example.com")[0].Code(), "password": apptest.Password,
	}).Want(204)
	program.Get("/me").Problem(401, "invalid_api_key")
}

func TestAKeyExpiresAndNotesItsUseOnceAMinute(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	until := func(at time.Time) *apptest.Response {
		return amy.Do("POST", "/me/api-keys", apptest.JSON{"name": "Bot", "scopes": []string{"read"}, "expires_at": at})
	}
	for _, at := range []time.Time{{}, site.Clock.Now().Add(-time.Second), site.Clock.Now().AddDate(11, 0, 0)} {
		until(at).Problem(422, "invalid_key_expiry")
	}
	amy.Do("POST", "/me/api-keys", apptest.JSON{"name": "Bot", "scopes": []string{}}).Problem(422, "unknown_choice")
	amy.Do("POST", "/me/api-keys", apptest.JSON{"name": " ", "scopes": []string{"read"}}).Problem(422, "blank")

	program := apptest.As[apiKey](until(site.Clock.Now().Add(10 * time.Minute)).Want(201)).client(amy)
	lastUse := func() *time.Time { return apptest.All[apiKey](amy, "/me/api-keys")[0].LastUsedAt }
	apptest.Equal(t, "last use of a new key", lastUse(), nil)
	program.Get("/me").Want(200)
	first := *lastUse()
	site.Clock.Advance(time.Second)
	program.Get("/me").Want(200)
	apptest.Equal(t, "last use a second later", *lastUse(), first)
	site.Clock.Advance(time.Minute)
	program.Get("/me").Want(200)
	apptest.Equal(t, "it moves after a minute", lastUse().Sub(first) >= time.Minute, true)

	site.Clock.Advance(9 * time.Minute)
	program.Get("/me").Problem(401, "invalid_api_key")
	apptest.Equal(t, "it is still listed", len(apptest.All[apiKey](amy, "/me/api-keys")), 1)
}

func TestKeysMadeAtOnceKeepToTheLimit(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	statuses := apptest.Race(54, func(int) *apptest.Response {
		return amy.Do("POST", "/me/api-keys", apptest.JSON{"name": "Bot", "scopes": []string{"read"}})
	})
	apptest.Equal(t, "statuses", statuses, map[int]int{201: 50, 409: 4})
}
