package web

import (
	"net/url"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/feature/account"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// journeyCookie ties a provider's answer to the browser that was sent there. Being
// SameSite=Lax, it comes back with the provider's redirect.
const (
	journeyCookie = "plaza_journey"
	journeyLife   = 10 * time.Minute
)

func (w *web) providerRoutes() {
	w.handle("POST /auth/{name}", server.Anyone, (*visit).signInElsewhere)
	w.handle("GET /auth/{name}/callback", server.Anyone, (*visit).comeBack)
	w.handle("GET /settings/providers/{name}", server.Members, func(v *visit) error { return v.providerPage(nil) })
	w.handle("POST /settings/providers/{name}", server.Members, func(v *visit) error {
		return v.depart(account.Errand{Link: true, Password: v.form.Get("password")}, v.providerPage)
	})
	w.handle("POST /settings/providers/{name}/unlink", server.Members, func(v *visit) error {
		return v.backToSecurity(v.Accounts.Unlink(v.ctx, v.client(), v.r.PathValue("name")), "unlinked")
	})
}

func (v *visit) signInElsewhere() error {
	return v.depart(account.Errand{
		Next: local(v.form.Get("next"), "/"), Invitation: v.form.Get("invitation"), Language: v.language().Code, Remember: v.form.Has("remember"),
	}, v.signInPage)
}

// depart answers with a page that leads on by itself. A redirect would have to pass the
// policy's form-action, and nobody knows through which hosts a provider sends people.
func (v *visit) depart(errand account.Errand, refuse func(error) error) error {
	provider, err := v.Accounts.Provider(v.r.PathValue("name"))
	if err != nil {
		return err
	}
	address, held, err := v.Accounts.Depart(v.ctx, v.viewer, provider.Name, errand)
	if err != nil {
		return refuse(err)
	}
	v.setCookie(journeyCookie, held, journeyLife)
	v.w.Header().Set("Refresh", "0; url="+address)
	return v.show(func(f *view.Frame) templ.Component { return view.Leaving(f, provider.Label, address) })
}

func (v *visit) comeBack() error {
	if _, err := v.Accounts.Provider(v.r.PathValue("name")); err != nil {
		return err
	}
	errand, ticket, err := v.Accounts.Return(v.ctx, v.client(), v.r.PathValue("name"), cookieValue(v.r, journeyCookie), v.query("state"), v.query("code"))
	if errand != (account.Errand{}) { // a stray answer leaves the real journey alone
		v.setCookie(journeyCookie, "", 0)
	}
	if v.form = (url.Values{"next": {errand.Next}, "invitation": {errand.Invitation}}); errand.Remember {
		v.form.Set("remember", "1")
	}
	switch {
	case errand.Link:
		return v.backToSecurity(err, "linked")
	case err == nil:
		return v.enter(account.Credentials{Ticket: ticket}, "", v.signInPage)
	case fault.From(err).Field == "invitation":
		return v.signUpPage(err)
	}
	return v.signInPage(err)
}

func (v *visit) providerPage(refusal error) error {
	provider, err := v.Accounts.Provider(v.r.PathValue("name"))
	if err != nil {
		return err
	}
	return v.showSecurity(refusal, func(f *view.Frame, s *account.Security, form view.Form) templ.Component {
		return view.LinkProvider(f, s, provider, form)
	})
}
