package auth

import (
	"strings"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/feature/account"
	"plaza/internal/server/web/ui"
)

var errNoMail = fault.New(fault.Invalid, "email_not_supported", "This site sends no mail. Use a phone number.").On("to")

func (a Area) askCode(r *ui.Request, purpose string, refusal error) error {
	showAgainAt(r, codePath(purpose))
	return a.showAuthPage(r, func(v *ui.View, methods authMethods, form ui.Form) templ.Component {
		return askCodePage(v, methods, purpose, form)
	}, a.needsCaptcha(r, account.CodeAction), refusal)
}

func (a Area) sendCode(r *ui.Request, purpose string) error {
	to := r.Form.Get("to")
	switch mail, sms := a.Accounts.Sends(); {
	case !mail && !sms:
		return a.askCode(r, purpose, nil) // which says that the site sends nothing
	case !mail && strings.Contains(text.Fold(to), "@"):
		return a.askCode(r, purpose, errNoMail)
	}
	refusal := a.Accounts.SendCode(r.Ctx, r.Client(), purpose, to, r.Language().Code)
	switch {
	case refusal == nil && (purpose == account.ForSignIn || purpose == account.ForReset):
		return a.showCodeForm(r, purpose, r.View().T("signin.code_maybe_sent", to), nil)
	case refusal == nil:
		return a.showCodeForm(r, purpose, r.View().T("signin.code_sent", to), nil)
	case fault.From(refusal).Kind != fault.TooMany:
		return a.askCode(r, purpose, refusal)
	}
	// Whoever asks too often may have a code to type, unless the earlier messages were for something else.
	waiting, err := a.Accounts.HasCode(r.Ctx, purpose, to)
	if err != nil {
		return err
	}
	if !waiting {
		return a.askCode(r, purpose, refusal)
	}
	return a.enterCode(r, purpose, refusal)
}

// resumeCode shows the second step again, as after a change of language.
func (a Area) resumeCode(r *ui.Request, purpose string) error {
	readQuery(r, "to", "invitation")
	if r.Form.Get("to") == "" {
		return r.Redirect(codePath(purpose), "")
	}
	return a.enterCode(r, purpose, nil)
}

// enterCode is for a request that has sent no code, and so claims none.
func (a Area) enterCode(r *ui.Request, purpose string, refusal error) error {
	return a.showCodeForm(r, purpose, r.View().T("signin.code_enter", r.Form.Get("to")), refusal)
}

func (a Area) showCodeForm(r *ui.Request, purpose, lead string, refusal error) error {
	var password bool
	if purpose == account.ForContact {
		security, err := a.Accounts.Security(r.Ctx, r.Viewer)
		if err != nil {
			return err
		}
		password = security.HasPassword
	}
	showAgainAt(r, codePath(purpose)+"/confirm", "to")
	return a.showAuthPage(r, func(v *ui.View, methods authMethods, form ui.Form) templ.Component {
		return enterCodePage(v, methods, purpose, lead, password, form)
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
