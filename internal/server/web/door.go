package web

import (
	"maps"
	"net/url"

	"github.com/a-h/templ"

	"plaza/internal/feature/account"
	"plaza/internal/infra/captcha"
	"plaza/internal/server/web/view"
)

// doorForm is a page on the way in.
type doorForm func(*view.Frame, view.Ways, view.Form) templ.Component

// ways returns how people can join this site and sign in to it.
func (v *visit) ways() (view.Ways, error) {
	options, err := v.Policy.Options(v.ctx)
	if err != nil {
		return view.Ways{}, err
	}
	ways := view.Ways{SignUp: options.SignUp, Providers: v.Accounts.Providers()}
	ways.Mail, ways.SMS = v.Accounts.Sends()
	return ways, nil
}

// doorway shows a form that leads in, unless the viewer is in already.
func doorway(show func(v *visit, refusal error) error) func(*visit) error {
	return func(v *visit) error {
		next := local(v.query("next"), "/")
		if v.viewer.SignedIn() {
			return v.goTo(next, "")
		}
		v.form = url.Values{"next": {next}, "login": {v.query("login")}, "invitation": {v.query("invitation")}}
		return show(v, nil)
	}
}

// showDoor shows a form with what was typed, and with a captcha if it will be judged by one.
func (v *visit) showDoor(page doorForm, guarded bool, refusal error) error {
	ways, err := v.ways()
	if err != nil {
		return err
	}
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component { return page(f, ways, v.challenged(form, guarded)) })
}

// challenged fills a form with what was typed, but never with the same captcha, which any answer spends.
func (v *visit) challenged(form view.Form, guarded bool) view.Form {
	form.Values = url.Values{}
	maps.Copy(form.Values, v.form)
	if form.Del("captcha_id"); guarded || form.Field == captcha.ErrRequired.Field {
		form.Set("captcha_id", v.Captchas.Challenge())
	}
	return form
}

func (v *visit) guarded(door account.Door) bool { return v.Accounts.NeedsCaptcha(v.viewer, door) }

func (v *visit) client() account.Client {
	return account.Client{Viewer: v.viewer, UserAgent: v.r.UserAgent(), Captcha: captcha.Proof{Challenge: v.form.Get("captcha_id"), Answer: v.form.Get("captcha")}}
}
