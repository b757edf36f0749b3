package link

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/sheet"
	"plaza/internal/feature/account"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// The limits on an import.
const (
	MaxImportBytes = 32 << 20
	MaxImportRows  = 200_000
	// MaxProblems rows are reported one by one. The rest are only counted.
	MaxProblems = 1000

	maxImports  = 2   // at once, since each holds its file in memory
	importBatch = 200 // rows in a transaction, so that other writes get their turn
)

var (
	errManyRows = fault.New(fault.TooLarge, "too_many_rows", "A file may have at most {max} rows. Split it.").
			With("max", MaxImportRows)

	importsByMember = limit.Rule{Name: "link-import", Count: 30, Per: time.Hour, Newcomers: 10}
)

// Report is what came of an import.
type Report struct {
	Imported int
	Skipped  int // the viewer has them already
	Failed   int
	Problems []Problem // by row
}

// Problem is why a row was left out.
type Problem struct {
	Row int // as a spreadsheet numbers it, with the header
	Err error
}

func (r *Report) fail(row int, err error) {
	r.Failed++
	if len(r.Problems) < MaxProblems {
		r.Problems = append(r.Problems, Problem{Row: row, Err: err})
	}
}

// pending is a checked row on its way in.
type pending struct {
	number int
	row    store.Link
}

// ReserveImport waits for room to hold a file in memory. Call it before reading the file, and call release once
// nothing holds the file or a reply made of it.
func (s *Service) ReserveImport(v access.Viewer) (release func(), err error) {
	if err := s.limits.Admit(importsByMember, v); err != nil {
		return nil, err
	}
	select {
	case s.imports <- struct{}{}:
		return func() { <-s.imports }, nil
	case <-time.After(10 * time.Second):
		return nil, fault.ErrBusy
	}
}

// Import adds the links in another shortener's export, or ours, to the viewer's. A bad row is reported and the rest go
// in, and since a repeat adds nothing, an import that broke off can simply be run again.
func (s *Service) Import(ctx context.Context, v access.Viewer, file []byte, opts ImportOptions) (*Report, error) {
	l, err := openLayout(file, opts)
	if err != nil {
		return nil, err
	}
	rows := 0
	for range l.Rows {
		rows++
		if rows > MaxImportRows {
			return nil, errManyRows
		}
	}

	report := &Report{}
	var batch []pending
	for each := range l.Rows {
		row, err := s.prepare(v.ID, l, each)
		if err == nil {
			_, err = s.screen(ctx, v, &row)
		}
		if err != nil {
			report.fail(each.Number, err)
		} else {
			batch = append(batch, pending{each.Number, row})
		}
		rows--
		if len(batch) == importBatch || rows == 0 && len(batch) > 0 {
			if err := s.store(ctx, batch, report); err != nil {
				return nil, err
			}
			batch = batch[:0]
		}
	}
	slices.SortFunc(report.Problems, func(a, b Problem) int { return cmp.Compare(a.Row, b.Row) })
	return report, nil
}

func (s *Service) prepare(owner id.ID, l *layout, each sheet.Row) (store.Link, error) {
	e, err := l.read(each)
	if err != nil {
		return store.Link{}, err
	}
	row := store.Link{
		OwnerID: owner, Custom: e.code != "", Imported: e.clicks, PasswordHash: e.passwordHash,
		CreatedAt: s.db.Now().UnixMilli(),
	}
	if !e.createdAt.IsZero() {
		row.CreatedAt = e.createdAt.UnixMilli()
	}
	if err := s.apply(&row, e.Settings); err != nil {
		return row, err
	}
	if e.passwordHash != "" && !account.IsSecretHash(e.passwordHash) {
		return row, errNotHash
	}
	row.Code, err = parseCode(e.code)
	if !row.Custom { // nothing else would tell a second import that it is there
		twin := row
		twin.State = Active
		row.Digest = digest(twin)
		if row.State != Active || row.MaxClicks > 0 && row.Imported >= row.MaxClicks {
			row.Digest = append(row.Digest, 0) // or shortening its address would return a dead link
		}
	}
	return row, err
}

func (s *Service) store(ctx context.Context, batch []pending, report *Report) error {
	var part Report
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		part = Report{}
		for _, p := range batch {
			stored, fresh, err := s.insert(ctx, tx, p.row)
			taken := errors.Is(err, errTaken)
			switch {
			case fresh && err == nil:
				part.Imported++
			case err == nil || taken && stored.OwnerID == p.row.OwnerID && stored.URL == p.row.URL:
				part.Skipped++
			case taken:
				part.fail(p.number, err)
			default:
				return err
			}
		}
		return nil
	})
	report.Imported += part.Imported
	report.Skipped += part.Skipped
	for _, problem := range part.Problems {
		report.fail(problem.Row, problem.Err)
	}
	return err
}
