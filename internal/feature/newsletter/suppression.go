package newsletter

import (
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/email"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/infra/db"
)

// liftAction names the lifting of a suppression in the staff's log.
const liftAction = "lift_suppression"

// Suppression is an address that no list mails, because its server has refused it for good.
type Suppression struct {
	ID           id.ID
	Email, Reply string
	CreatedAt    time.Time
}

// Suppressions lists them for staff, the latest first, or only that of one address.
func (s *Service) Suppressions(
	ctx context.Context, v access.Viewer, only string, req page.Request,
) (list page.List[Suppression], err error) {
	err = v.RequireStaff()
	if err != nil {
		return list, err
	}
	var address email.Address
	if only != "" {
		address, err = email.Parse(only)
		if err != nil {
			return list, err
		}
	}
	return newestFirst(s.cursors, req, "suppressions", func(s Suppression) id.ID { return s.ID },
		func(before id.ID, n int64) (all []Suppression, err error) {
			var rows []store.Suppression
			if address == "" {
				rows, err = store.New(s.db).ListSuppressions(ctx, store.ListSuppressionsParams{Before: before, N: n})
			} else {
				rows, err = store.New(s.db).FindSuppression(ctx, address.Key())
			}
			for _, r := range rows {
				all = append(all, Suppression{
					ID: r.ID, Email: r.EmailKey, Reply: r.Reply, CreatedAt: db.Time(r.CreatedAt),
				})
			}
			return all, err
		})
}

// LiftSuppression lets an address be mailed again. The log keeps only its domain, since it is never erased.
func (s *Service) LiftSuppression(ctx context.Context, v access.Viewer, suppression id.ID) error {
	err := v.RequireStaff()
	if err != nil {
		return err
	}
	return s.moderation.Act(ctx, v, moderation.Entry{Action: liftAction}, func(tx *db.Tx, e *moderation.Entry) error {
		address, err := store.New(tx).DeleteSuppression(ctx, suppression)
		e.Detail = "…@" + email.Address(address).Domain()
		return db.OrAbsent(err, fault.ErrNotFound)
	})
}
