// Package mail sends email and text messages. A letter is queued in the transaction
// of its cause, goes out through the outbox, and is tried until it is out of date.
package mail

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/keyring"
	"plaza/internal/infra/mail/internal/store"
	"plaza/internal/infra/outbox"
)

const (
	sendTimeout = 10 * time.Second
	// urgentLife tells codes and one-time links, which someone is waiting for, from notices, which keep for days.
	urgentLife = 24 * time.Hour
	// A failed letter waits half its age, within these bounds.
	minWait, maxWait = 2 * time.Second, 10 * time.Minute
	sealLabel        = "letter"
)

// errRefused marks a failure that trying again cannot mend.
var errRefused = errors.New("refused for good")

// Message is one message. Its JSON is stored.
type Message struct {
	To       string   `json:"to"` // an email address, or a phone number with its +
	Site     string   `json:"site"`
	Language string   `json:"language"`
	Subject  string   `json:"subject"`
	Lines    []string `json:"lines"` // paragraphs of plain text
	Code     string   `json:"code,omitempty"`
	Button   string   `json:"button,omitempty"`
	URL      string   `json:"url,omitempty"`
}

// Sender takes letters to their recipients.
type Sender interface {
	Send(ctx context.Context, letter id.ID, l Message) error
}

// Queue queues letters and has them carried.
type Queue struct {
	db         *db.DB
	outbox     *outbox.Outbox
	sealer     *keyring.Sealer
	email, sms Sender
}

// New returns the office. sms may be nil.
func New(database *db.DB, events *outbox.Outbox, sealer *keyring.Sealer, email, sms Sender) *Queue {
	o := &Queue{db: database, outbox: events, sealer: sealer, email: email, sms: sms}
	// A batch of these classes is one letter.
	outbox.Subscribe(events, outbox.Code, "mail.send", func(ctx context.Context, due []event.CodeDue) error {
		return o.send(ctx, due[0].Letter)
	})
	outbox.Subscribe(events, outbox.Mail, "mail.send", func(ctx context.Context, due []event.MailDue) error {
		return o.send(ctx, due[0].Letter)
	})
	return o
}

// Enqueue has a letter sent if tx commits. It is given up once its life is over. A letter with a life of
// a day or less does not queue behind the others.
func (o *Queue) Enqueue(ctx context.Context, tx *db.Tx, l Message, life time.Duration) error {
	sealed, err := o.sealer.Seal(sealLabel, l)
	if err != nil {
		return err
	}
	row := store.InsertParams{
		ID: tx.NewID(), Sealed: sealed, CreatedAt: tx.Now(), ExpiresAt: tx.Now() + life.Milliseconds(),
	}
	if err := store.New(tx).Insert(ctx, row); err != nil {
		return fmt.Errorf("store the mail: %w", err)
	}
	if life <= urgentLife {
		return o.outbox.Emit(ctx, tx, event.CodeDue{Letter: row.ID})
	}
	return o.outbox.Emit(ctx, tx, event.MailDue{Letter: row.ID})
}

// DropCodes deletes the queued letters that hold a code or a one-time link.
func DropCodes(ctx context.Context, tx *db.Tx) error {
	return store.New(tx).DeleteShortLived(ctx, urgentLife.Milliseconds())
}

// send makes one attempt. A letter that fails is never parked, since an outage of hours is no reason to stop trying.
func (o *Queue) send(ctx context.Context, letter id.ID) error {
	row, err := store.New(o.db).Letter(ctx, letter)
	if db.IsAbsent(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("load the letter: %w", err)
	}
	failure := o.deliver(ctx, row)
	if failure != nil && !errors.Is(failure, errRefused) {
		age := o.db.Now().Sub(db.Time(row.CreatedAt))
		return outbox.RetryAfter(min(max(age/2, minWait), maxWait), fmt.Errorf("a letter was not sent: %w", failure))
	}
	err = o.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).Delete(ctx, row.ID) })
	if err != nil {
		return fmt.Errorf("delete the letter: %w", err)
	}
	if failure != nil {
		return outbox.GiveUp(fmt.Errorf("a letter is given up: %w", failure))
	}
	return nil
}

func (o *Queue) deliver(ctx context.Context, row store.Letter) error {
	if row.ExpiresAt <= o.db.Now().UnixMilli() {
		return fmt.Errorf("%w: it went out of date before it could be sent", errRefused)
	}
	var l Message
	err := o.sealer.Open(sealLabel, row.Sealed, &l)
	if err != nil {
		return fmt.Errorf("%w: it cannot be decrypted: %w", errRefused, err)
	}
	sender := o.email
	if !strings.Contains(l.To, "@") {
		sender = o.sms
	}
	if sender == nil {
		return fmt.Errorf("%w: it is for a phone, and no SMS webhook is set", errRefused)
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	return sender.Send(ctx, row.ID, l)
}
