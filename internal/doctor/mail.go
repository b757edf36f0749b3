package doctor

import (
	"context"
	"math/rand/v2"
	"time"

	"plaza/internal/core/email"
	"plaza/internal/core/id"
	"plaza/internal/core/lang"
	"plaza/internal/feature/upkeep"
	"plaza/internal/infra/mail"
)

// sendTimeout ends before the request that waits for it does.
const sendTimeout = 20 * time.Second

func (d *Doctor) checkMail(ctx context.Context) []finding {
	if d.site.SMTPURL == "" {
		return advice("mail_none", "")
	}
	mailers, _ := d.site.Mailers(d.url) // checkSettings reports the error
	if mailers.Bulk == nil {
		return nil
	}
	defer mailers.Close()
	if err := mailers.Bulk.Probe(ctx); err != nil {
		return problem("mail_failed", string(mailers.Bulk.From()), err)
	}
	return fine("mail_ok", string(mailers.Bulk.From()))
}

// SendTest sends past the queue, so that it can report the server's answer.
func (d *Doctor) SendTest(ctx context.Context, to email.Address, in *lang.Language) upkeep.Finding {
	send := func(ctx context.Context) []finding {
		mailers, err := d.site.Mailers(d.url)
		if err != nil {
			return problem("setting_bad", "", err)
		}
		defer mailers.Close()
		if mailers.Bulk == nil {
			return problem("mail_none", "", nil)
		}
		err = mailers.Bulk.Send(ctx, id.ID(rand.Int64()), mail.Message{
			To: string(to), Site: "Plaza", Language: in.Code, Subject: in.T("mail.test_subject"),
			Lines: []string{in.T("mail.test_line", d.url)},
		})
		if err != nil {
			return problem("mail_failed", string(mailers.Bulk.From()), err)
		}
		return fine("mail_sent", string(to))
	}
	late := problem("mail_unconfirmed", string(to), nil)
	return d.run(ctx, check{"mail", "PLAZA_SMTP_URL", send}, late, sendTimeout)[0]
}
