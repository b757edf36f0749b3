package moderation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/account"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/infra/db"
)

// What moderators can do, as the log names it.
const (
	Remove  = "remove"
	Restore = "restore" // also lets through what was held
	Dismiss = "dismiss" // closes a target's reports, and leaves it as it is

	Ban    = "ban"
	Unban  = "unban"
	Mute   = "mute"
	Unmute = "unmute"
	Clear  = "clear" // bans a spammer and removes all they wrote
)

// Action is one entry of the staff's log.
type Action struct {
	ID         id.ID
	By         *account.Member
	Action     string
	TargetType string // empty unless it is about one thing
	Target     id.ID
	Member     *account.Member // whom it concerns, or nil
	Detail     string          // such as the reason
	At         time.Time
}

// Entry is an action on its way into the log.
type Entry struct {
	Action     string
	TargetType string
	TargetID   id.ID
	MemberID   id.ID // whom it concerns
	Detail     string
}

// Act runs an action of staff, logs it and tells the member whom it concerns, all in one transaction. do may complete
// the entry. The caller has checked that the viewer may act.
func (s *Service) Act(ctx context.Context, v access.Viewer, entry Entry, do func(*db.Tx, *Entry) error) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		e := entry // the transaction may run again
		if err := do(tx, &e); err != nil {
			return err
		}
		row := store.InsertActionParams{
			ID: tx.NewID(), StaffID: v.ID, At: tx.Now(),
			Action: e.Action, TargetType: e.TargetType, TargetID: e.TargetID, MemberID: e.MemberID, Detail: e.Detail,
		}
		if err := store.New(tx).InsertAction(ctx, row); err != nil {
			return fmt.Errorf("write the staff's log: %w", err)
		}
		return s.announce(ctx, tx, row.ID, e)
	})
}

// Record logs an action that was taken in a transaction of its own.
func (s *Service) Record(ctx context.Context, v access.Viewer, entry Entry) error {
	return s.Act(context.WithoutCancel(ctx), v, entry, func(*db.Tx, *Entry) error { return nil })
}

// Log lists what staff have done, the latest first.
func (s *Service) Log(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Action], error) {
	if err := v.RequireStaff(); err != nil {
		return page.List[*Action]{}, err
	}
	q := store.New(s.db)
	return page.Fill(s.cursors, req, page.Source[Action]{
		Scope: "staff log", Start: page.Top,
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(q.Log(ctx, store.LogParams{Before: after.ID, N: int64(n)}))
		},
		Load: func(ids []id.ID) ([]*Action, error) {
			rows, err := q.Actions(ctx, ids)
			if err != nil {
				return nil, fmt.Errorf("read actions: %w", err)
			}
			var people []id.ID
			for _, row := range rows {
				people = append(people, row.StaffID, row.MemberID)
			}
			member, err := s.members(ctx, people)
			if err != nil {
				return nil, err
			}
			actions := make([]*Action, len(ids))
			for _, row := range rows {
				actions[slices.Index(ids, row.ID)] = &Action{
					ID: row.ID, By: member(row.StaffID), Action: row.Action, TargetType: row.TargetType,
					Target: row.TargetID, Member: member(row.MemberID), Detail: row.Detail, At: db.Time(row.At),
				}
			}
			return actions, nil
		},
	})
}
