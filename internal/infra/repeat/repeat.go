// Package repeat remembers the answers to writes, so that a request which is sent again
// gets the first answer and does no work. It is shared by all nodes through SQL.
package repeat

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/infra/db"
	"plaza/internal/infra/repeat/internal/store"
)

// How long an answer is stored.
const (
	LongLife  = 24 * time.Hour
	ShortLife = 15 * time.Minute
)

// Why a repeat gets no answer.
var (
	ErrRunning = fault.New(fault.Unavailable, "request_in_progress",
		"This was sent already, and is still being worked on. Try again in a moment.").After(time.Second)
	ErrInterrupted = fault.New(fault.Conflict, "request_interrupted",
		"The site was interrupted while it worked on this. Check whether it was done, and if not, send it again.")
	ErrKeyReused = fault.New(fault.Invalid, "idempotency_key_reused",
		"This Idempotency-Key was used for a different request. Make a new key for each write.")
)

// Request is a write that may be sent more than once.
type Request struct {
	Key     []byte // who sent it, and the secret that they chose for it
	Content []byte // a digest of what it asks for
	// Timeout is how long the work can take. A claim that is older belongs to a process that died.
	Timeout time.Duration

	// Receipt, if set, goes to the client with the answer. When a later request brings it
	// back as Previous, the answer has arrived and is deleted.
	Receipt, Previous string
}

// Store holds the answers.
type Store struct {
	db *db.DB
}

// New returns the store.
func New(database *db.DB) *Store { return &Store{db: database} }

// Expire deletes the answers that are no longer given.
func (s *Store) Expire(ctx context.Context) error {
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) { return store.New(tx).Expire(ctx, tx.Now()) })
}

// Claim is the right to do a request's work. It ends with Finish or Release.
type Claim struct {
	db   *db.DB
	id   []byte
	at   int64
	aead cipher.AEAD
}

// Begin returns a claim for a request that is new, and the first answer for one that is not.
func (s *Store) Begin(ctx context.Context, r Request) (*Claim, []byte, error) {
	// The database holds only a hash of the key, so it cannot open its own answers.
	block, err := aes.NewCipher(Digest([]byte("answer"), r.Key, r.Content))
	if err != nil {
		return nil, nil, fmt.Errorf("make the answer's key: %w", err)
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, nil, fmt.Errorf("make the answer's cipher: %w", err)
	}
	claim := &Claim{db: s.db, id: Digest([]byte("id"), r.Key), aead: aead}

	now := s.db.Now().UnixMilli()
	row, err := store.New(s.db).Find(ctx, store.FindParams{KeyHash: claim.id, ExpiresAt: now})
	switch {
	case db.IsAbsent(err):
		if err := claim.take(ctx, r); err != nil {
			return nil, nil, err
		}
		return claim, nil, nil
	case err != nil:
		return nil, nil, fmt.Errorf("look for an earlier request: %w", err)
	case row.Answer != nil:
		answer, err := aead.Open(nil, nil, row.Answer, nil)
		if err != nil {
			return nil, nil, ErrKeyReused
		}
		return nil, answer, nil
	case now-row.ClaimedAt <= r.Timeout.Milliseconds():
		return nil, nil, ErrRunning
	}
	// Nobody knows whether the work was committed. Say so once, and let the next try run.
	claim.at = row.ClaimedAt
	return nil, nil, ErrInterrupted.Unless(claim.Release(ctx))
}

func (c *Claim) take(ctx context.Context, r Request) error {
	var receipt []byte
	if r.Receipt != "" {
		receipt = Digest([]byte(r.Receipt))
	}
	return c.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		c.at = tx.Now()
		claimed, err := q.Claim(ctx, store.ClaimParams{
			KeyHash: c.id, Receipt: receipt, Now: c.at, ExpiresAt: c.at + LongLife.Milliseconds(),
		})
		if err != nil {
			return fmt.Errorf("claim a request: %w", err)
		}
		if claimed == 0 {
			return ErrRunning
		}
		if r.Previous == "" {
			return nil
		}
		if err := q.Retire(ctx, Digest([]byte(r.Previous))); err != nil {
			return fmt.Errorf("delete an answer that has arrived: %w", err)
		}
		return nil
	})
}

// Finish stores the answer for a time.
func (c *Claim) Finish(ctx context.Context, answer []byte, life time.Duration) error {
	sealed := c.aead.Seal(nil, nil, answer, nil)
	err := c.db.Write(ctx, func(tx *db.Tx) error {
		expires := tx.Now() + life.Milliseconds()
		return store.New(tx).Finish(ctx, store.FinishParams{KeyHash: c.id, Answer: sealed, ExpiresAt: expires})
	})
	if err != nil {
		return fmt.Errorf("store a request's answer: %w", err)
	}
	return nil
}

// Release gives up a claim whose work was refused, so that the request can be tried again.
func (c *Claim) Release(ctx context.Context) error {
	err := c.db.Write(ctx, func(tx *db.Tx) error {
		return store.New(tx).Release(ctx, store.ReleaseParams{KeyHash: c.id, ClaimedAt: c.at})
	})
	if err != nil {
		return fmt.Errorf("release a request: %w", err)
	}
	return nil
}

// Digest hashes parts so that bytes cannot move from one part to the next.
func Digest(parts ...[]byte) []byte {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(binary.BigEndian.AppendUint64(nil, uint64(len(part))))
		hash.Write(part)
	}
	return hash.Sum(nil)
}
