package account_test

import (
	"net/url"
	"strconv"
	"strings"
	"testing"

	"plaza/internal/apptest"
)

func signUp(c *apptest.Client, username, email string) *apptest.Response {
	return c.Do("POST", "/accounts", apptest.JSON{"username": username, "email": email, "password": apptest.Password})
}

func signIn(c *apptest.Client, login, password string) *apptest.Response {
	return c.Do("POST", "/auth/login", apptest.JSON{"login": login, "password": password})
}

func TestFirstStrangerToSignUpIsAnOrdinaryMember(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	visitor := site.Visitor()
	visitor.Get("/users/amy").Problem(404, "not_found") // an absence that the cache must forget

	answer := signUp(visitor, "amy", "amy@example.com").Want(201)
	user := apptest.As[apptest.User](answer)
	apptest.Equal(t, "new member", user, apptest.User{
		ID: user.ID, Username: "amy", DisplayName: "amy", Role: "member",
		AvatarURL: site.URL + "/avatars/" + user.ID + ".svg",
	})
	apptest.Contains(t, visitor.Get("/users/amy").Want(200).Body, "amy@example.com", false)
	apptest.Equal(t, "Argon2id hashes",
		site.Rows("members WHERE password_hash LIKE '$argon2id$v=19$m=19456,t=2,p=1$%'"), 1)

	amy := visitor.WithTokens(apptest.As[apptest.Tokens](signIn(visitor, "amy", apptest.Password).Want(200)))
	apptest.Equal(t, "own email", amy.Me().Email, "amy@example.com")
}

func TestUsernameIsUniqueWhateverItsCaseOrWidth(t *testing.T) {
	t.Parallel()
	visitor := apptest.Start(t).Visitor()
	for i, c := range []struct{ given, shown, twin string }{
		{"小林", "小林", " 小林 "},
		{"Zoe\u0308", "Zoë", "ZOË"},
		{"ＧＯ１", "GO1", "go1"},
		{"straße", "straße", "STRASSE"},
	} {
		user := apptest.As[apptest.User](signUp(visitor, c.given, strconv.Itoa(i)+"@example.com").Want(201))
		apptest.Equal(t, "username", user.Username, c.shown)
		apptest.Equal(t, "field", signUp(visitor, c.twin, "twin@example.com").Problem(409, "username_taken").Field,
			"username")
		apptest.Equal(t, "found as "+c.twin, apptest.As[apptest.User](visitor.Get("/users/"+url.PathEscape(c.twin))).ID,
			user.ID)
		signIn(visitor, c.twin, apptest.Password).Want(200)
	}
}

func TestEmailWorksInAnyLetterCase(t *testing.T) {
	t.Parallel()
	visitor := apptest.Start(t).Visitor()
	signUp(visitor, "li", "Li@Example.com").Want(201)

	for _, login := range []string{"Li@Example.com", "li@example.com", "LI@EXAMPLE.COM"} {
		li := visitor.WithTokens(apptest.As[apptest.Tokens](signIn(visitor, login, apptest.Password).Want(200)))
		apptest.Equal(t, "email", li.Me().Email, "Li@Example.com")
	}
	apptest.Equal(t, "field", signUp(visitor, "li2", "li@example.COM").Problem(409, "email_taken").Field, "email")
}

// Each of these characters folds to several, too many in all for an index entry.
func TestEmailThatFoldsToKilobytesIsRefused(t *testing.T) {
	t.Parallel()
	var local strings.Builder
	for i := range 240 {
		local.WriteRune('㌀' + rune(i*i*7+i)%88)
	}
	signUp(apptest.Start(t).Visitor(), "amy", local.String()+"@example.com").Problem(422, "invalid_email")
}

func TestConcurrentSignUpsGetOneNameOnce(t *testing.T) {
	t.Parallel()
	visitor := apptest.Start(t).Visitor()
	tally := apptest.Race(4, func(i int) *apptest.Response {
		return signUp(visitor, []string{"amy", "AMY"}[i%2], strconv.Itoa(i)+"@example.com")
	})
	apptest.Equal(t, "answers", tally, map[int]int{201: 1, 409: 3})
}

func TestMemberWithoutEmailOrPasswordExistsButCannotSignIn(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, _ := site.Member("amy"), site.Member("bob")
	site.Exec("UPDATE members SET email = NULL, email_key = NULL, password_hash = NULL")

	apptest.Contains(t, amy.Get("/me").Want(200).Body, `"email":null`, true)
	signIn(site.Visitor(), "amy", "").Problem(401, "wrong_credentials")
	signIn(site.Visitor(), "", apptest.Password).Problem(401, "wrong_credentials")
}
