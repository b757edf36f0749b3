package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/infra/oauth/oauthtest"
)

// withProviders starts a site with all three stand-ins, none of whose secrets it may log.
func withProviders(t *testing.T) (*apptest.Site, map[string]*oauthtest.Provider) {
	t.Helper()
	all := map[string]*oauthtest.Provider{
		"github": oauthtest.GitHub(t), "qq": oauthtest.QQ(t), "oidc": oauthtest.OIDC(t),
	}
	at := func(name string) config.ProviderSettings {
		return config.ProviderSettings{
			ClientID: oauthtest.ClientID, ClientSecret: oauthtest.ClientSecret, URL: all[name].URL,
		}
	}
	site := apptest.Start(t, func(c *apptest.Config) {
		c.GitHub, c.QQ, c.OIDC, c.AccessLog = at("github"), at("qq"), at("oidc"), true
	})
	t.Cleanup(func() {
		for _, p := range all {
			for _, secret := range p.Secrets() {
				apptest.Contains(t, site.Log(), secret, false)
			}
		}
	})
	return site, all
}

// visitProvider presses a button that leads to a provider, and returns the address that the provider sends back.
func visitProvider(c *apptest.Client, path string, pairs ...string) string {
	address := strings.TrimPrefix(c.Do(post, path, form(pairs...)).Want(http.StatusOK).Header.Get("Refresh"), "0; url=")
	return c.Get(address).Want(http.StatusFound).Header.Get("Location")
}

func through(c *apptest.Client, provider string, pairs ...string) *apptest.Response {
	return c.Get(visitProvider(c, "/auth/"+provider, pairs...))
}

// signedInAs returns a browser's username, or nothing for a visitor.
func signedInAs(c *apptest.Client) string {
	return strings.Join(captures(c.Get("/settings").Body, `name="username" type="text" value="(.*?)"`), "")
}

func TestTheFirstSignInThroughAProviderMakesTheAccount(t *testing.T) {
	t.Parallel()
	site, providers := withProviders(t)
	for _, c := range []struct {
		provider        string
		person          oauthtest.Person
		quirk           oauthtest.Quirk
		username, email string
	}{
		{
			"github", oauthtest.Person{ID: 1 << 53, Login: "octo-cat", Email: "cat@example.com", Verified: true},
			oauthtest.None, "octo_cat", "cat@example.com · Verified",
		},
		{"github", oauthtest.Person{ID: 1<<53 + 1, Login: "dog", Email: "dog@example.com"}, oauthtest.None, "dog", ""},
		{"qq", oauthtest.Person{ID: 1, Name: "小林"}, oauthtest.None, "小林", ""},
		{"qq", oauthtest.Person{ID: 2, Name: "小王"}, oauthtest.OldFormats, "小王", ""},
		{
			"oidc", oauthtest.Person{ID: 1, Login: "ann@corp.example", Email: "ann@example.com", Verified: true},
			oauthtest.None, "ann", "ann@example.com · Verified",
		},
		{"oidc", oauthtest.Person{ID: 2, Login: "bob", Email: "bob@example.com"}, oauthtest.None, "bob", ""},
	} {
		for range 2 {
			providers[c.provider].Be(c.person, c.quirk)
			browser := site.Visitor().Browser()
			back := through(browser, c.provider, "next", "/hot", "remember", "1").Want(http.StatusSeeOther)
			apptest.Equal(t, "next", back.Header.Get("Location"), "/hot")
			apptest.Equal(t, "days", loginCookie(t, back).MaxAge/86400, 30)
			apptest.Equal(t, "member", signedInAs(browser), c.username)
			apptest.Equal(t, "email",
				strings.Join(captures(page(browser, "/settings/security"), `"hint">(\w+@.*?)<`), ""), c.email)
			c.person.Login, c.person.Name = "renamed", "Renamed"
		}
	}
	apptest.Equal(t, "members", site.Rows("members"), 6)
}

func TestAProvidersBadAnswerSignsNobodyIn(t *testing.T) {
	t.Parallel()
	site, providers := withProviders(t)
	for name, quirks := range map[string][]oauthtest.Quirk{
		"github": {oauthtest.Denies, oauthtest.NoSubject},
		"qq": {
			oauthtest.Denies, oauthtest.NoSubject, oauthtest.OtherClient, oauthtest.InfoFails, oauthtest.HangsUp,
		},
		"oidc": {
			oauthtest.Denies, oauthtest.NoSubject, oauthtest.OtherClient, oauthtest.OtherNonce, oauthtest.Forged,
		},
	} {
		for _, quirk := range quirks {
			providers[name].Be(oauthtest.Person{ID: 1, Login: "amy"}, quirk)
			apptest.Contains(t, through(site.Visitor().Browser(), name).Want(http.StatusUnauthorized).Body,
				"did not confirm who you are", true)
		}
		browser := site.Visitor().Browser()
		providers[name].Be(oauthtest.Person{ID: 1, Login: "amy"}, oauthtest.None)
		browser.Get(strings.Replace(visitProvider(browser, "/auth/"+name), "code=", "code=X", 1)).
			Want(http.StatusUnauthorized)
	}
	apptest.Equal(t, "members", site.Rows("members"), 0)
	apptest.Equal(t, "GitHub's exchanges, of which none is for a denial and none is repeated",
		providers["github"].Exchanges(), 2)
}

func TestAProvidersAnswerWorksOnlyInTheBrowserThatAsked(t *testing.T) {
	t.Parallel()
	site, providers := withProviders(t)
	for name, provider := range providers {
		provider.Be(oauthtest.Person{ID: 1, Login: name + "_amy", Name: name + "_amy"}, oauthtest.None)
		amy, other := site.Visitor().Browser(), site.Visitor().Browser()
		back := visitProvider(amy, "/auth/"+name)
		other.Get(back).Want(http.StatusUnauthorized)
		theirs := visitProvider(other, "/auth/"+name)
		apptest.Contains(t, amy.Get(theirs).Want(http.StatusUnauthorized).Body, "started in another browser", true)
		apptest.Equal(t, "exchanges", provider.Exchanges(), 0)

		if name != "qq" { // PKCE: a code is no use with another journey's state and cookie
			mixed, err := url.Parse(visitProvider(amy, "/auth/"+name))
			if err != nil {
				t.Fatal(err)
			}
			mixed.RawQuery = form("code", mixed.Query().Get("code"), "state", captures(theirs, `state=(\w+)`)[0]).
				Encode()
			apptest.Contains(t, other.Get(mixed.String()).Want(http.StatusUnauthorized).Body, "did not confirm", true)
			back = visitProvider(amy, "/auth/"+name)
		}
		amy.Get(back).Want(http.StatusSeeOther)
		apptest.Are(t, "members", []string{signedInAs(amy), signedInAs(other)}, name+"_amy", "")
	}
}

func TestAProviderIsLinkedInSettingsAndNeverByEmail(t *testing.T) {
	t.Parallel()
	site, providers := withProviders(t)
	amy, bob, stranger := site.Member("amy").Browser(), site.Member("bob").Browser(), site.Visitor().Browser()
	providers["github"].Be(oauthtest.Person{ID: 7, Login: "octo", Email: "AMY@example.com", Verified: true},
		oauthtest.None)
	apptest.Contains(t, through(stranger, "github").Want(http.StatusConflict).Body, "link GitHub in its settings", true)
	apptest.Equal(t, "member", signedInAs(stranger), "")

	const path = "/settings/providers/github"
	page(amy, path)
	amy.Do(post, path, form("password", "a guess")).Want(http.StatusUnprocessableEntity)
	amy.Get(visitProvider(amy, path, "password", apptest.Password)).Want(http.StatusSeeOther)
	apptest.Contains(t, page(amy, "/settings/security"), "Linked: octo", true)
	bob.Get(visitProvider(bob, path, "password", apptest.Password)).Want(http.StatusConflict)
	through(stranger, "github").Want(http.StatusSeeOther)
	apptest.Equal(t, "member", signedInAs(stranger), "amy")

	send(amy, path+"/unlink")
	through(site.Visitor().Browser(), "github").Want(http.StatusConflict)
	apptest.Equal(t, "members", site.Rows("members"), 2)
}

func TestTheLastWayInCannotBeUnlinked(t *testing.T) {
	t.Parallel()
	site, providers := withProviders(t)
	providers["qq"].Be(oauthtest.Person{ID: 1, Name: "小林"}, oauthtest.None)
	providers["github"].Be(oauthtest.Person{ID: 1, Login: "lin"}, oauthtest.None)
	lin := site.Visitor().Browser()
	through(lin, "qq").Want(http.StatusSeeOther)
	lin.Get(visitProvider(lin, "/settings/providers/github")).Want(http.StatusSeeOther)
	site.Restart(func(c *apptest.Config) { c.GitHub = config.ProviderSettings{} })

	apptest.Contains(t, lin.Do(post, "/settings/providers/qq/unlink", form()).Want(http.StatusConflict).Body,
		"your only way to sign in", true)
	send(lin, "/settings/password", "new_password", apptest.Password)
	send(lin, "/settings/providers/qq/unlink")
	send(site.Visitor().Browser(), "/signin", "login", "小林", "password", apptest.Password)
}

func TestAProviderSkipsNeitherTheInvitationNorTheSecondStep(t *testing.T) {
	t.Parallel()
	site, providers := withProviders(t)
	providers["oidc"].Be(oauthtest.Person{ID: 1, Login: "ann"}, oauthtest.None)
	invitation, ann := signUpBy(t, site, "invitation"), site.Visitor().Browser()
	apptest.Contains(t, through(ann, "oidc").Want(http.StatusForbidden).Body,
		`data-error="invitation">You need an invitation`, true)
	through(ann, "oidc", "invitation", invitation).Want(http.StatusSeeOther)

	_, recovery := turnOnTwoStep(t, site, ann)
	laptop := site.Visitor().Browser()
	step := through(laptop, "oidc", "next", "/hot").Want(http.StatusOK).Body
	apptest.Equal(t, "member", signedInAs(laptop), "")
	apptest.Equal(t, "next", send(laptop, "/signin", hidden(step, "totp", recovery[0])...), "/hot")
	apptest.Equal(t, "member", signedInAs(laptop), "ann")
}

func TestAProfileThatIsOnlyInUserInfoIsUsed(t *testing.T) {
	t.Parallel()
	site, providers := withProviders(t)
	site.Member("amy")
	signIn := func(person oauthtest.Person, quirk oauthtest.Quirk, status int) *apptest.Client {
		providers["oidc"].Be(person, quirk)
		browser := site.Visitor().Browser()
		through(browser, "oidc").Want(status)
		return browser
	}
	known := oauthtest.Person{ID: 1, Login: "amy.b", Email: "amy@example.com", Verified: true}
	signIn(known, oauthtest.OnlyUserInfo, http.StatusConflict)
	signIn(known, oauthtest.UserInfoDown, http.StatusUnauthorized)
	signIn(known, oauthtest.OtherUserInfo, http.StatusUnauthorized)
	apptest.Equal(t, "members", site.Rows("members"), 1)

	ann := oauthtest.Person{ID: 2, Login: "ann", Name: "Ann Lee", Email: "ann@example.com", Verified: true}
	browser := signIn(ann, oauthtest.OnlyUserInfo, http.StatusSeeOther)
	apptest.Contains(t, page(browser, "/settings"), `value="Ann Lee"`, true)
	apptest.Contains(t, page(browser, "/settings/security"), "ann@example.com · Verified", true)
	apptest.Equal(t, "who returns", signedInAs(signIn(ann, oauthtest.UserInfoDown, http.StatusSeeOther)), "ann")

	signIn(oauthtest.Person{ID: 3, Login: "bob", Email: "bob@example.com"}, oauthtest.OnlyUserInfo, http.StatusSeeOther)
	apptest.Equal(t, "unverified addresses", site.Rows("members WHERE email = 'bob@example.com'"), 0)
}
