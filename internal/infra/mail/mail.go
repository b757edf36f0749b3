// Package mail sends email and text messages. A letter is queued in the transaction
// of its cause, goes out through the outbox, and is tried until it is out of date.
package mail

import (
	"context"
	"errors"
	"log/slog"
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
	// batchTime is how long one job sends before it leaves the rest to another.
	batchTime = 5 * time.Second
	// A failed letter waits half its age, within these bounds.
	minWait, maxWait = 2 * time.Second, 10 * time.Minute
	sealLabel        = "letter"
)

// errRefused marks a failure that trying again cannot mend.
var errRefused = errors.New("refused for good")

// Letter is one message. Its JSON is stored.
type Letter struct {
	To       string   `json:"to"` // an email address, or a phone number with its +
	Site     string   `json:"site"`
	Language string   `json:"language"`
	Subject  string   `json:"subject"`
	Lines    []string `json:"lines"` // paragraphs of plain text
	Code     string   `json:"code,omitempty"`
	Button   string   `json:"button,omitempty"`
	URL      string   `json:"url,omitempty"`
}

// Carrier takes letters to their recipients.
type Carrier interface {
	Carry(ctx context.Context, letter id.ID, l Letter) error
}

// Office queues letters and has them carried.
type Office struct {
	db         *db.DB
	outbox     *outbox.Outbox
	sealer     *keyring.Sealer
	email, sms Carrier
	log        *slog.Logger
}

// New returns the office. sms may be nil.
func New(database *db.DB, events *outbox.Outbox, sealer *keyring.Sealer, email, sms Carrier, log *slog.Logger) *Office {
	o := &Office{db: database, outbox: events, sealer: sealer, email: email, sms: sms, log: log}
	outbox.Subscribe(events, "mail.send", o.send)
	return o
}

// Queue has a letter sent if tx commits. It is given up once its life is over.
func (o *Office) Queue(ctx context.Context, tx *db.Tx, l Letter, life time.Duration) error {
	sealed, err := o.sealer.Seal(sealLabel, l)
	if err != nil {
		return err
	}
	row := store.InsertParams{ID: tx.NewID(), Sealed: sealed, CreatedAt: tx.Now(), ExpiresAt: tx.Now() + life.Milliseconds()}
	if err := store.New(tx).Insert(ctx, row); err != nil {
		return err
	}
	return o.outbox.Emit(ctx, tx, event.LetterDue{Letter: row.ID})
}

// send postpones a letter itself instead of failing, since an outage of hours is
// no reason to park it.
func (o *Office) send(ctx context.Context, events []event.LetterDue) error {
	started := time.Now()
	for _, e := range events {
		row, err := store.New(o.db).Letter(ctx, e.Letter)
		if db.IsAbsent(err) {
			continue
		} else if err != nil {
			return err
		}
		done, wait := false, time.Duration(0)
		if time.Since(started) < batchTime {
			done, wait = o.try(ctx, row), min(max(o.db.Now().Sub(db.Time(row.CreatedAt))/2, minWait), maxWait)
		}
		err = o.db.Write(ctx, func(tx *db.Tx) error {
			if done {
				return store.New(tx).Delete(ctx, row.ID)
			}
			return o.outbox.EmitAt(ctx, tx, e, db.Time(tx.Now()).Add(wait))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// try reports whether the letter needs no further attempt.
func (o *Office) try(ctx context.Context, row store.Letter) (done bool) {
	var l Letter
	err := o.sealer.Open(sealLabel, row.Sealed, &l)
	carrier := o.email
	if !strings.Contains(l.To, "@") {
		carrier = o.sms
	}
	if err != nil || carrier == nil || row.ExpiresAt <= o.db.Now().UnixMilli() {
		o.log.Warn("a letter is given up", "letter", row.ID, "error", err)
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	err = carrier.Carry(ctx, row.ID, l)
	if done = err == nil || errors.Is(err, errRefused); err != nil {
		o.log.Warn("a letter was not sent", "letter", row.ID, "again", !done, "error", err)
	}
	return done
}
