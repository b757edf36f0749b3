package notify

import (
	"context"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/infra/db"
)

// Ruling is what staff did about a member or something of theirs. It does not say who.
type Ruling struct {
	Action, TargetType string // as the staff's log has them
	Target             id.ID
	Reason             string
}

func (s *Service) staffActed(ctx context.Context, events []event.StaffActed) error {
	for _, e := range events {
		err := s.warnBuyers(ctx, e.Action)
		if err != nil {
			return err
		}
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		told, err := store.New(tx).TellOfStaff(ctx, idsOf(events, func(e event.StaffActed) id.ID { return e.Action }))
		hintMade(s, tx, told)
		return err
	})
}

// rulings returns what the moderation notices among some notifications say, by their subject's id.
func (s *Service) rulings(ctx context.Context, rows []store.Notification) (map[id.ID]*Ruling, error) {
	var ids []id.ID
	for _, n := range rows {
		if n.Kind == Moderation {
			ids = append(ids, n.SubjectID)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	found, err := store.New(s.db).Rulings(ctx, ids)
	rulings := make(map[id.ID]*Ruling, len(found))
	for _, r := range found {
		rulings[r.ID] = &Ruling{Action: r.Action, TargetType: r.TargetType, Target: r.TargetID, Reason: r.Detail}
	}
	return rulings, err
}

// eraseMember takes a member's own notifications. What they caused for others goes with its causes.
func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	erased, err := store.New(tx).EraseSomeOfMember(ctx, member)
	if erased == 0 && err == nil {
		err = store.New(tx).EraseSettings(ctx, member)
	}
	return int(erased), err
}
