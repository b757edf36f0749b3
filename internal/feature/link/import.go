package link

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/sheet"
	"plaza/internal/feature/account"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

const (
	maxImports  = 2   // at once, since each holds its file in memory
	importBatch = 200 // rows in a transaction, so that other writes get their turn
)

var importsByMember = limit.Rule{Name: "link-import", Count: 30, Per: time.Hour, Newcomers: 10}

// pending is a checked row on its way in.
type pending struct {
	number int
	row    store.Link
}

// ReserveImport waits for room to hold a file in memory. Call it before reading the file, and call release once
// nothing holds the file or a reply made of it.
func (s *Service) ReserveImport(ctx context.Context, v access.Viewer) (release func(), err error) {
	if err := s.limits.Admit(importsByMember, v); err != nil {
		return nil, err
	}
	return s.imports.Acquire(ctx, sheet.MaxImportBytes)
}

// Import adds the links in another shortener's export, or ours, to the viewer's. A bad row is reported and the rest go
// in, and since a repeat adds nothing, an import that broke off can simply be run again.
func (s *Service) Import(
	ctx context.Context, v access.Viewer, file []byte, opts sheet.ImportOptions,
) (*sheet.Report, error) {
	l, err := openLayout(file, opts)
	if err != nil {
		return nil, err
	}
	report := &sheet.Report{}
	var batch []pending
	for each := range l.Rows {
		row, err := s.prepare(v.ID, l, each)
		if err == nil {
			_, err = s.screen(ctx, v, &row)
		}
		if err != nil {
			report.Fail(each.Number, err)
		} else {
			batch = append(batch, pending{each.Number, row})
		}
		if len(batch) == importBatch {
			if err := s.store(ctx, batch, report); err != nil {
				return nil, err
			}
			batch = batch[:0]
		}
	}
	if err := s.store(ctx, batch, report); err != nil {
		return nil, err
	}
	slices.SortFunc(report.Problems, func(a, b sheet.Problem) int { return cmp.Compare(a.Row, b.Row) })
	return report, nil
}

func (s *Service) prepare(owner id.ID, l *sheet.Import, each sheet.Row) (store.Link, error) {
	e, err := readEntry(l, each)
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

func (s *Service) store(ctx context.Context, batch []pending, report *sheet.Report) error {
	var part sheet.Report
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		part = sheet.Report{}
		for _, p := range batch {
			stored, fresh, err := s.insert(ctx, tx, p.row)
			taken := errors.Is(err, errTaken)
			switch {
			case fresh && err == nil:
				part.Imported++
			case err == nil || taken && stored.OwnerID == p.row.OwnerID && stored.URL == p.row.URL:
				part.Skipped++
			case taken:
				part.Fail(p.number, err)
			default:
				return err
			}
		}
		return nil
	})
	report.Imported += part.Imported
	report.Skipped += part.Skipped
	for _, problem := range part.Problems {
		report.Fail(problem.Row, problem.Err)
	}
	return err
}
