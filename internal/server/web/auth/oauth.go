package auth

import (
	"net/url"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/feature/account"
	"plaza/internal/server/web/ui"
)

// oauthCookie ties a provider's answer to the browser that was sent there. Being
// SameSite=Lax, it comes back with the provider's redirect.
const (
	oauthCookie = "plaza_oauth"
	oauthLife   = 10 * time.Minute
)

func (a Area) signInByOAuth(r *ui.Request) error {
	return a.beginOAuth(r, account.OAuthIntent{
		Next: r.Next("/"), Invitation: r.Form.Get("invitation"), Language: r.Language().Code,
		Remember: r.Form.Has("remember"),
	}, a.signInPage)
}

func (a Area) beginOAuth(r *ui.Request, intent account.OAuthIntent, refuse func(*ui.Request, error) error) error {
	provider, err := a.Accounts.Provider(r.PathValue("name"))
	if err != nil {
		return err
	}
	address, state, err := a.Accounts.BeginOAuth(r.Ctx, r.Viewer, provider.Name, intent)
	if err != nil {
		return refuse(r, err)
	}
	r.SetCookie(oauthCookie, state, oauthLife)
	return r.Leave(provider.Label, address)
}

func (a Area) finishOAuth(r *ui.Request) error {
	if _, err := a.Accounts.Provider(r.PathValue("name")); err != nil {
		return err
	}
	intent, ticket, err := a.Accounts.FinishOAuth(r.Ctx, r.Client(), r.PathValue("name"), r.Cookie(oauthCookie),
		r.Query("state"), r.Query("code"))
	if intent != (account.OAuthIntent{}) { // a stray answer leaves the real attempt alone
		r.SetCookie(oauthCookie, "", 0)
	}
	r.Form = url.Values{"next": {intent.Next}, "invitation": {intent.Invitation}}
	if intent.Remember {
		r.Form.Set("remember", "1")
	}
	switch {
	case intent.Link:
		return a.backToSecurity(r, err, "linked")
	case err == nil:
		return a.startLogin(r, account.Credentials{Ticket: ticket}, "", a.signInPage)
	case fault.From(err).Field == "invitation":
		return a.signUpPage(r, err)
	}
	return a.signInPage(r, err)
}

func (a Area) providerPage(r *ui.Request, refusal error) error {
	provider, err := a.Accounts.Provider(r.PathValue("name"))
	if err != nil {
		return err
	}
	return a.showSecurity(r, refusal, func(v *ui.View, s *account.Security, form ui.Form) templ.Component {
		return linkProviderPage(v, s, provider, form)
	})
}
