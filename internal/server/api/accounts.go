package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/go-jose/go-jose/v4"

	"plaza/internal/core/access"
	"plaza/internal/feature/account"
	"plaza/internal/feature/social"
)

// Me is the viewer's own account.
type Me struct {
	User

	Email         *string   `json:"email"`
	EmailVerified bool      `json:"email_verified"`
	Phone         string    `json:"phone,omitempty"`
	Mute          *Sanction `json:"mute,omitempty"`
	Ban           *Sanction `json:"ban,omitempty" doc:"Only staff can see one"`
	Approved      bool      `json:"approved"`
	Moderation    string    `json:"moderation,omitempty" doc:"held or removed: others do not see the display name, bio, links and pictures"`
	Language      string    `json:"language" doc:"en, zh, or empty to follow the browser"`
	Version       int64     `json:"version"`
}

// Sanction is a ban or a mute.
type Sanction struct {
	Reason string     `json:"reason" doc:"The member sees it"`
	Until  *time.Time `json:"until,omitempty" doc:"Left out if it has no end"`
}

func sanctionOf(s *access.Sanction) Sanction {
	return Sanction{Reason: s.Reason, Until: nonZero(s.Until)}
}

// Tokens prove a login.
type Tokens struct {
	AccessToken  string `json:"access_token"`
	RefreshToken string `json:"refresh_token" doc:"Works once"`
	TokenType    string `json:"token_type" enum:"Bearer"`
	ExpiresIn    int    `json:"expires_in" doc:"Seconds until the access token expires"`
}

// NewAccount is what it takes to join.
type NewAccount struct {
	CaptchaProof

	Username   string  `json:"username" example:"amy"`
	Email      *string `json:"email,omitempty" example:"amy@example.com"`
	Phone      string  `json:"phone,omitempty" doc:"Instead of an email, with a code"`
	Password   string  `json:"password,omitempty" doc:"Optional with a code" example:"correct horse"`
	Code       string  `json:"code,omitempty" doc:"Sent to the email or phone for sign_up; it spares the activation"`
	Invitation string  `json:"invitation,omitempty"`
	Language   string  `json:"language,omitempty" doc:"en or zh, for mail"`
}

// Credentials start a login.
type Credentials struct {
	CaptchaProof

	Login    string  `json:"login,omitempty" doc:"A username, an email or a phone number" example:"amy"`
	Password *string `json:"password,omitempty" example:"correct horse"`
	Code     string  `json:"code,omitempty" doc:"Instead of the password: sent to the login for sign_in"`
	TOTP     string  `json:"totp,omitempty" doc:"From an authenticator, or a recovery code"`
	Ticket   string  `json:"ticket,omitempty" doc:"Instead of all but totp: from a totp_required problem"`

	Restricted bool `json:"restricted,omitempty" doc:"Signs a banned member in, to export, settle orders and leave"`
}

// Renewal asks for new tokens.
type Renewal struct {
	RefreshToken string `json:"refresh_token"`
}

// ProfileChange sets the fields that are given.
type ProfileChange struct {
	Username    *string   `json:"username,omitempty"`
	DisplayName *string   `json:"display_name,omitempty"`
	Bio         *string   `json:"bio,omitempty"`
	Language    *string   `json:"language,omitempty"`
	Links       *[]string `json:"links,omitempty"`
	Version     *int64    `json:"version,omitempty" minimum:"0" maximum:"9007199254740991" doc:"If given and stale, nothing changes and the answer is 409"`
}

// PasswordChange replaces a password.
type PasswordChange struct {
	CurrentPassword string `json:"current_password"`
	NewPassword     string `json:"new_password"`
}

func (a *API) accountRoutes() {
	tokens := oneOf(tokensOf)

	handle(a, anonymous("sign-up", "POST /accounts", "Make an account").created(),
		func(ctx context.Context, _ access.Viewer, in *withBody[NewAccount]) (*reply[User], error) {
			b := in.Body
			if b.Email == nil && b.Phone == "" {
				return nil, errMissing.On("email")
			}
			member, err := a.Accounts.SignUp(ctx, client(ctx, b.CaptchaProof), account.SignUpForm{
				Username: b.Username, Email: *cmp.Or(b.Email, new(string)), Phone: b.Phone, Password: b.Password,
				Code: b.Code, Invitation: b.Invitation, Language: b.Language,
			})
			return oneOf(a.user)(&social.Person{Member: member}, err)
		})
	handle(a, anonymous("sign-in", "POST /auth/login", "Start a login"),
		func(ctx context.Context, _ access.Viewer, in *withBody[Credentials]) (*reply[Tokens], error) {
			b := in.Body
			if b.Password == nil && b.Code == "" && b.Ticket == "" {
				return nil, errMissing.On("password")
			}
			return tokens(a.Accounts.SignInProgram(ctx, client(ctx, b.CaptchaProof), account.Credentials{
				Login: b.Login, Password: *cmp.Or(b.Password, new(string)), Code: b.Code, TOTP: b.TOTP,
				Ticket: b.Ticket, Restricted: b.Restricted,
			}))
		})
	handle(a, anonymous("refresh", "POST /auth/refresh", "Trade a refresh token for a new pair"),
		func(ctx context.Context, _ access.Viewer, in *withBody[Renewal]) (*reply[Tokens], error) {
			return tokens(a.Accounts.Refresh(ctx, in.Body.RefreshToken))
		})
	handle(a, forMembers("sign-out", "POST /auth/logout", "End this login").endingLogin(),
		func(ctx context.Context, v access.Viewer, _ *none) (*none, error) {
			return &none{}, a.Accounts.SignOut(ctx, v)
		})
	handle(a, forMembers("get-me", "GET /me", "Get my account"), oneOfViewer(a.Accounts.Profile, a.me))
	handle(a, forMembers("edit-me", "PATCH /me", "Change my profile"),
		func(ctx context.Context, v access.Viewer, in *withBody[ProfileChange]) (*reply[Me], error) {
			return oneOf(a.me)(a.Accounts.EditProfile(ctx, v, account.ProfileChange(in.Body)))
		})
	handle(a, forMembers("change-password", "PUT /me/password", "Change my password and end my other logins"),
		func(ctx context.Context, _ access.Viewer, in *withBody[PasswordChange]) (*none, error) {
			return &none{}, a.Accounts.ChangePassword(ctx, client(ctx, CaptchaProof{}), in.Body.CurrentPassword,
				in.Body.NewPassword)
		})
}

func (a *API) me(p *account.Profile) Me {
	return Me{
		User: a.user(&social.Person{Member: p.Member}), Email: nonZero(p.Email), EmailVerified: p.EmailVerified,
		Phone: p.Phone, Mute: optional(p.Mute, sanctionOf), Ban: optional(p.Ban, sanctionOf),
		Approved: p.Approved, Moderation: string(p.Moderation), Language: p.Language, Version: p.Version,
	}
}

func tokensOf(t account.Tokens) Tokens {
	return Tokens{
		AccessToken: t.Access, RefreshToken: t.Refresh, TokenType: "Bearer",
		ExpiresIn: int(account.AccessTokenLife.Seconds()),
	}
}

// jwks publishes the keys that verify access tokens, as RFC 7517 describes.
func (a *API) jwks(r *http.Request) ([]byte, error) {
	keys, err := a.Accounts.PublicKeys(r.Context())
	if err != nil {
		return nil, err
	}
	return json.Marshal(jose.JSONWebKeySet{Keys: each(keys, func(k account.PublicKey) jose.JSONWebKey {
		return jose.JSONWebKey{Key: k.Key, KeyID: k.ID, Algorithm: "RS256", Use: "sig"}
	})})
}
