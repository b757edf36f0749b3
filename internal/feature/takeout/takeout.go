// Package takeout gives a member all that they have put on the site, as one zip. Each feature registers its own part.
package takeout

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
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

// Archive is one member's zip while it is being written.
type Archive struct {
	Viewer access.Viewer
	// Written has the ids of things that two parts could write, once the first has done so.
	Written map[id.ID]bool

	zip      *zip.Writer
	modified time.Time
}

// Record is one JSON object of an export. An id that is 0, such as the parent of a top-level comment, is left out.
type Record = map[string]any

func withoutAbsentIDs(r Record) Record {
	maps.DeleteFunc(r, func(_ string, value any) bool { return value == id.ID(0) })
	return r
}

// Create starts the next file.
func (a *Archive) Create(name string) (io.Writer, error) {
	return a.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: a.modified})
}

// Copy adds a file that is compressed already, such as a picture.
func (a *Archive) Copy(name string, content io.Reader) error {
	w, err := a.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store, Modified: a.modified})
	if err != nil {
		return err
	}
	_, err = io.Copy(w, content)
	return err
}

// WriteJSON adds a file that holds one value.
func (a *Archive) WriteJSON(name string, value any) error {
	w, err := a.Create(name)
	if err != nil {
		return err
	}
	if r, isRecord := value.(Record); isRecord {
		value = withoutAbsentIDs(r)
	}
	return json.NewEncoder(w).Encode(value)
}

// WriteList adds a file that holds a JSON array, a page of rows at a time. next returns the rows after the last one
// that it gave, or the first rows when last is zero.
func WriteList[Row any](a *Archive, name string, next func(last Row) ([]Row, error), record func(Row) Record) error {
	w, err := a.Create(name)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	fmt.Fprint(out, "[\n")
	separator := " "
	err = page.Walk(next, func(rows []Row) error {
		for _, row := range rows {
			fmt.Fprint(out, separator)
			if err := encoder.Encode(withoutAbsentIDs(record(row))); err != nil {
				return err
			}
			separator = ","
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	fmt.Fprint(out, "]\n")
	return out.Flush()
}
