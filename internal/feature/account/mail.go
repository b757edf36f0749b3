package account

import (
	"context"
	"maps"
	"time"

	"plaza/internal/core/email"
	"plaza/internal/core/id"
	"plaza/internal/core/lang"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/mail"
)

// noticeLife is how long a notice is worth sending.
const noticeLife = 3 * 24 * time.Hour

// Notice is a mail before its language is known. Its texts are keys in the catalogue of strings.
type Notice struct {
	Subject string
	Lines   []string
	Button  string
	Path    string            // where the button leads, from the site's root
	Data    map[string]string // what the texts name, such as {{.Title}}
	Noun    string            // the key of a word that the texts name as {{.Noun}}
	// Complete, unless nil, adds to the mail what keys cannot say.
	Complete func(*lang.Language, *mail.Message)

	code string
}

// Mail sends a member a notice, if they have an address that is known to be theirs.
func (s *Service) Mail(ctx context.Context, tx *db.Tx, member id.ID, n Notice) error {
	row, err := store.New(tx).MemberByID(ctx, member)
	if err != nil || !row.EmailVerified {
		return db.OrAbsent(err, nil)
	}
	return s.send(ctx, tx, row.Email.String, row.Language, n, noticeLife)
}

// MailStranger sends a notice to an address that need not be a member's.
func (s *Service) MailStranger(ctx context.Context, tx *db.Tx, to email.Address, language string, n Notice) error {
	return s.send(ctx, tx, string(to), language, n, noticeLife)
}

func (s *Service) send(ctx context.Context, tx *db.Tx, to, language string, n Notice, life time.Duration) error {
	name, err := s.policy.NameIn(ctx, tx)
	if err != nil {
		return err
	}
	in := s.strings.Match(language)
	data := map[string]string{"Noun": in.T(n.Noun)}
	maps.Copy(data, n.Data)
	message := mail.Message{
		To: to, Site: name, Language: in.Code, Subject: in.T(n.Subject, data), Code: n.code, Button: in.T(n.Button),
	}
	for _, line := range n.Lines {
		message.Lines = append(message.Lines, in.T(line, data))
	}
	if n.Path != "" {
		message.URL = s.opts.BaseURL + n.Path
	}
	if n.Complete != nil {
		n.Complete(in, &message)
	}
	return s.opts.Mail.Enqueue(ctx, tx, message, life)
}

func activationNotice(token string) Notice {
	return Notice{
		Subject: "mail.activation", Lines: []string{"mail.activation_line", "mail.not_you"},
		Button: "mail.activate", Path: "/activate?token=" + token,
	}
}

func codeNotice(purpose, code string) Notice {
	subject := map[string]string{
		ForSignUp: "mail.code_sign_up", ForSignIn: "mail.code_sign_in", ForReset: "mail.code_reset",
		ForContact: "mail.code_contact",
	}[purpose]
	return Notice{Subject: subject, Lines: []string{subject + "_line", "mail.not_you"}, code: code}
}

var (
	knownNotice = Notice{
		Subject: "mail.known", Lines: []string{"mail.known_line", "mail.not_you"},
		Button: "mail.sign_in", Path: "/signin",
	}
	approvedNotice = Notice{
		Subject: "mail.approved", Lines: []string{"mail.approved_line"}, Button: "mail.sign_in", Path: "/signin",
	}
	rejectedNotice = Notice{Subject: "mail.rejected", Lines: []string{"mail.rejected_line"}}
	changedNotice  = Notice{
		Subject: "mail.changed", Lines: []string{"mail.changed_line"},
		Button: "mail.see_changes", Path: "/settings/security",
	}
)
