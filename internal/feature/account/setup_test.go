package account_test

import (
	"strconv"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/account"
)

const deadLink = "invalid_setup_link"

func setupToken(site *apptest.Site) string {
	_, token, _ := strings.Cut(site.SetupURL, "?token=")
	return token
}

func code(err error) string {
	if err == nil {
		return ""
	}
	return fault.From(err).Code
}

func signUpAdmin(t *testing.T, site *apptest.Site, token, name string) (faultCode string) {
	_, err := site.Accounts.SignUpAdmin(t.Context(), token, account.SignUpForm{
		Username: name, Email: name + "@example.com", Password: apptest.Password,
	})
	return code(err)
}

func TestSetupTokenMakesOneAdmin(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	token := setupToken(site)

	apptest.Equal(t, "a wrong token", signUpAdmin(t, site, token+"A", "root"), deadLink)
	apptest.Equal(t, "a taken name", signUpAdmin(t, site, token, "amy"), "username_taken")
	apptest.Equal(t, "first use", signUpAdmin(t, site, token, "root"), "")
	apptest.Equal(t, "second use", signUpAdmin(t, site, token, "root2"), deadLink)
	apptest.Equal(t, "role", apptest.As[apptest.User](site.Visitor().Get("/users/root")).Role, "admin")

	site.Restart()
	apptest.Equal(t, "set-up link of a site with an admin", site.SetupURL, "")
}

func TestSetupTokenDiesWithTimeOrWithAnAdmin(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Clock.Advance(account.SetupTokenLife)
	apptest.Equal(t, "a day later", signUpAdmin(t, site, setupToken(site), "root"), deadLink)

	site.Restart()
	apptest.Equal(t, "a new token", code(site.Accounts.CheckSetupToken(t.Context(), setupToken(site))), "")
	site.Admin("ada")
	apptest.Equal(t, "with an admin from elsewhere", signUpAdmin(t, site, setupToken(site), "root"), deadLink)
}

func TestSetupTokenPromotesAMemberAtOnce(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	viewer := func() access.Viewer {
		v, err := site.Accounts.ViewerOfToken(t.Context(), amy.Tokens.Access)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}

	apptest.Equal(t, "a wrong token", code(site.Accounts.BecomeAdmin(t.Context(), viewer(), "wrong")), deadLink)
	apptest.Equal(t, "role before", amy.Me().Role, "member")
	apptest.Equal(t, "the right token", code(site.Accounts.BecomeAdmin(t.Context(), viewer(), setupToken(site))), "")
	apptest.Equal(t, "role after", amy.Me().Role, "admin")
	apptest.Equal(t, "role of the login", viewer().Role, access.Admin)
}

func TestConcurrentUsesOfSetupTokensMakeOneAdmin(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	first := setupToken(site)
	site.Restart()
	tokens := []string{first, setupToken(site)}

	apptest.Together(4, func(i int) {
		if got := signUpAdmin(t, site, tokens[i%2], "root"+strconv.Itoa(i)); got != "" && got != deadLink {
			t.Errorf("failed with %s", got)
		}
	})
	apptest.Are(t, "members and admins", []int{site.Rows("members"), site.Rows("members WHERE role = 'admin'")}, 1, 1)
}
