// Package mail sends email and text messages. A message is queued in the transaction
// of its cause, goes out through the outbox, and is tried until it is out of date.
// Bulk mail keeps its own rows, and uses SMTP directly.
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
	// urgentLife is the longest life of a code or a one-time link, which someone is waiting for. Notices live longer.
	urgentLife = 24 * time.Hour
	// A failed message waits half its age, within these bounds.
	minWait, maxWait = 2 * time.Second, 10 * time.Minute
	recordTimeout    = 30 * time.Second
	sealLabel        = "letter"
)

// errPermanent marks a failure that trying again cannot mend.
var errPermanent = errors.New("refused for good")

// Message is an email or a text message. Its JSON is stored.
type Message struct {
	To       string   `json:"to"` // an email address, or a phone number with its +
	Site     string   `json:"site"`
	Language string   `json:"language"`
	Subject  string   `json:"subject"`
	Lines    []string `json:"lines"` // paragraphs of plain text
	Code     string   `json:"code,omitempty"`
	Button   string   `json:"button,omitempty"`
	URL      string   `json:"url,omitempty"`
	Items    []Item   `json:"items,omitempty"`
	// Unsubscribe ends the mail, and its URL takes the one-click POST of RFC 8058.
	Unsubscribe *Item `json:"unsubscribe,omitempty"`
}

// Item is a link with some plain text.
type Item struct {
	Heading string `json:"heading"`
	Text    string `json:"text,omitempty"`
	URL     string `json:"url"`
}

// Sender delivers messages.
type Sender interface {
	Send(ctx context.Context, messageID id.ID, msg Message) error
}

// Queue stores messages, and passes them to a Sender in the background.
type Queue struct {
	db         *db.DB
	outbox     *outbox.Outbox
	sealer     *keyring.Sealer
	email, sms Sender
}

// New returns the queue. sms may be nil.
func New(database *db.DB, events *outbox.Outbox, sealer *keyring.Sealer, email, sms Sender) *Queue {
	q := &Queue{db: database, outbox: events, sealer: sealer, email: email, sms: sms}
	// A batch of these classes is one message.
	outbox.Subscribe(events, outbox.Code, "mail.send", func(ctx context.Context, due []event.CodeDue) error {
		return q.send(ctx, due[0].Letter)
	})
	outbox.Subscribe(events, outbox.Mail, "mail.send", func(ctx context.Context, due []event.MailDue) error {
		return q.send(ctx, due[0].Letter)
	})
	return q
}

// Enqueue has a message sent if tx commits. It is given up once its life is over. A message with a life of
// a day or less does not queue behind the others.
func (q *Queue) Enqueue(ctx context.Context, tx *db.Tx, msg Message, life time.Duration) error {
	sealed, err := q.sealer.Seal(sealLabel, msg)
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
		return q.outbox.Emit(ctx, tx, event.CodeDue{Letter: row.ID})
	}
	return q.outbox.Emit(ctx, tx, event.MailDue{Letter: row.ID})
}

// DropCodes deletes the queued messages that hold a code or a one-time link.
func DropCodes(ctx context.Context, tx *db.Tx) error {
	return store.New(tx).DeleteShortLived(ctx, urgentLife.Milliseconds())
}

// send makes one attempt. A message that fails is never parked, since an outage of hours is no reason to stop trying.
func (q *Queue) send(ctx context.Context, messageID id.ID) error {
	row, err := store.New(q.db).Letter(ctx, messageID)
	if db.IsAbsent(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("load the message: %w", err)
	}
	failure := q.deliver(ctx, row)
	if failure != nil && !errors.Is(failure, errPermanent) {
		age := q.db.Now().Sub(db.Time(row.CreatedAt))
		return outbox.RetryAfter(min(max(age/2, minWait), maxWait), fmt.Errorf("a message was not sent: %w", failure))
	}
	// A slow server may have taken the message after the job's time ran out, and it must not go twice.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	err = q.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).Delete(ctx, row.ID) })
	if err != nil {
		return fmt.Errorf("delete the message: %w", err)
	}
	if failure != nil {
		return outbox.GiveUp(fmt.Errorf("a message is given up: %w", failure))
	}
	return nil
}

func (q *Queue) deliver(ctx context.Context, row store.Letter) error {
	if row.ExpiresAt <= q.db.Now().UnixMilli() {
		return fmt.Errorf("%w: it went out of date before it could be sent", errPermanent)
	}
	var msg Message
	err := q.sealer.Open(sealLabel, row.Sealed, &msg)
	if err != nil {
		return fmt.Errorf("%w: it cannot be decrypted: %w", errPermanent, err)
	}
	sender := q.email
	if !strings.Contains(msg.To, "@") {
		sender = q.sms
	}
	if sender == nil {
		return fmt.Errorf("%w: it is for a phone, and no SMS webhook is set", errPermanent)
	}
	return sender.Send(ctx, row.ID, msg)
}
