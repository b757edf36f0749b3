package account

import (
	"context"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/agent"
	"plaza/internal/core/fault"
	"plaza/internal/infra/captcha"
	"plaza/internal/infra/limit"
)

// When a captcha is asked for.
const (
	CaptchaAuto   = "auto" // of an address that is past a threshold
	CaptchaAlways = "always"
	CaptchaOff    = "off"
)

// CaptchaAction is an action that can require a captcha.
type CaptchaAction int

// The actions: signing up, asking for a verification code, signing in, and subscribing to a newsletter.
const (
	SignUpAction CaptchaAction = iota
	CodeAction
	SignInAction
	SubscribeAction
)

// thresholds are how often an address may sign up, ask for a code, fail to sign in or subscribe unchallenged.
var thresholds = [...]limit.Rule{
	SignUpAction:    {Name: "captcha-sign-up", Count: 10, Per: time.Hour},
	CodeAction:      {Name: "captcha-code", Count: 10, Per: time.Hour},
	SignInAction:    {Name: "captcha-failure", Count: 10, Per: 10 * time.Minute},
	SubscribeAction: {Name: "captcha-subscribe", Count: 10, Per: time.Hour},
}

// addressLimit is a rate limit per IP address. With captchas it is high, since many people may share an address.
// Without them it is the only protection, and is low.
type addressLimit struct {
	name                        string
	withoutCaptcha, withCaptcha int
	per                         time.Duration
}

var (
	signUpsByAddress    = addressLimit{"sign-up", 30, 1000, time.Hour}
	codesByAddress      = addressLimit{"code", 60, 1000, time.Hour}
	subscribesByAddress = addressLimit{"subscribe", 30, 500, time.Hour}
	wrongByAddress      = addressLimit{"wrong-password-address", 50, 500, 10 * time.Minute}

	passesByAddress = limit.Rule{Name: "pass", Count: 1000, Per: time.Hour}
)

func (s *Service) rule(c addressLimit) limit.Rule {
	if s.UsesCaptchas() {
		return limit.Rule{Name: c.name, Count: c.withCaptcha, Per: c.per}
	}
	return limit.Rule{Name: c.name, Count: c.withoutCaptcha, Per: c.per}
}

// UsesCaptchas reports whether the site asks for them at all.
func (s *Service) UsesCaptchas() bool { return s.opts.Captcha != CaptchaOff }

// EarnPass trades a solved captcha for a pass, under which a visitor has limits of their own.
func (s *Service) EarnPass(ctx context.Context, c Client) (string, error) {
	if !s.UsesCaptchas() {
		return "", fault.ErrNotFound
	}
	if err := s.opts.Captchas.Verify(ctx, c.Captcha); err != nil {
		return "", err
	}
	address := limit.Address(c.Address)
	if err := s.limits.Take(passesByAddress, address); err != nil {
		return "", err
	}
	return s.opts.Captchas.NewPass(address), nil
}

// Client is the sender of a request, with what the security log and the captcha need to know of it.
type Client struct {
	access.Viewer

	UserAgent string
	Captcha   captcha.Proof
}

// device describes a client in a few fixed words, such as "Firefox desktop", or none for a program.
func (c Client) device() string {
	a := agent.Parse(c.UserAgent)
	return strings.TrimSpace(a.Browser + " " + a.Device)
}

func (c Client) address() string {
	if !c.Address.IsValid() {
		return ""
	}
	return c.Address.String()
}

// NeedsCaptcha reports whether an action's form should show one.
func (s *Service) NeedsCaptcha(v access.Viewer, action CaptchaAction) bool {
	return s.opts.Captcha == CaptchaAlways ||
		s.opts.Captcha == CaptchaAuto && s.limits.Check(thresholds[action], limit.Address(v.Address)) != nil
}

// requireCaptcha counts a client against an action's threshold, and past it verifies their captcha.
// It reports whether they were counted.
func (s *Service) requireCaptcha(ctx context.Context, c Client, action CaptchaAction) (counted bool, err error) {
	if s.opts.Captcha == CaptchaOff {
		return false, nil
	}
	if s.opts.Captcha == CaptchaAuto && s.limits.Take(thresholds[action], limit.Address(c.Address)) == nil {
		return true, nil
	}
	return false, s.opts.Captchas.Verify(ctx, c.Captcha)
}

// AdmitSubscriber guards a form that mails an address which nobody has proved, as the form for codes is guarded.
func (s *Service) AdmitSubscriber(ctx context.Context, c Client) error {
	err := s.filter.CheckAddress(ctx, c.Viewer)
	if err != nil {
		return err
	}
	_, err = s.requireCaptcha(ctx, c, SubscribeAction)
	if err != nil {
		return err
	}
	return s.limits.Take(s.rule(subscribesByAddress), limit.Address(c.Address))
}
