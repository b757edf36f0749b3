// Package mirror keeps a copy of the PostgreSQL index in OpenSearch, and says
// when that copy can answer searches.
//
// The copy follows the original's record of changes, not the outbox. So no job
// waits for it, and it goes on from where it stopped, however long ago that was.
package mirror

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"plaza/internal/infra/index"
	"plaza/internal/infra/index/opensearch"
	"plaza/internal/infra/index/postgres"
)

const (
	// readTimeout is how long a reader waits for one answer.
	readTimeout = 1500 * time.Millisecond
	// maxLag is how long the copy may lack a change, and still answer.
	maxLag = 5 * time.Second
)

// Mirror is the copy. A nil one is never ready, and has nothing to do.
type Mirror struct {
	origin  *postgres.Index
	copy    *opensearch.Index
	breaker *breaker
	log     *slog.Logger
}

// New returns a mirror that owns the copy, without looking at either index yet.
func New(origin *postgres.Index, replica *opensearch.Index, log *slog.Logger) *Mirror {
	m := &Mirror{origin: origin, copy: replica, log: log}
	m.breaker = newBreaker(m.probe, log)
	return m
}

// Close closes the copy.
func (m *Mirror) Close() error {
	if m == nil {
		return nil
	}
	m.breaker.close()
	return m.copy.Close()
}

// Ready reports whether the copy is reachable, complete and up to date, and its edition if so.
func (m *Mirror) Ready(ctx context.Context) (edition int64, ready bool) {
	if m == nil {
		return 0, false
	}
	var (
		state index.State
		at    index.Position
	)
	err := m.read(ctx, func(ctx context.Context) (err error) {
		state, at, err = m.copy.Status(ctx)
		return err
	})
	if err != nil || !state.Complete {
		return 0, false
	}
	// While the original is being refilled, a copy that lags is the better of the two.
	backlog, err := m.origin.Backlog(ctx, at.Edition)
	return state.Edition, err == nil && (backlog.Age <= maxLag || backlog.Rebuilt == 0)
}

// Count implements index.Reader.
func (m *Mirror) Count(
	ctx context.Context, kind index.Kind, terms []string, most int,
) (counted []index.Term, err error) {
	err = m.read(ctx, func(ctx context.Context) error {
		counted, err = m.copy.Count(ctx, kind, terms, most)
		return err
	})
	return counted, err
}

// Search implements index.Reader.
func (m *Mirror) Search(ctx context.Context, kind index.Kind, q index.Query) (matches []index.Match, err error) {
	err = m.read(ctx, func(ctx context.Context) error {
		matches, err = m.copy.Search(ctx, kind, q)
		return err
	})
	return matches, err
}

// Known implements index.Reader.
func (m *Mirror) Known(ctx context.Context, kind index.Kind, words []string) (known []string, err error) {
	err = m.read(ctx, func(ctx context.Context) error {
		known, err = m.copy.Known(ctx, kind, words)
		return err
	})
	return known, err
}

func (m *Mirror) read(ctx context.Context, request func(context.Context) error) error {
	if err := m.breaker.check(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	err := request(ctx)
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) { // a reader who leaves says nothing of the server
		m.breaker.trip(err)
	}
	return err
}

// probe searches too, as a server that is overloaded may still give its state.
func (m *Mirror) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if _, err := m.copy.State(ctx); err != nil {
		return err
	}
	_, err := m.copy.Search(ctx, index.Posts, index.Query{Terms: index.All("plaza"), Limit: 1})
	return err
}
