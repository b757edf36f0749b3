package audit

import (
	"context"
	"fmt"
)

// Check recomputes one feature's stored counts, and returns those that are off. It reads each count and its facts in
// one statement, so the site may be busy meanwhile.
type Check func(ctx context.Context) ([]Mismatch, error)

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
