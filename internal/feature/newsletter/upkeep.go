package newsletter

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/audit"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/traffic"
	"plaza/internal/feature"
	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/infra/db"
)

// DeliveriesKept is how long after its end a mailing remembers its recipients. Its counts stay.
const DeliveriesKept = 30 * day

func (s *Service) registerUpkeep(d feature.Deps) {
	d.Takeout.Register(s.exportAll, "subscribers", "mailings", "post_alerts")
	d.Takeout.Omit("it only counts the subscribers", "subscriber_days")
	d.Erasure.Register("newsletter.erase", eraseMember, "subscribers", "subscriber_days", "mailings", "post_alerts")
	d.Checks.Register(audit.Count("subscribers of member", store.New(d.DB).WrongTotals, s.repairTotal))
	d.Checks.Register(audit.Count("waiting mails of mailing", store.New(d.DB).WrongWaiting, s.repairWaiting))
}

// StopAll is for the copy of the database in a backup. Its mailings may go on after it is made, so a restored site
// must not send them unless their authors ask.
func StopAll(ctx context.Context, tx *db.Tx) error {
	return store.New(tx).StopAll(ctx, store.StopAllParams{StopReason: byRestore, EndedAt: tx.Now()})
}

// tidy deletes what has expired. It also schedules a turn, in case the last one was parked or the rate was raised.
func (s *Service) tidy(ctx context.Context) error {
	err := s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		return store.New(tx).DeleteOldQuotas(ctx, tx.Now()-day.Milliseconds())
	})
	if err != nil {
		return fmt.Errorf("delete old quotas: %w", err)
	}
	err = s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		q := store.New(tx)
		mailing, err := q.OldMailing(ctx, tx.Now()-DeliveriesKept.Milliseconds())
		if err != nil {
			return 0, db.OrAbsent(err, nil)
		}
		deleted, err := q.DeleteDeliveries(ctx, mailing)
		if err != nil || deleted > 0 {
			return deleted, err
		}
		return 1, q.SetExpired(ctx, mailing)
	})
	if err != nil {
		return fmt.Errorf("delete old deliveries: %w", err)
	}
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.scheduleTurn(ctx, tx, time.Time{}) })
}

// eraseMember deletes a creator's list and mailings, and the alerts in both directions. Their own address was taken
// off other lists with their account.
func eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (found int, err error) {
	q := store.New(tx)
	eraseMailing := func(ctx context.Context, member id.ID) (int64, error) {
		rows, err := q.ListMailings(ctx, store.ListMailingsParams{OwnerID: member, Before: page.Top.ID, N: 1})
		if err != nil || len(rows) == 0 {
			return 0, err
		}
		deleted, err := q.DeleteDeliveries(ctx, rows[0].ID)
		if err != nil || deleted > 0 {
			return deleted, err
		}
		return 1, q.DeleteMailing(ctx, rows[0].ID)
	}
	for _, erase := range []func(context.Context, id.ID) (int64, error){
		q.EraseSubscribers, eraseMailing, q.EraseDays, q.EraseAlertsOf, q.EraseAlertsFor,
	} {
		n, err := erase(ctx, member)
		if err != nil || n > 0 {
			return int(n), err
		}
	}
	return 0, nil
}

func (s *Service) repairTotal(ctx context.Context, owner id.ID, by int64) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		return store.New(tx).CountDay(ctx, store.CountDayParams{
			OwnerID: owner, Day: traffic.Day(db.Time(tx.Now())), Gained: max(by, 0), Lost: max(-by, 0),
		})
	})
}

func (s *Service) repairWaiting(ctx context.Context, mailing id.ID, by int64) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		return store.New(tx).AddWaiting(ctx, store.AddWaitingParams{ID: mailing, Added: by})
	})
}
