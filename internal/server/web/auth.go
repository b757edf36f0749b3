package web

import (
	"net/url"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/feature/account"
	"plaza/internal/infra/captcha"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

func (w *web) authRoutes() {
	w.handle("GET /signin", server.Anyone, doorway(view.SignIn))
	w.handle("POST /signin", server.Anyone, (*visit).signIn)
	w.handle("GET /signup", server.Anyone, doorway(view.SignUp))
	w.handle("POST /signup", server.Anyone, (*visit).signUp)
	w.handle("POST /signout", server.Members, (*visit).signOut)
	w.handle("GET /setup", server.Anyone, (*visit).setupPage)
	w.handle("POST /setup", server.Anyone, (*visit).setUp)
}

// doorway shows a form that leads in, unless the viewer is in already.
func doorway(form func(*view.Frame, view.Form) templ.Component) func(*visit) error {
	return func(v *visit) error {
		next := local(v.query("next"), "/")
		if v.viewer.SignedIn() {
			return v.goTo(next, "")
		}
		return v.show(func(f *view.Frame) templ.Component { return form(f, view.Form{Values: url.Values{"next": {next}}}) })
	}
}

func (v *visit) signIn() error {
	if err := v.enter(v.form.Get("login")); err != nil {
		return v.refuse(err, view.SignIn)
	}
	return v.goTo(local(v.form.Get("next"), "/"), "")
}

func (v *visit) signUp() error {
	member, err := v.Accounts.SignUp(v.ctx, v.client(), v.application())
	if err != nil {
		return v.refuse(err, view.SignUp)
	}
	return v.welcome(member, "welcome")
}

func (v *visit) client() account.Client {
	return account.Client{Viewer: v.viewer, UserAgent: v.r.UserAgent(), Captcha: captcha.Proof{Challenge: v.form.Get("captcha_id"), Answer: v.form.Get("captcha")}}
}

func (v *visit) application() account.Application {
	app := account.Application{Username: v.form.Get("username"), Email: v.form.Get("email"), Password: v.form.Get("password")}
	if chosen := v.languages.Find(cookieValue(v.r, languageCookie)); chosen != nil {
		app.Language = chosen.Code
	}
	return app
}

// welcome signs a new member in. The account exists even if that fails, so the
// form to try again is the one for signing in.
func (v *visit) welcome(member *account.Member, notice string) error {
	if err := v.enter(member.Username); err != nil {
		v.form.Set("login", member.Username)
		return v.refuse(err, view.SignIn)
	}
	return v.goTo(local(v.form.Get("next"), "/"), notice)
}

// enter starts a login with the form's password, in place of any other.
func (v *visit) enter(login string) error {
	cookie, err := v.Accounts.SignInBrowser(v.ctx, v.client(), account.Credentials{Login: login, Password: v.form.Get("password")}, v.form.Has("remember"))
	if err != nil {
		return err
	}
	if v.viewer.SignedIn() {
		if err := v.Accounts.SignOut(v.ctx, v.viewer); err != nil {
			return err
		}
	}
	v.setCookie(loginCookie, cookie.Value, cookie.Life)

	profile, err := v.Accounts.Profile(v.ctx, access.Viewer{ID: cookie.Member})
	if err == nil && profile.Language != "" {
		v.setCookie(languageCookie, profile.Language, preferenceLife)
	}
	return err
}

func (v *visit) signOut() error {
	if err := v.Accounts.SignOut(v.ctx, v.viewer); err != nil {
		return err
	}
	v.setCookie(loginCookie, "", 0)
	return v.goTo("/", "signed_out")
}

// setupPage spends nothing, since terminals and chat programs open links too.
func (v *visit) setupPage() error {
	token := v.query("token")
	if err := v.Accounts.CheckSetupToken(v.ctx, token); err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component {
		return view.Setup(f, view.Form{Values: url.Values{"token": {token}}})
	})
}

func (v *visit) setUp() error {
	token := v.form.Get("token")
	if v.form.Has("claim") {
		if err := v.Accounts.BecomeAdmin(v.ctx, v.viewer, token); err != nil {
			return err
		}
		return v.goTo("/", "admin")
	}
	member, err := v.Accounts.SignUpAdmin(v.ctx, token, v.application())
	if err != nil {
		return v.refuse(err, view.Setup)
	}
	return v.welcome(member, "admin")
}
