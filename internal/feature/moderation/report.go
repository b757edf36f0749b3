package moderation

import (
	"context"
	"errors"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var (
	errType = fault.ErrChoice.On("target_type").With("choices", "post, comment, user, message, link, drop")

	reports = limit.Rule{Name: "report", Count: 60, Per: time.Hour, Newcomers: 15}
)

// Report tells the moderators of something that the viewer can see, and returns the
// report's id. name is an id or, for a link, its code. A second report of the same
// thing by the same member is the first again, for as long as that is open.
func (s *Service) Report(ctx context.Context, v access.Viewer, targetType, name, reason string) (report id.ID, err error) {
	if err := s.limits.Admit(reports, v); err != nil {
		return 0, err
	}
	if reason, err = text.Block("reason", strings.TrimSpace(reason), MaxReason); text.IsBlank(reason) {
		return 0, text.ErrBlank.On("reason").Unless(err)
	}
	if err := text.Check("target_id", name, MaxReason); err != nil {
		return 0, err
	}
	target, err := s.find(ctx, v, targetType, name)
	if kind := fault.From(err).Kind; kind == fault.NotFound || kind == fault.Gone {
		return 0, fault.ErrNotFound
	} else if err != nil {
		return 0, err
	}
	err = s.db.Write(ctx, func(tx *db.Tx) (err error) {
		report, err = file(ctx, tx, target, v.ID, reason)
		return err
	})
	return report, err
}

// find asks the target's own feature, so that a report reveals nothing that is hidden.
func (s *Service) find(ctx context.Context, v access.Viewer, targetType, name string) (target id.ID, err error) {
	switch target = id.OrNone(name); targetType {
	case access.PostTarget:
		_, err = s.of.Posts.Peek(ctx, v, target)
	case access.CommentTarget:
		if c, _, err := s.of.Comments.Get(ctx, v, target); err != nil || c.Placeholder() {
			return 0, fault.ErrNotFound.Unless(err)
		}
	case access.UserTarget:
		member, err := s.of.Accounts.Member(ctx, target)
		if errors.Is(err, fault.ErrNotFound) {
			member, err = s.of.Accounts.Find(ctx, name)
		}
		if err != nil {
			return 0, err
		}
		target = member.ID
	case access.MessageTarget:
		_, err = s.of.Messages.Get(ctx, v, target)
	case access.LinkTarget:
		target, err = s.of.Links.Identify(ctx, name, v.Address)
	case access.DropTarget:
		_, err = s.of.Drops.Peek(ctx, v, target)
	default:
		err = errType
	}
	return target, err
}

func file(ctx context.Context, tx *db.Tx, target, reporter id.ID, reason string) (id.ID, error) {
	q := store.New(tx)
	t, err := targetIn(ctx, tx, target)
	if err != nil {
		return 0, err
	}
	err = q.InsertReport(ctx, store.InsertReportParams{
		ID: tx.NewID(), TargetType: t.TargetType, TargetID: target, AuthorID: t.AuthorID, ReporterID: reporter, Reason: reason, Excerpt: wording(t), CreatedAt: tx.Now(),
	})
	if err != nil {
		return 0, err
	}
	row, err := q.OpenReport(ctx, store.OpenReportParams{TargetID: target, ReporterID: reporter})
	return row.ID, err
}

func targetIn(ctx context.Context, q db.Querier, target id.ID) (store.TargetsRow, error) {
	rows, err := store.New(q).Targets(ctx, db.IDs{target})
	if len(rows) == 0 {
		return store.TargetsRow{}, fault.ErrNotFound.Unless(err)
	}
	return rows[0], nil
}

func wording(t store.TargetsRow) string {
	return strings.TrimSpace(t.Title + "\n" + strings.TrimSpace(t.Body))
}

// held puts what a filter has kept back into the queue, unless it has been decided meanwhile.
func (s *Service) held(ctx context.Context, events []event.Held) error {
	for _, e := range events {
		err := s.db.Write(ctx, func(tx *db.Tx) error {
			t, err := targetIn(ctx, tx, e.Target)
			if err == nil && t.Moderation == access.Held {
				_, err = file(ctx, tx, e.Target, 0, "")
			}
			return err
		})
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
	}
	return nil
}
