package web

import (
	"strings"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/feature/account"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// codeRoutes adds two steps for each purpose: a code is asked for, and then typed in.
func (w *web) codeRoutes() {
	for purpose, confirm := range map[string]func(*visit) error{
		account.ForSignUp: (*visit).signUpByCode, account.ForSignIn: (*visit).signInByCode,
		account.ForReset: (*visit).resetPassword, account.ForContact: (*visit).changeContact,
	} {
		path, who := view.CodePath(purpose), server.Anyone
		ask := func(v *visit) error { return v.askCode(purpose, nil) }
		switch purpose {
		case account.ForContact:
			who = server.Members
		case account.ForSignUp, account.ForSignIn: // a member too may have forgotten their password
			ask = doorway(func(v *visit, _ error) error { return v.askCode(purpose, nil) })
		}
		w.handle("GET "+path, who, ask)
		w.handle("POST "+path, who, func(v *visit) error { return v.sendCode(purpose) })
		w.handle("POST "+path+"/confirm", who, confirm)
	}
}

func (v *visit) askCode(purpose string, refusal error) error {
	return v.showDoor(func(f *view.Frame, ways view.Ways, form view.Form) templ.Component {
		return view.AskCode(f, ways, purpose, form)
	}, v.guarded(account.CodeDoor), refusal)
}

func (v *visit) sendCode(purpose string) error {
	if mail, sms := v.Accounts.Sends(); !mail && !sms {
		return v.askCode(purpose, nil) // which says that the site sends nothing
	}
	err := v.Accounts.SendCode(v.ctx, v.client(), purpose, v.form.Get("to"), v.language().Code)
	// Whoever asks too soon, as by reloading the page, has a code to type.
	if err != nil && fault.From(err).Code != "code_too_soon" {
		return v.askCode(purpose, err)
	}
	return v.enterCode(purpose, err)
}

func (v *visit) enterCode(purpose string, refusal error) error {
	var password bool
	if purpose == account.ForContact {
		security, err := v.Accounts.Security(v.ctx, v.viewer)
		if err != nil {
			return err
		}
		password = security.HasPassword
	}
	return v.showDoor(func(f *view.Frame, ways view.Ways, form view.Form) templ.Component {
		return view.EnterCode(f, ways, purpose, password, form)
	}, purpose == account.ForSignUp && v.guarded(account.SignUpDoor), refusal)
}

func (v *visit) signUpByCode() error {
	app := v.application()
	if app.Code = v.form.Get("code"); app.Code == "" {
		return v.enterCode(account.ForSignUp, text.ErrBlank.On("code"))
	}
	if to := v.form.Get("to"); strings.Contains(text.Fold(to), "@") {
		app.Email = to
	} else {
		app.Phone = to
	}
	member, err := v.Accounts.SignUp(v.ctx, v.client(), app)
	if err != nil {
		return v.enterCode(account.ForSignUp, err)
	}
	return v.welcome(member, "welcome")
}

func (v *visit) signInByCode() error {
	again := func(refusal error) error { return v.enterCode(account.ForSignIn, refusal) }
	if v.form.Get("code") == "" {
		return again(text.ErrBlank.On("code"))
	}
	return v.enter(account.Credentials{Login: v.form.Get("to"), Code: v.form.Get("code")}, "", again)
}

func (v *visit) resetPassword() error {
	if err := v.Accounts.ResetPassword(v.ctx, v.client(), v.form.Get("to"), v.form.Get("code"), v.form.Get("password")); err != nil {
		return v.enterCode(account.ForReset, err)
	}
	return v.goTo(signInAs(v.form.Get("to")), "reset")
}

func (v *visit) changeContact() error {
	if err := v.Accounts.ChangeContact(v.ctx, v.client(), v.form.Get("to"), v.form.Get("code"), v.form.Get("password")); err != nil {
		return v.enterCode(account.ForContact, err)
	}
	return v.goTo(view.SecurityPath, "saved")
}
