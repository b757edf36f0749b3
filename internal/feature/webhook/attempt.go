package webhook

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/webhook/internal/store"
	"plaza/internal/infra/db"
)

// retryWaits is the schedule that Standard Webhooks suggests: ten attempts in a little over three days.
var retryWaits = []time.Duration{
	5 * time.Second, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 14 * time.Hour,
	20 * time.Hour, 24 * time.Hour,
}

const (
	// A webhook is stopped when a delivery has had its last attempt, and nothing has arrived for failingTime. It is
	// also stopped when it fails with more than MaxPending deliveries waiting.
	failingTime = 72 * time.Hour
	MaxPending  = 50_000

	statusGone = 410
	maxFailure = 300 // characters
)

// outcome is how an attempt went.
type outcome struct {
	at      time.Time
	took    time.Duration
	status  int    // 0 without an answer
	failure string // why there was none
}

func (o outcome) arrived() bool { return o.status/100 == 2 }

// attempt sends a delivery once. What goes wrong with that is recorded, and is not its error.
func (s *Service) attempt(ctx context.Context, webhook store.Webhook, d store.WebhookDelivery) error {
	trusted, err := store.New(s.db).IsAdmin(ctx, webhook.OwnerID)
	if err != nil {
		return fmt.Errorf("look at a webhook's admin: %w", err)
	}
	if !trusted {
		return s.ifUnchanged(ctx, webhook, func(tx *db.Tx) error { return s.stop(ctx, tx, webhook, OwnerLeft) })
	}
	body, err := s.body(ctx, webhook.OwnerID, d)
	if err == nil && body == nil {
		return s.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).Skip(ctx, d.ID) })
	}
	o := outcome{at: s.db.Now()}
	if err == nil { // a payload that cannot be made is a failed attempt too, or it would hold up all that follow
		o.status, err = s.post(ctx, webhook, MessageID(d.ID), body)
	}
	o.took = s.db.Now().Sub(o.at)
	if err != nil && ctx.Err() != nil { // the server is stopping, which is not the endpoint's fault
		return ctx.Err()
	}
	if err != nil {
		o.failure = text.Excerpt(strings.ReplaceAll(strings.ToValidUTF8(err.Error(), "?"), "\x00", "?"), maxFailure)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTime)
	defer cancel()
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.record(ctx, tx, webhook, d, o) })
}

func (s *Service) post(ctx context.Context, webhook store.Webhook, message string, body []byte) (int, error) {
	header, err := s.sign(webhook, message, s.db.Now(), body)
	if err != nil {
		return 0, err
	}
	return s.opts.Client.Post(ctx, webhook.URL, header, body)
}

// ifUnchanged runs write unless an admin has changed or deleted the webhook since it was read.
func (s *Service) ifUnchanged(ctx context.Context, webhook store.Webhook, write func(*db.Tx) error) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		row, err := store.New(tx).Lock(ctx, webhook.ID)
		if err != nil || row.Version != webhook.Version {
			return db.OrAbsent(err, nil)
		}
		return write(tx)
	})
}

// MessageID is the webhook-id of a delivery, which is the same for all its attempts.
func MessageID(delivery id.ID) string { return "msg_" + delivery.String() }

func (s *Service) record(ctx context.Context, tx *db.Tx, sent store.Webhook, d store.WebhookDelivery, o outcome) error {
	q := store.New(tx)
	webhook, err := q.Lock(ctx, sent.ID)
	if err != nil {
		return db.OrAbsent(err, nil)
	}
	row := store.RecordAttemptParams{
		ID: d.ID, State: Delivered, DueAt: tx.Now(), AttemptedAt: o.at.UnixMilli(), Status: int64(o.status),
		Took: o.took.Milliseconds(), Failure: o.failure,
	}
	if !o.arrived() {
		row.State, row.Failures = Failed, d.Failures+1
	}
	if !o.arrived() && int(d.Failures) < len(retryWaits) && d.EventType != Test {
		wait := retryWaits[d.Failures]
		row.State, row.DueAt = Pending, tx.Now()+(wait+rand.N(wait/10)).Milliseconds()
	}
	if err := q.RecordAttempt(ctx, row); err != nil {
		return fmt.Errorf("record an attempt: %w", err)
	}
	if webhook.URL != sent.URL || webhook.Stopped != "" || d.EventType == Test && !o.arrived() {
		return nil // it says nothing of the address as it is now, or was only a test
	}
	return s.judge(ctx, tx, webhook, o, row.State == Failed)
}

// judge keeps track of how long a webhook has been failing, and stops one that is dead.
func (s *Service) judge(ctx context.Context, tx *db.Tx, webhook store.Webhook, o outcome, lastAttempt bool) error {
	q := store.New(tx)
	switch {
	case o.arrived() && webhook.FailingSince == 0:
		return nil
	case o.arrived():
		return q.SetFailingSince(ctx, store.SetFailingSinceParams{ID: webhook.ID})
	case o.status == statusGone:
		return s.stop(ctx, tx, webhook, Gone)
	case webhook.FailingSince == 0:
		return q.SetFailingSince(ctx, store.SetFailingSinceParams{ID: webhook.ID, FailingSince: tx.Now()})
	case lastAttempt && tx.Now()-webhook.FailingSince >= failingTime.Milliseconds():
		return s.stop(ctx, tx, webhook, Failing)
	}
	return nil
}
