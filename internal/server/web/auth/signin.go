package auth

import (
	"errors"
	"net/url"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/feature/account"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

func signInAs(login string) string { return "/signin?login=" + url.QueryEscape(login) }

func (a Area) signInPage(r *ui.Request, refusal error) error {
	showAgainAt(r, "/signin")
	return a.showAuthPage(r, func(v *ui.View, methods authMethods, form ui.Form) templ.Component {
		return signInForm(v, methods, errors.Is(refusal, account.ErrNotActivated), form)
	}, a.needsCaptcha(r, account.SignInAction), refusal)
}

func (a Area) signUpPage(r *ui.Request, refusal error) error {
	showAgainAt(r, "/signup")
	return a.showAuthPage(r, signUpForm, a.needsCaptcha(r, account.SignUpAction), refusal)
}

// correctionPath is where someone who waits for an activation link gives another address.
const correctionPath = "/signup/address"

func (a Area) correctionPage(r *ui.Request, refusal error) error {
	showAgainAt(r, correctionPath, "username")
	return a.showAuthPage(r, correctionForm, a.needsCaptcha(r, account.SignUpAction), refusal)
}

func (a Area) correctEmail(r *ui.Request) error {
	member, err := a.Accounts.CorrectEmail(r.Ctx, r.Client(), readSignUpForm(r))
	if err != nil {
		return a.correctionPage(r, err)
	}
	return a.welcome(r, member, "welcome")
}

// The second step of signing in can be shown again for as long as its ticket, which the cookie holds, works.
const (
	secondStepPath = "/signin/second-step"
	ticketCookie   = "plaza_ticket"
	ticketLife     = 10 * time.Minute
)

func (a Area) resumeSecondStep(r *ui.Request, _ error) error {
	if r.Cookie(ticketCookie) == "" {
		return r.Redirect(ui.WithNext("/signin", r.Form.Get("next")), "")
	}
	r.Form.Set("ticket", r.Cookie(ticketCookie))
	return a.showAuthPage(r, secondStepPage, false, nil)
}

// signIn takes the first step or, with a ticket, the second.
func (a Area) signIn(r *ui.Request) error {
	return a.startLogin(r, account.Credentials{
		Login: r.Form.Get("login"), Password: r.Form.Get("password"), Ticket: r.Form.Get("ticket"),
		TOTP: r.Form.Get("totp"),
	}, "", a.signInPage)
}

func (a Area) signUp(r *ui.Request) error {
	member, err := a.Accounts.SignUp(r.Ctx, r.Client(), readSignUpForm(r))
	if err != nil {
		return a.signUpPage(r, err)
	}
	return a.welcome(r, member, "welcome")
}

func readSignUpForm(r *ui.Request) account.SignUpForm {
	return account.SignUpForm{
		Username: r.Form.Get("username"), Email: r.Form.Get("email"), Password: r.Form.Get("password"),
		Invitation: r.Form.Get("invitation"), Language: r.Language().Code,
	}
}

// nextCookie remembers where a new member was going, such as to pay for a post, while they fetch their activation link.
const nextCookie = "plaza_next"

// welcome signs a new member in, or says what they must wait for. The account exists
// even if that fails, so the form to try again is the one for signing in.
func (a Area) welcome(r *ui.Request, member *account.Member, notice string) error {
	if !member.Activated {
		r.SetCookie(nextCookie, url.QueryEscape(r.Next("")), ui.Day)
		showAgainAt(r, correctionPath, "username")
		return r.Render(checkMailPage(r.View(), r.Form.Get("email"), member.Approved))
	}
	r.Form.Set("login", member.Username)
	ticket, err := a.Accounts.FirstTicket(r.Ctx, member)
	if err != nil {
		return a.signInPage(r, err)
	}
	return a.startLogin(r, account.Credentials{Ticket: ticket}, notice, a.signInPage)
}

// startLogin starts a login in place of any other, and leads on to the form's next page.
func (a Area) startLogin(
	r *ui.Request, given account.Credentials, notice string, refuse func(*ui.Request, error) error,
) error {
	cookie, err := a.Accounts.SignInBrowser(r.Ctx, r.Client(), given, r.Form.Has("remember"))
	if step, ok := errors.AsType[*account.SecondStepError](err); ok {
		r.Form.Set("ticket", step.Ticket)
		r.SetCookie(ticketCookie, step.Ticket, ticketLife)
		showAgainAt(r, secondStepPath)
		if given.TOTP == "" {
			err = nil // nothing is wrong yet
		}
		return a.showAuthPage(r, secondStepPage, false, err)
	} else if errors.Is(err, account.ErrNotApproved) {
		showAgainAt(r, "/signin")
		return r.Render(waitingPage(r.View()))
	} else if err != nil {
		return refuse(r, err)
	}
	if r.Viewer.SignedIn() {
		if err := a.Accounts.SignOut(r.Ctx, r.Viewer); err != nil {
			return err
		}
	}
	r.SetCookie(server.LoginCookie, cookie.Value, cookie.Life)
	if r.Cookie(ticketCookie) != "" {
		r.SetCookie(ticketCookie, "", 0)
	}

	profile, err := a.Accounts.Profile(r.Ctx, access.Viewer{ID: cookie.Member})
	if err != nil {
		return err
	}
	if profile.Language != "" {
		r.SetLanguage(profile.Language)
	}
	r.Viewer = access.Viewer{ID: profile.ID, Role: profile.Role, Ban: profile.Ban}
	err = r.Viewer.May(access.Browse)
	if err != nil {
		return err // its page says what a ban leaves them
	}
	if given.Code != "" {
		lost, err := a.Accounts.LostPassword(r.Ctx, cookie.Member)
		if err != nil {
			return err
		}
		if lost {
			return r.Redirect("/settings/password", "")
		}
	}
	return r.Redirect(r.Next("/"), notice)
}

// activationPage spends nothing, since mail scanners open links too.
func (a Area) activationPage(r *ui.Request) error {
	if err := a.Accounts.CheckActivation(r.Ctx, r.Query("token")); err != nil {
		return a.signInPage(r, err)
	}
	return r.Render(activatePage(r.View(), r.Query("token")))
}

func (a Area) activate(r *ui.Request) error {
	username, err := a.Accounts.Activate(r.Ctx, r.Form.Get("token"))
	if err != nil {
		return a.signInPage(r, err)
	}
	address := signInAs(username)
	if next := r.Cookie(nextCookie); next != "" {
		address += "&next=" + next
		r.SetCookie(nextCookie, "", 0)
	}
	return r.Redirect(address, "activated")
}

func (a Area) signOut(r *ui.Request) error {
	if err := a.Accounts.SignOut(r.Ctx, r.Viewer); err != nil {
		return err
	}
	r.SetCookie(server.LoginCookie, "", 0)
	return r.Redirect("/", "signed_out")
}

// setupPage spends nothing, since terminals and chat programs open links too.
func (a Area) setupPage(r *ui.Request) error {
	token := r.Query("token")
	if err := a.Accounts.CheckSetupToken(r.Ctx, token); err != nil {
		return err
	}
	return r.Render(setupForm(r.View(), ui.Form{Values: url.Values{"token": {token}}}))
}

func (a Area) setUp(r *ui.Request) error {
	token := r.Form.Get("token")
	if r.Form.Has("claim") {
		if err := a.Accounts.BecomeAdmin(r.Ctx, r.Viewer, token); err != nil {
			return err
		}
		return r.Redirect(ui.ChecklistPath, "admin")
	}
	member, err := a.Accounts.SignUpAdmin(r.Ctx, token, readSignUpForm(r))
	if err != nil {
		showAgainAt(r, "/setup", "token")
		form := r.NewForm(err)
		return r.RenderForm(form, setupForm(r.View(), form))
	}
	r.Form.Set("next", ui.ChecklistPath)
	return a.welcome(r, member, "admin")
}
