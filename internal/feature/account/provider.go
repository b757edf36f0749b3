package account

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/feature/filter"
	"plaza/internal/infra/db"
	"plaza/internal/infra/oauth"
)

var (
	errProvider = fault.New(fault.Unauthorized, "provider_failed",
		"{provider} did not confirm who you are. Try again.")
	errProviderEmail = fault.New(fault.Conflict, "provider_email_taken",
		"An account here has your {provider} address. Sign in to that account, and link {provider} in its settings.")
	errLinked = fault.New(fault.Conflict, "provider_linked",
		"That {provider} account is linked already, or you have linked another.")
	errLastAuthMethod = fault.New(fault.Conflict, "last_way_in",
		"This is your only way to sign in. Set a password first.")
)

// Provider is a service through which people can sign in.
type Provider struct {
	oauth.Provider

	Name, Label string // such as github and GitHub
}

// OAuthIntent is why someone is sent to a provider, and what comes after.
type OAuthIntent struct {
	Link       bool   `json:"link"` // to the viewer's account, instead of signing in
	Password   string `json:"-"`    // the viewer's, to link
	Next       string `json:"next"`
	Invitation string `json:"invitation"`
	Language   string `json:"language"`
	Remember   bool   `json:"remember"`
}

// oauthState is kept in a sealed cookie while the browser is at the provider.
type oauthState struct {
	oauth.Attempt
	OAuthIntent

	Member id.ID `json:"member,omitempty"`
}

// Providers lists the providers that the operator has set up.
func (s *Service) Providers() []Provider { return s.opts.Providers }

// Provider returns the one with a name.
func (s *Service) Provider(name string) (Provider, error) {
	if i := slices.IndexFunc(s.opts.Providers, func(p Provider) bool { return p.Name == name }); i >= 0 {
		return s.opts.Providers[i], nil
	}
	return Provider{}, fault.ErrNotFound
}

// BeginOAuth returns a provider's address, and the value of the cookie that FinishOAuth needs. The provider sends it
// back to /auth/NAME/callback.
func (s *Service) BeginOAuth(
	ctx context.Context, v access.Viewer, name string, intent OAuthIntent,
) (address, cookie string, err error) {
	p, err := s.Provider(name)
	if err != nil {
		return "", "", err
	}
	flow := oauthState{
		OAuthIntent: intent,
		Attempt: oauth.Attempt{
			ReturnURL: s.opts.BaseURL + "/auth/" + name + "/callback", State: rand.Text(),
			Verifier: rand.Text() + rand.Text(),
		},
	}
	if intent.Link {
		if err := s.Reconfirm(ctx, v, intent.Password); err != nil {
			return "", "", err
		}
		flow.Member = v.ID
	}
	if err := text.Check("invitation", intent.Invitation, MaxEmail); err != nil {
		return "", "", err
	}
	address, err = p.Address(ctx, flow.Attempt)
	if err != nil {
		return "", "", s.failed(p, err)
	}
	cookie, err = seal(s, "journey "+name, flow)
	return address, cookie, err
}

func (s *Service) failed(p Provider, cause error) error {
	s.opts.Log.Warn("a sign-in provider failed", "provider", p.Name, "error", cause)
	return errProvider.With("provider", p.Label)
}

// FinishOAuth handles the provider's callback. Unless the intent was to link, it returns a ticket to sign in with,
// for an account that it makes if this is the person's first time.
func (s *Service) FinishOAuth(
	ctx context.Context, c Client, name, cookie, state, code string,
) (intent OAuthIntent, ticket string, err error) {
	p, err := s.Provider(name)
	if err != nil {
		return intent, "", err
	}
	flow, err := unseal[oauthState](s, "journey "+name, cookie)
	if err != nil || !hmac.Equal([]byte(state), []byte(flow.State)) || flow.Link && flow.Member != c.ID {
		return intent, "", errTicket
	}
	if code == "" { // they have said no
		return flow.OAuthIntent, "", errProvider.With("provider", p.Label)
	}
	who, err := p.Identify(ctx, flow.Attempt, code)
	if err != nil {
		return flow.OAuthIntent, "", s.failed(p, err)
	}
	err = text.Check("subject", who.Subject, 1000)
	if err != nil {
		return flow.OAuthIntent, "", s.failed(p, err)
	}
	if flow.Link {
		return flow.OAuthIntent, "", s.db.Write(ctx, func(tx *db.Tx) error { return s.link(ctx, tx, c, c.ID, p, who) })
	}
	member, err := store.New(s.db).ByIdentity(ctx, store.ByIdentityParams{Provider: name, Subject: who.Subject})
	if db.IsAbsent(err) && who.ProfileErr != nil { // without their address, a member could get a second account
		return flow.OAuthIntent, "", s.failed(p, who.ProfileErr)
	}
	if db.IsAbsent(err) {
		member, err = s.createFromProvider(ctx, c, p, who, flow.OAuthIntent)
	}
	if err != nil {
		return flow.OAuthIntent, "", err
	}
	ticket, err = s.issueTicket(member, name)
	return flow.OAuthIntent, ticket, err
}

func (s *Service) link(ctx context.Context, tx *db.Tx, c Client, member id.ID, p Provider, who oauth.Identity) error {
	label, _ := text.Line("", cmp.Or(who.Login, who.Name), MaxDisplayName) // one that cannot be stored is left out
	added, err := store.New(tx).InsertIdentity(ctx, store.InsertIdentityParams{
		Provider: p.Name, Subject: who.Subject, MemberID: member, Label: label,
	})
	if added == 0 {
		return errLinked.With("provider", p.Label).Unless(err)
	}
	return logSecurityEvent(ctx, tx, c, member, ProviderLinked, p.Name)
}

// createFromProvider makes the account of someone new. An address that is known here is no proof
// that its account is theirs, so the two are never merged.
func (s *Service) createFromProvider(
	ctx context.Context, c Client, p Provider, who oauth.Identity, intent OAuthIntent,
) (store.Member, error) {
	row := store.InsertMemberParams{Role: access.Member, Activated: true}
	if s.CheckLanguage(intent.Language) == nil {
		row.Language = intent.Language
	}
	if where, err := parseEmail(who.Email); err == nil {
		if err := s.filter.CheckEmail(ctx, where.key); err != nil {
			return store.Member{}, err
		}
		row.Email, row.EmailKey, row.EmailVerified = db.Null(&where.address), db.Null(&where.key), true
	}
	invited, err := s.checkSignUpPolicy(ctx, c.Viewer, &row, intent.Invitation)
	if err != nil {
		return store.Member{}, err
	}
	if err := s.countSignUp(c); err != nil {
		return store.Member{}, err
	}
	allowed := func(name string) bool { return s.filter.Refuse(ctx, filter.Text{Value: name}) == nil }
	login := strings.NewReplacer("-", "_", ".", "_", " ", "_").Replace(who.Login)
	for _, candidate := range []string{
		login, login + "_" + newCode()[:4], p.Name + "_" + newCode(), "member_" + newCode() + newCode(),
	} {
		name, err := text.ParseUsername(candidate)
		if err != nil || !strings.ContainsFunc(candidate, unicode.IsLetter) || !allowed(candidate) {
			continue
		}
		row.Username, row.UsernameKey, row.DisplayName = name.String(), name.Key(), name.String()
		if shown, _ := text.Line("", who.Name, MaxDisplayName); shown != "" && allowed(shown) {
			row.DisplayName = shown
		}
		made, err := s.create(ctx, row, "", func(tx *db.Tx, member id.ID) error {
			if err := invited(tx); err != nil {
				return err
			}
			return s.link(ctx, tx, c, member, p, who)
		})
		switch {
		case err == nil:
			return store.New(s.db).MemberByID(ctx, made.ID)
		case errors.Is(err, errEmailTaken):
			return store.Member{}, errProviderEmail.With("provider", p.Label)
		case !errors.Is(err, errUsernameTaken):
			return store.Member{}, err
		}
	}
	return store.Member{}, errUsernameTaken
}

// Unlink takes a provider off the viewer's account, unless they could not sign in without it.
func (s *Service) Unlink(ctx context.Context, c Client, name string) error {
	if err := s.limits.Admit(profileEdits, c.Viewer); err != nil {
		return err
	}
	if err := text.Check("provider", name, MaxEmail); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		member, err := q.LockRow(ctx, c.ID)
		if err != nil {
			return fmt.Errorf("lock the member: %w", err)
		}
		removed, err := q.DeleteIdentity(ctx, store.DeleteIdentityParams{MemberID: c.ID, Provider: name})
		if removed == 0 {
			return err
		}
		others, err := q.Identities(ctx, c.ID)
		if err != nil {
			return fmt.Errorf("list the member's providers: %w", err)
		}
		// A provider that the site no longer offers cannot be used to sign in.
		others = slices.DeleteFunc(others, func(other store.IdentitiesRow) bool {
			return !slices.ContainsFunc(s.opts.Providers, func(p Provider) bool { return p.Name == other.Provider })
		})
		byCode := member.EmailVerified && s.opts.SendsMail || member.Phone.Valid && s.opts.SendsSMS
		if len(others) == 0 && !member.PasswordHash.Valid && !byCode {
			return errLastAuthMethod
		}
		return logSecurityEvent(ctx, tx, c, c.ID, ProviderUnlinked, name)
	})
}
