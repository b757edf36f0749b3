package desk

import (
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/sheet"
)

// Export returns a function that writes all of a drop's orders as CSV, for its seller.
func (s *Service) Export(ctx context.Context, v access.Viewer, drop id.ID) (func(io.Writer) error, error) {
	if _, err := s.drops.Managed(ctx, v, drop); err != nil {
		return nil, err
	}
	return func(w io.Writer) error {
		out, err := sheet.NewWriter(w, "order", "created_at", "state", "username", "name", "amount", "currency",
			"refund_owed", "code", "note")
		if err != nil {
			return err
		}
		req := page.Request{Limit: page.MaxLimit}
		for {
			list, err := s.drops.Orders(ctx, v, drop, "", req)
			if err != nil {
				return err
			}
			for _, o := range list.Items {
				price := o.Total
				// The # keeps a spreadsheet from rounding the number to 15 digits.
				if err := out.Row("#"+o.ID.String(), o.CreatedAt.Format(time.RFC3339), o.State, o.Buyer.Username,
					o.Buyer.DisplayName,
					price.Decimal(), price.Currency, strconv.FormatBool(o.Owed), strings.Join(o.Codes, "\n"), o.Note); err != nil {
					return err
				}
			}
			req.Cursor = list.Next
			if req.Cursor == "" {
				return out.Flush()
			}
		}
	}, nil
}
