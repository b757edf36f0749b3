package ui

import (
	"errors"
	"maps"
	"net/url"

	"plaza/internal/infra/captcha"
	"plaza/internal/infra/limit"
	"plaza/internal/server"
)

// CaptchaLifts reports whether a refusal is a rate limit on the visitor's address, which a captcha can lift for them.
func (r *Request) CaptchaLifts(refusal error) bool {
	_, byAddress := errors.AsType[*limit.CaptchaError](refusal)
	return byAddress && !r.WantsJSON() && r.router.features.Accounts.UsesCaptchas()
}

// AskForCaptcha shows a captcha that leads back to this page.
func (r *Request) AskForCaptcha(refusal error) error {
	_, status := server.Explain(r.Ctx, refusal)
	return r.renderCaptcha(status, LocalURL(r.HTTP.URL.RequestURI(), "/"), Form{})
}

func (r *Request) renderCaptcha(status int, next string, form Form) error {
	form.Values = url.Values{"next": {next}, "captcha_id": {r.router.features.Captchas.Challenge()}}
	return r.RenderBare(status, captchaPage(r.View(), form))
}

func issuePass(r *Request) error {
	pass, err := r.router.features.Accounts.EarnPass(r.Ctx, r.Client())
	if err != nil {
		problem, status := server.Explain(r.Ctx, err)
		return r.renderCaptcha(status, r.Next("/"), Form{Field: problem.Field, Problem: r.Language().Explain(problem)})
	}
	r.SetCookie(server.PassCookie, pass, captcha.PassLife)
	return r.Redirect(r.Next("/"), "")
}

// NewCaptchaForm is NewForm with a new captcha, if one is required or was missed. Any answer spends the old one.
func (r *Request) NewCaptchaForm(refusal error, required bool) Form {
	form := r.NewForm(refusal)
	form.Values = url.Values{}
	maps.Copy(form.Values, r.Form)
	form.Del("captcha_id")
	if required || form.Field == captcha.ErrRequired.Field {
		form.Set("captcha_id", r.router.features.Captchas.Challenge())
	}
	return form
}
