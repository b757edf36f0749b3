// Package takeout gives a member all that they have put on the site, as one zip. Each feature registers its own part.
package takeout

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/infra/limit"
)

var exports = limit.Rule{Name: "takeout", Count: 5, Per: time.Hour}

// Part writes one feature's files into a member's archive.
type Part func(ctx context.Context, a *Archive) error

// Service is the registry of parts.
type Service struct {
	limits *limit.Limiter
	now    func() time.Time
	parts  []Part
	tables map[string]string
}

// New returns a service without parts.
func New(limits *limit.Limiter, now func() time.Time) *Service {
	return &Service{limits: limits, now: now, tables: map[string]string{}}
}

// Register adds a part, which exports a member's rows of the tables. Parts run last to first, so that a post can put
// its uploads beside it before media writes the rest.
func (s *Service) Register(part Part, tables ...string) {
	s.parts = append(s.parts, part)
	s.Omit("", tables...)
}

// Omit declares tables that refer to members but are not exported, and why.
func (s *Service) Omit(reason string, tables ...string) {
	for _, table := range tables {
		s.tables[table] = reason
	}
}

// Table reports whether a table is registered and, if it is omitted, why.
func (s *Service) Table(name string) (omitted string, registered bool) {
	omitted, registered = s.tables[name]
	return omitted, registered
}

// Export returns a function that streams the viewer's zip.
func (s *Service) Export(ctx context.Context, v access.Viewer) (func(io.Writer) error, error) {
	if err := s.limits.Admit(exports, v); err != nil {
		return nil, err
	}
	return func(w io.Writer) error {
		a := &Archive{Viewer: v, Written: map[id.ID]bool{}, zip: zip.NewWriter(w), modified: s.now()}
		for _, part := range slices.Backward(s.parts) {
			if err := part(ctx, a); err != nil {
				return fmt.Errorf("export a member's data: %w", err)
			}
		}
		return a.zip.Close()
	}, nil
}
