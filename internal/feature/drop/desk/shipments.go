package desk

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/sheet"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/limit"
)

var (
	errTwoNumbers = fault.New(fault.Invalid, "two_tracking_numbers",
		"Row {other} has another tracking number for the same order. Keep one of them.")
	errSharedNumber = fault.New(fault.Invalid, "shared_tracking_number",
		"Another buyer's order has the same tracking number in this file. Give each their own.")

	shipmentUploads = limit.Rule{Name: "shipment-upload", Count: 60, Per: 10 * time.Minute}
)

// Shipments takes files of tracking numbers for one drop.
type Shipments struct {
	desk *Service
	drop id.ID
}

// Shipments returns the importer of a drop that the viewer manages.
func (s *Service) Shipments(ctx context.Context, v access.Viewer, dropID id.ID) (Shipments, error) {
	_, err := s.drops.Managed(ctx, v, dropID)
	return Shipments{desk: s, drop: dropID}, err
}

// ReserveImport waits for room to hold a file in memory. Call it before reading the file, and call release afterwards.
func (s Shipments) ReserveImport(ctx context.Context, v access.Viewer) (release func(), err error) {
	if err := s.desk.limits.Admit(shipmentUploads, v); err != nil {
		return nil, err
	}
	return s.desk.uploads.Acquire(ctx, sheet.MaxImportBytes)
}

// Import ships the orders for which a file has a tracking number. A bad row is reported, and the others are done.
func (s Shipments) Import(
	ctx context.Context, v access.Viewer, file []byte, opts sheet.ImportOptions,
) (*sheet.Report, error) {
	lines, err := readShipments(file, opts)
	if err != nil {
		return nil, err
	}
	for _, l := range lines {
		if err := s.checkRounding(ctx, l); err != nil {
			return nil, err
		}
	}
	wanted, err := s.oneBuyerPerParcel(ctx, onePerOrder(lines))
	if err != nil {
		return nil, err
	}
	batch := drop.Batch{Action: drop.ShipAction}
	for _, l := range wanted {
		batch.Tasks = append(batch.Tasks, l.Task)
	}
	outcomes, err := s.desk.run(ctx, v, s.drop, batch)
	if err != nil {
		return nil, err
	}
	for i, outcome := range outcomes {
		wanted[i].Outcome = outcome
	}
	report := &sheet.Report{}
	for _, l := range lines {
		switch {
		case l.Refusal != nil:
			report.Fail(l.row, l.Refusal)
		case l.Changed:
			report.Imported++
		default:
			report.Skipped++
		}
	}
	return report, nil
}

// checkRounding refuses numbers that end as a spreadsheet's rounding leaves them, unless the orders bear them out.
func (s Shipments) checkRounding(ctx context.Context, l *line) error {
	q := store.New(s.desk.db)
	if l.Refusal == nil && l.orderDoubt != nil {
		// Orders that were placed together have neighbouring numbers, so one can be rounded to another.
		reach := id.ID(math.Pow10(len(l.Order.String()) - spreadsheetDigits))
		near, err := q.OrdersBetween(ctx, store.OrdersBetweenParams{Low: l.Order - reach, High: l.Order + reach})
		if err != nil {
			return fmt.Errorf("read the neighbouring orders: %w", err)
		}
		if !slices.Equal(near, []id.ID{l.Order}) {
			l.Refusal = l.orderDoubt
		}
	}
	if l.Refusal == nil && l.trackingDoubt != nil {
		stored, err := q.Orders(ctx, []id.ID{l.Order})
		if err != nil {
			return fmt.Errorf("read the order: %w", err)
		}
		if len(stored) == 0 || stored[0].DropID != s.drop || stored[0].Tracking != l.Parcel.Tracking {
			l.Refusal = l.trackingDoubt
		}
	}
	return nil
}

// onePerOrder returns the first line of each order that is to be shipped. It refuses all lines of an order that has two
// tracking numbers, since nothing says which is right.
func onePerOrder(lines []*line) (wanted []*line) {
	first, rival := map[id.ID]*line{}, map[id.ID]*line{}
	usable := slices.DeleteFunc(slices.Clone(lines), func(l *line) bool {
		return l.Refusal != nil || l.Parcel.Tracking == ""
	})
	for _, l := range usable {
		if first[l.Order] == nil {
			first[l.Order] = l
		} else if first[l.Order].Parcel.Tracking != l.Parcel.Tracking {
			rival[l.Order] = l
		}
	}
	for _, l := range usable {
		other := rival[l.Order]
		if l.Parcel.Tracking != first[l.Order].Parcel.Tracking {
			other = first[l.Order]
		}
		if other != nil {
			l.Refusal = errTwoNumbers.With("other", other.row)
		} else if l == first[l.Order] {
			wanted = append(wanted, l)
		}
	}
	return wanted
}

// oneBuyerPerParcel refuses a tracking number that stands beside orders of different buyers, as a spreadsheet's filling
// down leaves it. One buyer's orders may share a parcel.
func (s Shipments) oneBuyerPerParcel(ctx context.Context, lines []*line) ([]*line, error) {
	byNumber := map[string][]*line{}
	for _, l := range lines {
		byNumber[l.Parcel.Tracking] = append(byNumber[l.Parcel.Tracking], l)
	}
	for _, sharing := range byNumber {
		if len(sharing) == 1 {
			continue
		}
		buyers, err := store.New(s.desk.db).CountBuyers(ctx, store.CountBuyersParams{
			DropID: int64(s.drop), IDs: id.Map(sharing, func(l *line) id.ID { return l.Order }),
		})
		if err != nil {
			return nil, fmt.Errorf("count the buyers of a parcel: %w", err)
		}
		for _, l := range sharing {
			if buyers > 1 {
				l.Refusal = errSharedNumber
			}
		}
	}
	return slices.DeleteFunc(lines, func(l *line) bool { return l.Refusal != nil }), nil
}
