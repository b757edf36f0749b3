package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/infra/captcha"
	"plaza/internal/server"
)

// CaptchaProof answers a challenge, after a 403 with the code captcha_required or captcha_wrong.
type CaptchaProof struct {
	CaptchaID string `json:"captcha_id,omitempty"`
	Captcha   string `json:"captcha,omitempty" doc:"The digits"`
}

// Challenge is a captcha. It can be answered once.
type Challenge struct {
	ID       string `json:"id"`
	ImageURL string `json:"image_url"`
	AudioURL string `json:"audio_url" doc:"Add ?lang=zh for Chinese"`
}

// CodeRequest asks for a verification code.
type CodeRequest struct {
	CaptchaProof

	Purpose  string `json:"purpose" doc:"sign_up, sign_in, reset or contact" example:"reset"`
	To       string `json:"to" doc:"An email address or a phone number" example:"amy@example.com"`
	Language string `json:"language,omitempty"`
}

// CodeProof shows that an address or a number is one's own.
type CodeProof struct {
	To       string `json:"to"`
	Code     string `json:"code"`
	Password string `json:"password,omitempty" doc:"For a reset the new one, and else the current one" example:"correct horse"`
}

// Activation is the token in an activation link.
type Activation struct {
	Token string `json:"token"`
}

// Reconfirmation is my password, if I have one.
type Reconfirmation struct {
	Password string `json:"password,omitempty"`
}

// TOTPProof is a code from my authenticator.
type TOTPProof struct {
	TOTP string `json:"totp"`
}

// Authenticator is what an app needs to make codes.
type Authenticator struct {
	Secret string `json:"secret"`
	URL    string `json:"url"`
}

// RecoveryCodes each stand in for the authenticator once.
type RecoveryCodes struct {
	Codes []string `json:"recovery_codes"`
}

// Security is how my account is protected, and who has been in it.
type Security struct {
	HasPassword   bool            `json:"has_password"`
	HasTOTP       bool            `json:"has_totp"`
	RecoveryCodes int64           `json:"recovery_codes_left"`
	Identities    []Identity      `json:"identities"`
	Devices       []Device        `json:"devices"`
	Events        []SecurityEvent `json:"events" doc:"The newest 100"`
}

// Identity is an account of mine at a sign-in provider.
type Identity struct {
	Provider string `json:"provider"`
	Label    string `json:"label"`
}

// Device is a login of mine.
type Device struct {
	ID         id.ID     `json:"id"`
	Name       string    `json:"name" doc:"Empty for a program"`
	Address    string    `json:"address"`
	SignedInAt time.Time `json:"signed_in_at"`
	Current    bool      `json:"current"`
}

// SecurityEvent is one line of my security log.
type SecurityEvent struct {
	Kind    string    `json:"kind"`
	Detail  string    `json:"detail"`
	Device  string    `json:"device"`
	Address string    `json:"address"`
	At      time.Time `json:"at"`
}

func client(ctx context.Context, proof CaptchaProof) account.Client {
	return account.Client{
		Viewer: server.Viewer(ctx), UserAgent: server.UserAgent(ctx),
		Captcha: captcha.Proof{Challenge: proof.CaptchaID, Answer: proof.Captcha},
	}
}

// handleAsClient adds a route that takes a body and answers 204.
func handleAsClient[T any](a *API, op operation, do func(context.Context, account.Client, T) error) {
	handle(a, op, func(ctx context.Context, _ access.Viewer, in *withBody[T]) (*none, error) {
		return &none{}, do(ctx, client(ctx, CaptchaProof{}), in.Body)
	})
}

func (a *API) recoveryRoutes() {
	handle(a, anonymous("get-captcha", "GET /captcha", "Get a new captcha"),
		func(context.Context, access.Viewer, *none) (*reply[Challenge], error) {
			name := a.Captchas.Challenge()
			at := a.baseURL + "/captcha/" + name
			return &reply[Challenge]{Challenge{ID: name, ImageURL: at + "/image.png", AudioURL: at + "/audio.wav"}}, nil
		})
	a.file("GET /captcha/{id}/image.png", "image/png", func(r *http.Request) ([]byte, error) {
		return a.Captchas.Image(r.PathValue("id"))
	})
	a.file("GET /captcha/{id}/audio.wav", "audio/wav", func(r *http.Request) ([]byte, error) {
		if r.URL.Query().Get("lang") == "zh" {
			return a.Captchas.Audio(r.PathValue("id"), "zh")
		}
		return a.Captchas.Audio(r.PathValue("id"), "en")
	})

	handleAsClient(a, forAnyone("send-code", "POST /auth/codes", "Send a verification code"),
		func(ctx context.Context, _ account.Client, b CodeRequest) error {
			return a.Accounts.SendCode(ctx, client(ctx, b.CaptchaProof), b.Purpose, b.To, b.Language)
		})
	handleAsClient(a, anonymous("activate", "POST /auth/activate", "Activate an account"),
		func(ctx context.Context, _ account.Client, b Activation) error {
			_, err := a.Accounts.Activate(ctx, b.Token)
			return err
		})
	handleAsClient(a, anonymous("reset-password", "POST /auth/reset", "Set a password by a code, and end all logins"),
		func(ctx context.Context, c account.Client, b CodeProof) error {
			return a.Accounts.ResetPassword(ctx, c, b.To, b.Code, b.Password)
		})
}

func (a *API) securityRoutes() {
	handle(a, forMembers("get-security", "GET /me/security", "Get my devices, providers and security log"),
		oneOfViewer(a.Accounts.Security, securityOf))
	handle(a, forMembers("sign-out-device", "DELETE /me/devices/{id}",
		"End a login of mine; with the id others, all but this one"),
		func(ctx context.Context, _ access.Viewer, in *ByID) (*none, error) {
			if in.id() == 0 && in.ID != "others" {
				return nil, fault.ErrNotFound
			}
			return &none{}, a.Accounts.SignOutDevice(ctx, client(ctx, CaptchaProof{}), in.id())
		})
	handle(a, forMembers("unlink-provider", "DELETE /me/identities/{id}", "Unlink github, qq or oidc"),
		func(ctx context.Context, _ access.Viewer, in *ByID) (*none, error) {
			if !slices.Contains([]string{"github", "qq", "oidc"}, in.ID) {
				return nil, fault.ErrNotFound
			}
			return &none{}, a.Accounts.Unlink(ctx, client(ctx, CaptchaProof{}), in.ID)
		})
	handleAsClient(a, forMembers("change-contact", "PUT /me/contact",
		"Take the address or number that a code was sent to"),
		func(ctx context.Context, c account.Client, b CodeProof) error {
			return a.Accounts.ChangeContact(ctx, c, b.To, b.Code, b.Password)
		})
	a.download(forMembers("export-me", "GET /me/export", "Get all that I have put on the site, as a zip"),
		"plaza-export.zip",
		func(r *http.Request) (server.Download, error) {
			return a.Takeout.Export(r.Context(), server.Viewer(r.Context()))
		})
	handleAsClient(a, forMembers("delete-me", "POST /me/delete", "Delete my account for good").endingLogin(),
		func(ctx context.Context, c account.Client, b Reconfirmation) error {
			return a.Accounts.Delete(ctx, c.Viewer, b.Password)
		})

	handle(a, forMembers("begin-totp", "POST /me/totp", "Get a secret for an authenticator"),
		func(ctx context.Context, v access.Viewer, in *withBody[Reconfirmation]) (*reply[Authenticator], error) {
			return oneOf(func(x account.Authenticator) Authenticator { return Authenticator(x) })(
				a.Accounts.BeginTOTP(ctx, v, in.Body.Password))
		})
	handle(a, forMembers("enable-totp", "POST /me/totp/enable", "Turn two-step sign-in on"),
		func(ctx context.Context, _ access.Viewer, in *withBody[TOTPProof]) (*reply[RecoveryCodes], error) {
			return oneOf(func(codes []string) RecoveryCodes { return RecoveryCodes{codes} })(
				a.Accounts.EnableTOTP(ctx, client(ctx, CaptchaProof{}), in.Body.TOTP))
		})
	handleAsClient(a, forMembers("disable-totp", "POST /me/totp/disable", "Turn two-step sign-in off"),
		func(ctx context.Context, c account.Client, b TOTPProof) error {
			return a.Accounts.DisableTOTP(ctx, c, b.TOTP)
		})
}

func securityOf(s *account.Security) Security {
	return Security{
		HasPassword: s.HasPassword, HasTOTP: s.HasTOTP, RecoveryCodes: s.RecoveryCodes,
		Identities: each(s.Identities, func(x account.Identity) Identity { return Identity(x) }),
		Devices:    each(s.Devices, func(x account.Device) Device { return Device(x) }),
		Events:     each(s.Events, func(x account.SecurityEvent) SecurityEvent { return SecurityEvent(x) }),
	}
}
