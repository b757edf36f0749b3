package desk

import (
	"context"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/postal"
	"plaza/internal/core/sheet"
	"plaza/internal/feature/drop"
)

var exportColumns = []string{
	"order", "created_at", "state", "username", "name", "amount", "currency", "refund_owed", "code", "note",
	"variant", "quantity", "unit_price", "postage", "awaiting_confirmation",
	"recipient", "phone", "country", "region", "city", "line1", "line2", "postal_code", "address",
	"carrier", "tracking", "shipped_at", "address_changed_at", "withdrawn",
}

// Export returns a function that writes the matching orders of a drop as CSV, the newest first.
func (s *Service) Export(ctx context.Context, v access.Viewer, dropID id.ID, f Filter) (func(io.Writer) error, error) {
	m, err := s.newMatcher(ctx, v, dropID, f)
	if err != nil {
		return nil, err
	}
	return func(w io.Writer) error {
		out, err := sheet.NewWriter(w, exportColumns...)
		if err != nil {
			return err
		}
		for before := page.Top.ID; ; {
			ids, err := s.find(ctx, m, before, 0, scanBatch)
			if err != nil {
				return err
			}
			err = s.eachRow(ctx, v, m.sale, ids, func(o *Row) error {
				if f.State == ToShip && o.Address == (postal.Address{}) { // no courier can take it
					return nil
				}
				return out.Row(exportRow(o)...)
			})
			if err != nil {
				return err
			}
			if len(ids) < scanBatch {
				return out.Flush()
			}
			before = ids[len(ids)-1]
		}
	}, nil
}

func exportRow(o *Row) []string {
	a := o.Address
	var parcel drop.Shipment
	if o.Shipment != nil {
		parcel = *o.Shipment
	}
	return []string{
		"#" + o.ID.String(), // the # keeps a spreadsheet from rounding the number to 15 digits
		timeCell(o.CreatedAt), o.State, o.Buyer.Username, o.Buyer.DisplayName, o.Total.Decimal(), o.Total.Currency,
		strconv.FormatBool(o.Owed), textCell(strings.Join(o.Codes, "\n")), o.Note,
		o.Variant.Name, strconv.FormatInt(o.Quantity, 10), o.Sale.Price.Decimal(), o.Postage.Decimal(),
		strconv.FormatBool(o.AwaitsConfirmation()),
		a.Name, phoneCell(a.Phone), a.Country, a.Region, a.City, textCell(a.Line1), textCell(a.Line2),
		textCell(a.PostalCode), a.OneLine(),
		parcel.Carrier, textCell(parcel.Tracking), timeCell(parcel.At), timeCell(o.AddressChangedAt),
		strconv.FormatInt(o.Withdrawn, 10),
	}
}

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}

// fragile matches what a spreadsheet would change: leading zeros, long numbers, exponents, and dates such as 3-12.
var fragile = regexp.MustCompile(`^(0\d+|\d{12,}|\d+[eE]\d+|\d{1,4}[-/]\d\d?([-/]\d{1,4})?)$`)

// textCell ends such a cell with a tab. A spreadsheet then keeps it as text, and an import trims it like any space.
func textCell(cell string) string {
	if fragile.MatchString(cell) {
		return cell + "\t"
	}
	return cell
}

// phoneCell writes 00 for a leading +, which would start a formula.
func phoneCell(phone string) string {
	if rest, international := strings.CutPrefix(phone, "+"); international {
		phone = "00" + rest
	}
	return textCell(phone)
}
