package auth

import (
	"strings"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/feature/account"
	"plaza/internal/server/web/ui"
)

func (a Area) askCode(r *ui.Request, purpose string, refusal error) error {
	return a.showAuthPage(r, func(v *ui.View, methods authMethods, form ui.Form) templ.Component {
		return askCodePage(v, methods, purpose, form)
	}, a.needsCaptcha(r, account.CodeAction), refusal)
}

func (a Area) sendCode(r *ui.Request, purpose string) error {
	if mail, sms := a.Accounts.Sends(); !mail && !sms {
		return a.askCode(r, purpose, nil) // which says that the site sends nothing
	}
	err := a.Accounts.SendCode(r.Ctx, r.Client(), purpose, r.Form.Get("to"), r.Language().Code)
	// Whoever asks too soon, as by reloading the page, has a code to type.
	if err != nil && fault.From(err).Code != "code_too_soon" {
		return a.askCode(r, purpose, err)
	}
	return a.enterCode(r, purpose, err)
}

func (a Area) enterCode(r *ui.Request, purpose string, refusal error) error {
	var password bool
	if purpose == account.ForContact {
		security, err := a.Accounts.Security(r.Ctx, r.Viewer)
		if err != nil {
			return err
		}
		password = security.HasPassword
	}
	return a.showAuthPage(r, func(v *ui.View, methods authMethods, form ui.Form) templ.Component {
		return enterCodePage(v, methods, purpose, password, form)
	}, purpose == account.ForSignUp && a.needsCaptcha(r, account.SignUpAction), refusal)
}

func (a Area) signUpByCode(r *ui.Request) error {
	app := readSignUpForm(r)
	app.Code = r.Form.Get("code")
	if app.Code == "" {
		return a.enterCode(r, account.ForSignUp, text.ErrBlank.On("code"))
	}
	if to := r.Form.Get("to"); strings.Contains(text.Fold(to), "@") {
		app.Email = to
	} else {
		app.Phone = to
	}
	member, err := a.Accounts.SignUp(r.Ctx, r.Client(), app)
	if err != nil {
		return a.enterCode(r, account.ForSignUp, err)
	}
	return a.welcome(r, member, "welcome")
}

func (a Area) signInByCode(r *ui.Request) error {
	again := func(r *ui.Request, refusal error) error { return a.enterCode(r, account.ForSignIn, refusal) }
	if r.Form.Get("code") == "" {
		return again(r, text.ErrBlank.On("code"))
	}
	return a.startLogin(r, account.Credentials{Login: r.Form.Get("to"), Code: r.Form.Get("code")}, "", again)
}

func (a Area) resetPassword(r *ui.Request) error {
	err := a.Accounts.ResetPassword(r.Ctx, r.Client(), r.Form.Get("to"), r.Form.Get("code"), r.Form.Get("password"))
	if err != nil {
		return a.enterCode(r, account.ForReset, err)
	}
	return r.Redirect(signInAs(r.Form.Get("to")), "reset")
}

func (a Area) changeContact(r *ui.Request) error {
	err := a.Accounts.ChangeContact(r.Ctx, r.Client(), r.Form.Get("to"), r.Form.Get("code"), r.Form.Get("password"))
	if err != nil {
		return a.enterCode(r, account.ForContact, err)
	}
	return r.Redirect(ui.SecurityPath, "saved")
}
