package auth

import (
	"fmt"
	"net/url"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/feature/account"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

func (a Area) resetLinkPage(r *ui.Request, token string, refusal error) error {
	username, err := a.Accounts.CheckResetLink(r.Ctx, token)
	if err != nil {
		return err
	}
	r.View().Here = "/reset?token=" + url.QueryEscape(token)
	form := r.NewForm(refusal)
	return r.RenderForm(form, resetByLinkPage(r.View(), username, token, form))
}

func (a Area) resetByLink(r *ui.Request) error {
	username, err := a.Accounts.ResetByLink(r.Ctx, r.Client(), r.Form.Get("token"), r.Form.Get("password"))
	if err != nil {
		return a.resetLinkPage(r, r.Form.Get("token"), err)
	}
	return r.Redirect(signInAs(username), "reset")
}

var errUnconfirmed = fault.New(fault.Invalid, "username_mismatch", "Type your username, to show that you mean it.").
	On("confirm_username")

// showSecurity shows one of the pages about the viewer's protection.
func (a Area) showSecurity(
	r *ui.Request, refusal error, page func(*ui.View, *account.Security, ui.Form) templ.Component,
) error {
	security, err := a.Accounts.Security(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	form := r.NewForm(refusal)
	return r.RenderForm(form, page(r.View(), security, form))
}

func (a Area) securityPage(r *ui.Request, refusal error) error {
	profile, err := a.Accounts.Profile(r.Ctx, r.Viewer)
	if err != nil {
		return fmt.Errorf("load the profile: %w", err)
	}
	methods, err := a.methods(r)
	if err != nil {
		return fmt.Errorf("load the sign-in methods: %w", err)
	}
	keys, err := a.Accounts.APIKeys(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	r.View().Here = ui.SecurityPath
	return a.showSecurity(r, refusal, func(v *ui.View, s *account.Security, form ui.Form) templ.Component {
		return securityOverview(v, profile, s, methods, len(keys), form)
	})
}

func (a Area) backToSecurity(r *ui.Request, refusal error, notice string) error {
	if refusal != nil {
		return a.securityPage(r, refusal)
	}
	return r.Redirect(ui.SecurityPath, notice)
}

func (a Area) changePassword(r *ui.Request) error {
	err := a.Accounts.ChangePassword(r.Ctx, r.Client(), r.Form.Get("current_password"), r.Form.Get("new_password"))
	if err != nil {
		return a.showSecurity(r, err, passwordPage)
	}
	return r.Redirect(ui.SecurityPath, "password")
}

const twoStepPath = "/settings/two-step"

func (a Area) beginTwoStep(r *ui.Request) error {
	authenticator, err := a.Accounts.BeginTOTP(r.Ctx, r.Viewer, r.Form.Get("password"))
	if err != nil {
		return a.showSecurity(r, err, twoStepPage)
	}
	return showTOTPSetup(r, authenticator, nil)
}

// showTOTPSetup shows the secret, which its form carries along so that a mistyped code needs no new scan.
func showTOTPSetup(r *ui.Request, authenticator account.Authenticator, refusal error) error {
	symbol, err := newQRCode(authenticator.URL)
	if err != nil && refusal != nil {
		return refusal // the form came back with an address that is no longer ours
	} else if err != nil {
		return fmt.Errorf("draw the QR code: %w", err)
	}
	r.View().Here = twoStepPath
	form := r.NewForm(refusal)
	return r.RenderForm(form, totpSetupPage(r.View(), authenticator, symbol, form))
}

func (a Area) enableTwoStep(r *ui.Request) error {
	recovery, err := a.Accounts.EnableTOTP(r.Ctx, r.Client(), r.Form.Get("totp"))
	if err != nil {
		return showTOTPSetup(r, account.Authenticator{Secret: r.Form.Get("secret"), URL: r.Form.Get("url")}, err)
	}
	r.View().Here = ui.SecurityPath
	return r.Render(recoveryCodesPage(r.View(), recovery))
}

func (a Area) disableTwoStep(r *ui.Request) error {
	if err := a.Accounts.DisableTOTP(r.Ctx, r.Client(), r.Form.Get("totp")); err != nil {
		r.View().Here = twoStepPath
		return a.showSecurity(r, err, twoStepPage)
	}
	return r.Redirect(ui.SecurityPath, "two_step_off")
}

func (a Area) signOutDevice(r *ui.Request) error {
	if r.ID() == 0 && r.PathValue("id") != "others" {
		return fault.ErrNotFound
	}
	return a.backToSecurity(r, a.Accounts.SignOutDevice(r.Ctx, r.Client(), r.ID()), "device_out")
}

func (a Area) showDeletion(r *ui.Request, refusal error) error {
	losses, err := a.Subscriptions.LossesOnLeaving(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	orders, err := a.Drops.LossesOnLeaving(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	return a.showSecurity(r, refusal, func(v *ui.View, s *account.Security, form ui.Form) templ.Component {
		return deleteAccountPage(v, s, losses, orders, form)
	})
}

func (a Area) deleteAccount(r *ui.Request) error {
	me, err := r.Me()
	if err != nil {
		return err
	}
	typed, err := text.ParseUsername(r.Form.Get("confirm_username"))
	if err != nil || typed.Key() != text.Fold(me.Username) {
		return a.showDeletion(r, errUnconfirmed)
	}
	if err := a.Accounts.Delete(r.Ctx, r.Viewer, r.Form.Get("password")); err != nil {
		return a.showDeletion(r, err)
	}
	r.SetCookie(server.LoginCookie, "", 0)
	return r.Redirect("/", "account_deleted")
}
