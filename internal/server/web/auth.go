package web

import (
	"errors"
	"net/url"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/feature/account"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

func (w *web) authRoutes() {
	w.handle("GET /signin", server.Anyone, doorway((*visit).signInPage))
	w.handle("POST /signin", server.Anyone, (*visit).signIn)
	w.handle("GET /signup", server.Anyone, doorway((*visit).signUpPage))
	w.handle("POST /signup", server.Anyone, (*visit).signUp)
	w.handle("GET /activate", server.Anyone, (*visit).activationPage)
	w.handle("POST /activate", server.Anyone, (*visit).activate)
	w.handleLeaving("POST /signout", (*visit).signOut)
	w.handle("GET /setup", server.Anyone, (*visit).setupPage)
	w.handle("POST /setup", server.Anyone, (*visit).setUp)
}

func signInAs(login string) string { return "/signin?login=" + url.QueryEscape(login) }

func (v *visit) signInPage(refusal error) error {
	return v.showDoor(view.SignIn, v.guarded(account.SignInDoor), refusal)
}

func (v *visit) signUpPage(refusal error) error {
	return v.showDoor(view.SignUp, v.guarded(account.SignUpDoor), refusal)
}

// signIn takes the first step or, with a ticket, the second.
func (v *visit) signIn() error {
	return v.enter(account.Credentials{
		Login: v.form.Get("login"), Password: v.form.Get("password"), Ticket: v.form.Get("ticket"), TOTP: v.form.Get("totp"),
	}, "", v.signInPage)
}

func (v *visit) signUp() error {
	member, err := v.Accounts.SignUp(v.ctx, v.client(), v.application())
	if err != nil {
		return v.signUpPage(err)
	}
	return v.welcome(member, "welcome")
}

func (v *visit) application() account.Application {
	return account.Application{
		Username: v.form.Get("username"), Email: v.form.Get("email"), Password: v.form.Get("password"),
		Invitation: v.form.Get("invitation"), Language: v.language().Code,
	}
}

// welcome signs a new member in, or says what they must wait for. The account exists
// even if that fails, so the form to try again is the one for signing in.
func (v *visit) welcome(member *account.Member, notice string) error {
	if !member.Activated {
		return v.show(func(f *view.Frame) templ.Component { return view.CheckMail(f, v.form.Get("email"), member.Approved) })
	}
	v.form.Set("login", member.Username)
	ticket, err := v.Accounts.FirstTicket(v.ctx, member)
	if err != nil {
		return v.signInPage(err)
	}
	return v.enter(account.Credentials{Ticket: ticket}, notice, v.signInPage)
}

// enter starts a login in place of any other, and leads on to the form's next page.
func (v *visit) enter(given account.Credentials, notice string, refuse func(error) error) error {
	cookie, err := v.Accounts.SignInBrowser(v.ctx, v.client(), given, v.form.Has("remember"))
	if step, ok := errors.AsType[*account.SecondStepError](err); ok {
		if v.form.Set("ticket", step.Ticket); given.TOTP == "" {
			err = nil // nothing is wrong yet
		}
		return v.showDoor(view.SecondStep, false, err)
	} else if errors.Is(err, account.ErrNotApproved) {
		return v.show(view.Waiting)
	} else if err != nil {
		return refuse(err)
	}
	if v.viewer.SignedIn() {
		if err := v.Accounts.SignOut(v.ctx, v.viewer); err != nil {
			return err
		}
	}
	v.setCookie(server.LoginCookie, cookie.Value, cookie.Life)

	profile, err := v.Accounts.Profile(v.ctx, access.Viewer{ID: cookie.Member})
	if err != nil {
		return err
	}
	if profile.Language != "" {
		v.setCookie(languageCookie, profile.Language, preferenceLife)
	}
	v.viewer = access.Viewer{ID: profile.ID, Role: profile.Role, Ban: profile.Ban}
	err = v.viewer.May(access.Browse)
	if err != nil {
		return err // its page says what a ban leaves them
	}
	if given.Code != "" {
		lost, err := v.Accounts.LostPassword(v.ctx, cookie.Member)
		if err != nil {
			return err
		}
		if lost {
			return v.goTo("/settings/password", "")
		}
	}
	return v.goTo(local(v.form.Get("next"), "/"), notice)
}

// activationPage spends nothing, since mail scanners open links too.
func (v *visit) activationPage() error {
	if err := v.Accounts.CheckActivation(v.ctx, v.query("token")); err != nil {
		return v.signInPage(err)
	}
	return v.show(func(f *view.Frame) templ.Component { return view.Activate(f, v.query("token")) })
}

func (v *visit) activate() error {
	username, err := v.Accounts.Activate(v.ctx, v.form.Get("token"))
	if err != nil {
		return v.signInPage(err)
	}
	return v.goTo(signInAs(username), "activated")
}

func (v *visit) signOut() error {
	if err := v.Accounts.SignOut(v.ctx, v.viewer); err != nil {
		return err
	}
	v.setCookie(server.LoginCookie, "", 0)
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
