// Package audit describes what `plaza check` finds.
package audit

import (
	"context"
	"fmt"

	"plaza/internal/core/id"
)

// Mismatch is a stored count that disagrees with its facts.
type Mismatch struct {
	Count          string // such as "likes of post"
	ID             id.ID
	Stored, Actual int64
	// Repair corrects the count by the difference that was found, which stays
	// right even if the site has changed both sides since.
	Repair func(ctx context.Context) error
	// Force is the repair that Repair refuses to make, or nil if it does not refuse.
	Force func(ctx context.Context) error
}

// Refuse has the repairs fail with a reason, unless they are forced.
func Refuse(found []Mismatch, reason error) {
	for i := range found {
		found[i].Force = found[i].Repair
		found[i].Repair = func(context.Context) error { return reason }
	}
}

func (m Mismatch) String() string {
	return fmt.Sprintf("%s %s: stored %d, actually %d", m.Count, m.ID, m.Stored, m.Actual)
}

// Row is what a checking query selects for each count that is off.
type Row = struct {
	ID             id.ID
	Stored, Actual int64
}

// Check recomputes one feature's stored counts, and returns those that are off. It reads each count and its facts in
// one statement, so the site may be busy meanwhile.
type Check func(ctx context.Context) ([]Mismatch, error)

// Count returns the check of one stored count, such as "likes of post". wrong selects those that are off, and adjust
// adds to one of them.
func Count[R ~Row](
	name string, wrong func(context.Context) ([]R, error), adjust func(ctx context.Context, of id.ID, by int64) error,
) Check {
	return func(ctx context.Context) ([]Mismatch, error) {
		rows, err := wrong(ctx)
		if err != nil {
			return nil, fmt.Errorf("recount %s: %w", name, err)
		}
		found := make([]Mismatch, len(rows))
		for i, r := range rows {
			row := Row(r)
			found[i] = Mismatch{
				Count: name, ID: row.ID, Stored: row.Stored, Actual: row.Actual,
				Repair: func(ctx context.Context) error { return adjust(ctx, row.ID, row.Actual-row.Stored) },
			}
		}
		return found, nil
	}
}

// Registry holds the checks of all features.
type Registry struct {
	checks []Check
}

// Register adds a check.
func (r *Registry) Register(check Check) { r.checks = append(r.checks, check) }

// Run runs every check.
func (r *Registry) Run(ctx context.Context) ([]Mismatch, error) {
	var all []Mismatch
	for _, check := range r.checks {
		found, err := check(ctx)
		if err != nil {
			return nil, fmt.Errorf("check the counts: %w", err)
		}
		all = append(all, found...)
	}
	return all, nil
}
