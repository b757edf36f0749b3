package account

import (
	"cmp"
	"context"
	"net/mail"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// MaxEmail is the longest address that SMTP can carry.
const MaxEmail = 254

var (
	errUsernameTaken = fault.New(fault.Conflict, "username_taken", "That username is taken. Choose another.").On("username")
	errEmailTaken    = fault.New(fault.Conflict, "email_taken", "An account with that email exists. Sign in instead.").On("email")
	errEmail         = fault.New(fault.Invalid, "invalid_email", "Enter an email address like name@example.com.").On("email")

	signUpsByAddress = limit.Rule{Name: "sign-up", Count: 30, Per: time.Hour}
)

// Application is what someone fills in to join.
type Application struct {
	Username, Email, Password string
	Language                  string // optional
}

// Standing is what only the operator can give a new account.
type Standing struct {
	Role   access.Role
	Sample bool
}

// SignUp makes an ordinary member, also when it is the site's first.
func (s *Service) SignUp(ctx context.Context, v access.Viewer, app Application) (*Member, error) {
	row, err := newMember(app, Standing{Role: access.Member})
	if err != nil {
		return nil, err
	}
	if err := s.limits.Take(signUpsByAddress, limit.Address(v.Address)); err != nil {
		return nil, err
	}
	return s.create(ctx, row, app.Password, nil)
}

// Add makes an account on the operator's word.
func (s *Service) Add(ctx context.Context, app Application, standing Standing) (*Member, error) {
	row, err := newMember(app, standing)
	if err != nil {
		return nil, err
	}
	return s.create(ctx, row, app.Password, nil)
}

func newMember(app Application, standing Standing) (store.InsertMemberParams, error) {
	name, nameErr := text.ParseUsername(app.Username)
	email, emailErr := parseEmail(app.Email)
	if err := cmp.Or(nameErr, emailErr, checkPassword("password", app.Password), checkLanguage(app.Language)); err != nil {
		return store.InsertMemberParams{}, err
	}
	return store.InsertMemberParams{
		Username: name.String(), UsernameKey: name.Key(), DisplayName: name.String(),
		Email: db.Null(&email), EmailKey: db.Null(new(text.Fold(email))),
		Language: app.Language, Role: standing.Role, Sample: standing.Sample,
	}, nil
}

func parseEmail(s string) (string, error) {
	s = strings.TrimSpace(s)
	if err := text.Check("email", s, MaxEmail); err != nil {
		return "", err
	}
	// SMTP counts bytes, and so does an index, in which the folded form can be far longer.
	if parsed, err := mail.ParseAddress(s); err != nil || parsed.Address != s || len(text.Fold(s)) > MaxEmail {
		return "", errEmail
	}
	return s, nil
}

// create stores a member. If permit is given, it must succeed in the same
// transaction.
func (s *Service) create(ctx context.Context, row store.InsertMemberParams, password string, permit func(*db.Tx) error) (*Member, error) {
	hash, err := s.hasher.hash(ctx, password)
	if err != nil {
		return nil, err
	}
	row.PasswordHash = db.Null(&hash)
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		if permit != nil {
			if err := permit(tx); err != nil {
				return err
			}
		}
		row.ID, row.CreatedAt = tx.NewID(), tx.Now()
		switch added, err := store.New(tx).InsertMember(ctx, row); {
		case err != nil:
			return err
		case added == 0:
			return whatIsTaken(ctx, tx, row.UsernameKey)
		}
		return s.changed(ctx, tx, row.ID, row.UsernameKey)
	})
	if err != nil {
		return nil, err
	}
	return s.Member(ctx, row.ID)
}

func whatIsTaken(ctx context.Context, tx *db.Tx, usernameKey string) error {
	if _, err := store.New(tx).MemberIDByUsername(ctx, usernameKey); err != nil {
		return db.OrAbsent(err, errEmailTaken)
	}
	return errUsernameTaken
}

// changed tells the caches and the other features of a new or edited member.
func (s *Service) changed(ctx context.Context, tx *db.Tx, member id.ID, usernameKeys ...string) error {
	if err := s.names.Forget(ctx, tx, usernameKeys...); err != nil {
		return err
	}
	if err := s.members.Forget(ctx, tx, member); err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.MemberChanged{Member: member})
}
