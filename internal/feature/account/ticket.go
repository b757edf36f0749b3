package account

import (
	"bytes"
	"context"
	"encoding/base64"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account/internal/store"
)

// stepLife is how long a sign-in may pause between its steps.
const stepLife = 10 * time.Minute

var errTicket = fault.New(fault.Unauthorized, "sign_in_expired",
	"This sign-in took too long, or was started in another browser. Start again.")

// ticket says that a member has taken the first step of signing in.
type ticket struct {
	Member   id.ID  `json:"member"`
	Method   string `json:"method"`
	Password []byte `json:"password"` // a hash of its hash, so that a change voids the ticket
}

// envelope wraps what the client keeps between two steps, and can neither read nor change.
type envelope[T any] struct {
	Content T     `json:"content"`
	Expires int64 `json:"expires"`
}

func seal[T any](s *Service, label string, content T) (string, error) {
	sealed, err := s.opts.Tickets.Seal(label, envelope[T]{content, s.db.Now().Add(stepLife).Unix()})
	return base64.RawURLEncoding.EncodeToString(sealed), err
}

func unseal[T any](s *Service, label, encoded string) (T, error) {
	var e envelope[T]
	sealed, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || s.opts.Tickets.Open(label, sealed, &e) != nil || e.Expires < s.db.Now().Unix() {
		return e.Content, errTicket
	}
	return e.Content, nil
}

func (s *Service) issueTicket(member store.Member, method string) (string, error) {
	return seal(s, "ticket", ticket{
		Member: member.ID, Method: method, Password: hashSecret(member.PasswordHash.String),
	})
}

// FirstTicket lets in whoever has made an account in this very request. They may have no
// password, and have spent their code and their captcha.
func (s *Service) FirstTicket(ctx context.Context, made *Member) (string, error) {
	member, err := store.New(s.db).MemberByID(ctx, made.ID)
	if err != nil || s.db.Now().Sub(made.JoinedAt) > time.Minute {
		return "", errTicket.Unless(err)
	}
	if !member.PasswordHash.Valid {
		return s.issueTicket(member, "code")
	}
	return s.issueTicket(member, "password")
}

func (s *Service) redeemTicket(ctx context.Context, encoded string) (member store.Member, method string, err error) {
	t, err := unseal[ticket](s, "ticket", encoded)
	if err != nil {
		return member, "", err
	}
	member, err = store.New(s.db).MemberByID(ctx, t.Member)
	if err != nil || !bytes.Equal(t.Password, hashSecret(member.PasswordHash.String)) {
		return member, "", errTicket.Unless(err)
	}
	return member, t.Method, nil
}
