package auth

import (
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"plaza/internal/feature/account"
	"plaza/internal/server/web/ui"
)

// authPage is a template for signing in or up.
type authPage func(*ui.View, authMethods, ui.Form) templ.Component

// methods returns how people can join this site and sign in to it.
func (a Area) methods(r *ui.Request) (authMethods, error) {
	options, err := a.Policy.Options(r.Ctx)
	if err != nil {
		return authMethods{}, err
	}
	methods := authMethods{SignUp: options.SignUp, Providers: a.Accounts.Providers()}
	methods.Mail, methods.SMS = a.Accounts.Sends()
	return methods, nil
}

// visitorsOnly shows a form for signing in or up, and sends a member on to the next page instead.
func visitorsOnly(show func(r *ui.Request, refusal error) error) ui.Handler {
	return func(r *ui.Request) error {
		next := ui.LocalURL(r.Query("next"), "/")
		if r.Viewer.SignedIn() {
			return r.Redirect(next, "")
		}
		readQuery(r, "login", "username", "invitation")
		return show(r, nil)
	}
}

// readQuery fills the form with the next page, and with some more fields, from the page's address.
func readQuery(r *ui.Request, fields ...string) {
	r.Form = url.Values{"next": {ui.LocalURL(r.Query("next"), "/")}}
	for _, field := range fields {
		r.Form.Set(field, r.Query(field))
	}
}

// showAgainAt names the address that shows this step again with some of the form's fields. The buttons for the language
// and the theme lead there, since the answer to a form has no address of its own.
func showAgainAt(r *ui.Request, path string, fields ...string) {
	query := url.Values{}
	for _, field := range append(fields, "next", "invitation") {
		if value := r.Form.Get(field); value != "" && value != "/" {
			query.Set(field, value)
		}
	}
	r.View().Here = ui.LocalURL(strings.TrimSuffix(path+"?"+query.Encode(), "?"), path)
}

// showAuthPage shows a form with what was typed, and with a captcha if it needs one.
func (a Area) showAuthPage(r *ui.Request, page authPage, withCaptcha bool, refusal error) error {
	methods, err := a.methods(r)
	if err != nil {
		return err
	}
	form := r.NewCaptchaForm(refusal, withCaptcha)
	return r.RenderForm(form, page(r.View(), methods, form))
}

func (a Area) needsCaptcha(r *ui.Request, action account.CaptchaAction) bool {
	return a.Accounts.NeedsCaptcha(r.Viewer, action)
}

// authMethods are how people can join a site and sign in to it.
type authMethods struct {
	SignUp    string // the policy
	Mail, SMS bool   // whether they are really sent
	Providers []account.Provider
}

func (m authMethods) sends() bool { return m.Mail || m.SMS }

// contactField names the kinds of contact that a code can reach.
func (m authMethods) contactField() string {
	switch {
	case !m.SMS:
		return "email"
	case !m.Mail:
		return "phone"
	}
	return "to"
}

// label returns what a provider is called, or its name if the site no longer offers it.
func (m authMethods) label(name string) string {
	for _, p := range m.Providers {
		if p.Name == name {
			return p.Label
		}
	}
	return name
}

// codePath is the page that asks for a code for a purpose.
func codePath(purpose string) string {
	return map[string]string{
		account.ForSignUp: "/signup/code", account.ForSignIn: "/signin/code", account.ForReset: "/signin/reset",
		account.ForContact: "/settings/address",
	}[purpose]
}

// withSignUpState adds the next page and the invitation that the visitor came with to an address.
func withSignUpState(form ui.Form, path string) string {
	path = ui.WithNext(path, form.Get("next"))
	if form.Get("invitation") == "" {
		return path
	} else if strings.Contains(path, "?") {
		return path + "&invitation=" + url.QueryEscape(form.Get("invitation"))
	}
	return path + "?invitation=" + url.QueryEscape(form.Get("invitation"))
}
