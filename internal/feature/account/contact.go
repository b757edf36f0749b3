package account

import (
	"context"
	"database/sql"
	"regexp"
	"strings"

	"plaza/internal/core/email"
	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
)

// MaxEmail is the longest address that SMTP can carry.
const MaxEmail = email.MaxLength

var (
	errPhone = fault.New(fault.Invalid, "invalid_phone",
		"Enter a phone number with its country code, like +86 138 0013 8000.").On("phone")
	errNoSMS = fault.New(fault.Invalid, "phone_not_supported",
		"This site sends no text messages. Use an email address.").On("phone")
	errEmailTaken = fault.New(fault.Conflict, "email_taken", "An account with that email exists. Sign in instead.").
			On("email")
	errPhoneTaken = fault.New(fault.Conflict, "phone_taken",
		"An account with that phone number exists. Sign in instead.").On("phone")

	international = regexp.MustCompile(`^\+[1-9][0-9]{6,14}$`)
	// chineseMobile is how people in China write their own number.
	chineseMobile = regexp.MustCompile(`^1[3-9][0-9]{9}$`)
)

// contact is an email address or a phone number.
type contact struct {
	address string // to send to
	key     string // to compare
}

func (c contact) isPhone() bool { return !strings.Contains(c.key, "@") }

func (c contact) taken() error {
	if c.isPhone() {
		return errPhoneTaken
	}
	return errEmailTaken
}

func parseEmail(typed string) (contact, error) {
	address, err := email.Parse(typed)
	return contact{address: string(address), key: address.Key()}, err
}

func parsePhone(s string) (contact, error) {
	if err := text.Check("phone", s, MaxEmail); err != nil {
		return contact{}, err
	}
	number := strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", ".", "").Replace(text.Fold(s))
	if rest, dialled := strings.CutPrefix(number, "00"); dialled {
		number = "+" + rest
	} else if chineseMobile.MatchString(number) {
		number = "+86" + number
	}
	if !international.MatchString(number) {
		return contact{}, errPhone
	}
	return contact{address: number, key: number}, nil
}

// parseContact reads either kind, if the site can send to it. Its faults name field.
func (s *Service) parseContact(field, typed string) (c contact, err error) {
	if !s.opts.SendsSMS || strings.Contains(text.Fold(typed), "@") {
		c, err = parseEmail(typed)
		if err != nil {
			if _, notPhone := parsePhone(typed); notPhone == nil {
				err = errNoSMS
			}
		}
	} else {
		c, err = parsePhone(typed)
	}
	if err != nil {
		return c, fault.From(err).On(field)
	}
	return c, nil
}

// memberByContact returns the member whose contact it is, with an ID of 0 if there is none.
func memberByContact(ctx context.Context, q db.Querier, c contact) (store.Member, error) {
	member, err := store.New(q).ByContact(ctx, sql.NullString{String: c.key, Valid: true})
	return member, db.OrAbsent(err, nil)
}
