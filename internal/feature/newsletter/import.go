package newsletter

import (
	"cmp"
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/sheet"
	"plaza/internal/infra/limit"
)

const (
	maxImports  = 1   // at once, since each holds its file in memory
	importBatch = 100 // rows in a transaction, so that other writes get their turn
)

var (
	errImporter = fault.New(fault.Forbidden, "import_not_allowed",
		"Only sellers and admins can import subscribers, since mail that nobody asked for harms the whole site.")

	imports = limit.Rule{Name: "subscriber-import", Count: 30, Per: time.Hour}
)

// MayImport returns why the viewer cannot import subscribers, or nil.
func MayImport(v access.Viewer) error {
	if !v.Role.Sells() {
		return errImporter.Unless(v.Require())
	}
	return v.May(access.Publish)
}

// ReserveImport waits for room to hold a file in memory. Call it before reading the file, and call release once
// nothing holds the file or a reply made of it.
func (s *Service) ReserveImport(ctx context.Context, v access.Viewer) (release func(), err error) {
	err = MayImport(v)
	if err != nil {
		return nil, err
	}
	err = s.limits.Admit(imports, v)
	if err != nil {
		return nil, err
	}
	return s.imports.Acquire(ctx, sheet.MaxImportBytes)
}

// Import adds the addresses in a CSV file to the viewer's list, without mailing them. A bad row is reported and the
// rest go in. Only those who become subscribers count as imported, and a repeat adds nothing.
func (s *Service) Import(
	ctx context.Context, v access.Viewer, file []byte, opts sheet.ImportOptions,
) (*sheet.Report, error) {
	err := MayImport(v)
	if err != nil {
		return nil, err
	}
	l, err := s.openLayout(file, opts)
	if err != nil {
		return nil, err
	}
	report := new(sheet.Report)
	// Those who left go in first, so that an address which the file has both ways is never subscribed.
	for _, subscribed := range []bool{false, true} {
		var batch []entry
		for row := range l.Rows {
			e, err := l.read(row)
			switch {
			case err != nil && subscribed:
				report.Fail(row.Number, err)
			case err == nil && e.subscribed == subscribed:
				batch = append(batch, e)
			}
			if len(batch) == importBatch {
				err = s.storeEntries(ctx, v, batch, report)
				if err != nil {
					return nil, err
				}
				batch = batch[:0]
			}
		}
		err = s.storeEntries(ctx, v, batch, report)
		if err != nil {
			return nil, err
		}
	}
	return report, nil
}

func (s *Service) storeEntries(ctx context.Context, v access.Viewer, batch []entry, report *sheet.Report) error {
	var imported int
	err := s.changeList(ctx, v.ID, func(l lockedList) error {
		imported = 0
		for _, e := range batch {
			added, err := l.merge(ctx, e)
			if err != nil {
				return err
			}
			if added {
				imported++
			}
		}
		return nil
	})
	report.Imported += imported
	report.Skipped += len(batch) - imported
	return err
}

// merge applies a row of a file, which never overrules what someone has chosen on this site.
func (l lockedList) merge(ctx context.Context, e entry) (added bool, err error) {
	if e.address == "" {
		return false, nil
	}
	l.importing = true
	row, err := l.find(ctx, digestOf(e.address))
	switch {
	case err != nil, row.State == Unsubscribed, row.State == moved:
		return false, err
	case row.State == Subscribed && (e.subscribed || row.Source != fromImport):
		return false, nil
	case row.State == Subscribed:
		return false, l.put(ctx, row, Unsubscribed, l.tx.Now())
	}
	if row.State == removed {
		e.since = 0 // their first time on the list has been counted already
	}
	row.Email, row.EmailKey, row.Name, row.Language = string(e.address), e.address.Key(), e.name, e.language
	row.Source, row.SubscribedAt = fromImport, e.since
	if !e.subscribed {
		return false, l.put(ctx, row, Unsubscribed, cmp.Or(e.until, l.tx.Now()))
	}
	return true, l.put(ctx, row, Subscribed, cmp.Or(e.since, l.tx.Now()))
}
