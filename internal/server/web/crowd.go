package web

import (
	"errors"
	"net/url"

	"plaza/internal/infra/captcha"
	"plaza/internal/infra/limit"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

func (w *web) crowdRoute() {
	w.handle("POST /captcha/pass", server.Anonymous, (*visit).earnPass)
}

// offersPass reports whether a refusal is for the visitor's address, and a captcha can get them past it.
func (v *visit) offersPass(refusal error) bool {
	_, crowded := errors.AsType[*limit.CrowdError](refusal)
	return crowded && !v.scripted() && v.Accounts.UsesCaptchas()
}

// askForPass shows a captcha that leads back to this page.
func (v *visit) askForPass(refusal error) error {
	_, status := server.Explain(v.ctx, refusal)
	return v.showPassForm(status, local(v.r.URL.RequestURI(), "/"), view.Form{})
}

func (v *visit) showPassForm(status int, next string, form view.Form) error {
	form.Values = url.Values{"next": {next}, "captcha_id": {v.Captchas.Challenge()}}
	return v.sendBare(status, view.Crowd(v.bareFrame(), form))
}

func (v *visit) earnPass() error {
	next := local(v.form.Get("next"), "/")
	pass, err := v.Accounts.EarnPass(v.ctx, v.client())
	if err != nil {
		problem, status := server.Explain(v.ctx, err)
		return v.showPassForm(status, next, view.Form{Field: problem.Field, Problem: v.language().Explain(problem)})
	}
	v.setCookie(server.PassCookie, pass, captcha.PassLife)
	return v.goTo(next, "")
}
