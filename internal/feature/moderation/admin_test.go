package moderation_test

import (
	"fmt"
	"testing"

	"plaza/internal/apptest"
)

func signUp(c *apptest.Client, name, invitation string) *apptest.Response {
	return c.Do("POST", "/accounts", JSON{
		"username": name, "email": name + "@example.com", "password": apptest.Password, "invitation": invitation,
	})
}

func TestConcurrentSignUpsUseAnInvitationOnlyAsOftenAsItAllows(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	admin, visitor := site.Admin("ada"), site.Visitor()
	code := apptest.As[struct{ Code string }](admin.Do("POST", "/admin/invitations", JSON{"uses": 2, "days": 1}).
		Want(201)).Code
	admin.Do("PATCH", "/admin/site", JSON{"sign_up": "closed"}).Want(200)
	signUp(visitor, "amy", code).Problem(403, "sign_up_closed")
	admin.Do("PATCH", "/admin/site", JSON{"sign_up": "invitation"}).Want(200)
	signUp(visitor, "amy", "").Problem(403, "invitation_required")
	signUp(visitor, "ada", code).Problem(409, "username_taken")
	apptest.Equal(t, "answers",
		apptest.Race(5, func(i int) *apptest.Response { return signUp(visitor, fmt.Sprint("guest", i), code) }),
		map[int]int{201: 2, 403: 3})
}

func TestAnApplicantIsHiddenUntilApproved(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	mod, visitor, login := site.Moderator("mod"), site.Visitor(), JSON{"login": "amy", "password": apptest.Password}
	site.Admin("ada").Do("PATCH", "/admin/site", JSON{"sign_up": "approval"}).Want(200)
	signUp(visitor, "amy", "").Want(201)
	signUp(visitor, "bob", "").Want(201)
	visitor.Do("POST", "/auth/login", login).Problem(403, "not_approved")
	visitor.Get("/users/amy").Want(404)
	apptest.Are(t, "waiting", mod.Usernames("/admin/users?only=waiting"), "bob", "amy")
	mod.Do("POST", "/admin/users/amy/approve", nil).Want(204)
	mod.Do("POST", "/admin/users/amy/reject", nil).Problem(409, "already_approved")
	mod.Do("POST", "/admin/users/bob/reject", nil).Want(204)
	visitor.Do("POST", "/auth/login", login).Want(200)
	apptest.Are(t, "accounts", mod.Usernames("/admin/users?q=A"), "amy", "ada")
}

func TestBlocklistsKeepOutNetworksAndEmailDomainsButNotStaff(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, func(c *apptest.Config) { c.TrustedProxies = []string{"127.0.0.1"} })
	mod, amy := site.Moderator("mod"), site.Member("amy")
	mod.Do("POST", "/admin/rules", JSON{"kind": "address", "pattern": "everyone"}).Problem(422, "invalid_pattern")
	rule := apptest.As[struct{ ID string }](mod.Do("POST", "/admin/rules", JSON{
		"kind": "address", "pattern": "203.0.113.7/24",
	}).Want(201))
	mod.Do("POST", "/admin/rules", JSON{"kind": "email_domain", "pattern": "@Trash.example"}).Want(201)
	there := func(c *apptest.Client) *apptest.Client { return c.WithHeader("X-Forwarded-For", "203.0.113.9") }
	signUp(there(site.Visitor()), "bob", "").Problem(403, "address_blocked")
	there(amy).Do("POST", "/auth/login", JSON{"login": "amy", "password": apptest.Password}).
		Problem(403, "address_blocked")
	there(amy).Do("POST", "/posts", JSON{"title": "T", "body": ""}).Problem(403, "address_blocked")
	site.Visitor().Do("POST", "/accounts", JSON{
		"username": "bob", "email": "bob@x.TRASH.example", "password": apptest.Password,
	}).Problem(422, "email_domain_blocked")
	there(mod).SignIn().Delete("/admin/rules/" + rule.ID)
	there(amy).Publish("Back")
}

func TestNewAccountsHaveLowerLimits(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits)
	fresh, old := site.Member("amy"), site.Member("bob")
	site.Exec("UPDATE members SET created_at = 1 WHERE id = $1", old.ID)
	for member, want := range map[*apptest.Client]int{fresh: 30, old: 35} {
		apptest.Equal(t, "posts",
			apptest.Race(35, func(int) *apptest.Response {
				return member.Do("POST", "/posts", JSON{"title": "T", "body": ""})
			})[201], want)
	}
}

func TestRolesApplyAtOnceAndTheLastAdminStays(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	ada, amy := site.Admin("ada"), site.Member("amy")
	ada.Do("PUT", "/admin/users/ada/role", JSON{"role": "member"}).Problem(409, "last_admin")
	ada.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Problem(409, "last_admin")
	site.Member("bob")
	ada.Do("PUT", "/admin/users/bob/ban", JSON{"reason": "Spam"}).Want(204)
	ada.Do("PUT", "/admin/users/bob/role", JSON{"role": "admin"}).Problem(409, "member_sanctioned")
	// as older data can have it
	site.Exec("UPDATE members SET role = 'admin' WHERE username = 'bob'")
	// a banned admin is no help
	ada.Do("PUT", "/admin/users/ada/role", JSON{"role": "member"}).Problem(409, "last_admin")
	amy.Me()
	ada.Do("PUT", "/admin/users/amy/role", JSON{"role": "admin"}).Want(204)
	amy.Do("PUT", "/admin/users/ada/role", JSON{"role": "seller"}).Want(204)
	ada.Get("/admin/reports").Want(403)
	ada.Sell(1)
}

func TestSectionsAndActivity(t *testing.T) {
	t.Parallel()
	ada := apptest.Start(t).Admin("ada")
	ada.Do("PUT", "/admin/sections", JSON{"slug": "Bad Slug", "name_en": "Music", "name_zh": ""}).
		Problem(422, "invalid_slug")
	ada.Do("PUT", "/admin/sections", JSON{"slug": "music", "name_en": "Music", "name_zh": "音乐", "place": 2}).Want(204)
	ada.Comment(ada.Publish("Song", JSON{"section": "music"}), "Nice")
	ada.Do("DELETE", "/admin/sections/music", nil).Problem(409, "section_in_use")
	ada.Delete("/admin/sections/general")
	apptest.Equal(t, "sections", fmt.Sprint(apptest.All[struct{ Slug string }](ada, "/sections")[:2]),
		"[{music} {tech}]")

	var total struct{ Members, Posts, Comments int }
	for _, day := range apptest.As[apptest.List[struct{ Members, Posts, Comments int }]](
		ada.Get("/admin/activity")).Items {
		total.Members, total.Posts, total.Comments = total.Members+
			day.Members, total.Posts+day.Posts, total.Comments+day.Comments
	}
	apptest.Equal(t, "activity", fmt.Sprint(total), "{1 1 1}")
}
