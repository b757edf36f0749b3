package web

import (
	"cmp"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/feature/account"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

var errUnconfirmed = fault.New(fault.Invalid, "username_mismatch", "Type your username, to show that you mean it.").On("confirm_username")

func (w *web) securityRoutes() {
	w.handle("GET /settings/security", server.Members, func(v *visit) error { return v.securityPage(nil) })
	w.handle("GET /settings/password", server.Members, func(v *visit) error { return v.showSecurity(nil, view.Password) })
	w.handle("POST /settings/password", server.Members, (*visit).changePassword)
	w.handle("GET /settings/two-step", server.Members, func(v *visit) error { return v.showSecurity(nil, view.TwoStep) })
	w.handle("POST /settings/two-step", server.Members, (*visit).beginTwoStep)
	w.handle("POST /settings/two-step/on", server.Members, (*visit).enableTwoStep)
	w.handle("POST /settings/two-step/off", server.Members, (*visit).disableTwoStep)
	w.handle("POST /settings/devices/{id}/signout", server.Members, (*visit).signOutDevice)
	w.handle("GET /settings/delete", server.Members, func(v *visit) error { return v.showSecurity(nil, view.DeleteAccount) })
	w.handleLeaving("POST /settings/delete", (*visit).deleteAccount)
}

// showSecurity shows one of the pages about the viewer's protection.
func (v *visit) showSecurity(refusal error, page func(*view.Frame, *account.Security, view.Form) templ.Component) error {
	security, err := v.Accounts.Security(v.ctx, v.viewer)
	if err != nil {
		return err
	}
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component { return page(f, security, form) })
}

func (v *visit) securityPage(refusal error) error {
	profile, profileErr := v.Accounts.Profile(v.ctx, v.viewer)
	ways, waysErr := v.ways()
	if err := cmp.Or(profileErr, waysErr); err != nil {
		return err
	}
	return v.showSecurity(refusal, func(f *view.Frame, s *account.Security, form view.Form) templ.Component {
		return view.Security(f, profile, s, ways, form)
	})
}

func (v *visit) backToSecurity(refusal error, notice string) error {
	if refusal != nil {
		return v.securityPage(refusal)
	}
	return v.goTo(view.SecurityPath, notice)
}

func (v *visit) changePassword() error {
	if err := v.Accounts.ChangePassword(v.ctx, v.client(), v.form.Get("current_password"), v.form.Get("new_password")); err != nil {
		return v.showSecurity(err, view.Password)
	}
	return v.goTo(view.SecurityPath, "password")
}

func (v *visit) beginTwoStep() error {
	authenticator, err := v.Accounts.BeginTOTP(v.ctx, v.viewer, v.form.Get("password"))
	if err != nil {
		return v.showSecurity(err, view.TwoStep)
	}
	return v.pair(authenticator, nil)
}

// pair shows the secret, which its form carries along so that a mistyped code needs no new scan.
func (v *visit) pair(authenticator account.Authenticator, refusal error) error {
	symbol, err := view.NewQR(authenticator.URL)
	if err != nil {
		return cmp.Or(refusal, err)
	}
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component { return view.Pair(f, authenticator, symbol, form) })
}

func (v *visit) enableTwoStep() error {
	recovery, err := v.Accounts.EnableTOTP(v.ctx, v.client(), v.form.Get("totp"))
	if err != nil {
		return v.pair(account.Authenticator{Secret: v.form.Get("secret"), URL: v.form.Get("url")}, err)
	}
	return v.show(func(f *view.Frame) templ.Component { return view.RecoveryCodes(f, recovery) })
}

func (v *visit) disableTwoStep() error {
	if err := v.Accounts.DisableTOTP(v.ctx, v.client(), v.form.Get("totp")); err != nil {
		return v.showSecurity(err, view.TwoStep)
	}
	return v.goTo(view.SecurityPath, "two_step_off")
}

func (v *visit) signOutDevice() error {
	if v.id() == 0 && v.r.PathValue("id") != "others" {
		return fault.ErrNotFound
	}
	return v.backToSecurity(v.Accounts.SignOutDevice(v.ctx, v.client(), v.id()), "device_out")
}

func (v *visit) deleteAccount() error {
	me, err := v.me()
	if err != nil {
		return err
	}
	if typed, err := text.ParseUsername(v.form.Get("confirm_username")); err != nil || typed.Key() != text.Fold(me.Username) {
		return v.showSecurity(errUnconfirmed, view.DeleteAccount)
	}
	if err := v.Accounts.Delete(v.ctx, v.viewer, v.form.Get("password")); err != nil {
		return v.showSecurity(err, view.DeleteAccount)
	}
	v.setCookie(server.LoginCookie, "", 0)
	return v.goTo("/", "account_deleted")
}
