package moderation

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/infra/db"
)

var (
	errStillHeld = fault.New(fault.Conflict, "still_held",
		"This is held until a moderator decides. Let it through or remove it.")
	errUnseen = fault.New(fault.Conflict, "content_changed",
		"This was edited, reported again or decided on since you saw it, so nothing was done. Look at it as it is now.")
)

// Decision is what a moderator does with a target.
type Decision struct {
	Action, Reason string
	// Version is that of the report which they looked at. It may be empty.
	Version string
}

// Decide removes or restores a post, comment, profile, message, link or drop, or
// dismisses the reports on it. Each closes all of its open reports.
func (s *Service) Decide(ctx context.Context, v access.Viewer, targetID id.ID, d Decision) error {
	err := v.RequireStaff()
	if err != nil {
		return err
	}
	d.Reason, err = text.Block("reason", strings.TrimSpace(d.Reason), MaxReason)
	switch {
	case err != nil:
		return err
	case d.Action != Remove && d.Action != Restore && d.Action != Dismiss:
		return fault.ErrChoice.On("action").With("choices", "remove, restore, dismiss")
	case d.Action == Remove && text.IsBlank(d.Reason):
		return text.ErrBlank.On("reason")
	}
	return s.Act(ctx, v, Entry{Action: d.Action, TargetID: targetID, Detail: d.Reason},
		func(tx *db.Tx, e *Entry) error {
			q := store.New(tx)
			err := q.LockReports(ctx, targetID) // so that moderators take turns
			if err != nil {
				return fmt.Errorf("lock reports: %w", err)
			}
			t, err := s.loadTarget(ctx, tx, targetID)
			switch {
			case errors.Is(err, fault.ErrNotFound) && d.Action == Dismiss: // its author has deleted it
				err = nil
			case err == nil:
				e.TargetType, e.MemberID = t.Type.Name, t.Author
				if t.Guest {
					e.MemberID = 0
				}
				e.Action, err = s.apply(ctx, tx, v, t, d)
			}
			if err != nil {
				return err
			}
			reports, err := q.Close(ctx, store.CloseParams{TargetID: targetID, Outcome: d.Action})
			if err != nil {
				return fmt.Errorf("close reports: %w", err)
			}
			return s.releaseEvidence(ctx, tx, reports)
		})
}

// apply carries a decision out, and returns the action to log.
func (s *Service) apply(ctx context.Context, tx *db.Tx, v access.Viewer, t loadedTarget, d Decision) (string, error) {
	to := map[string]access.Moderation{Remove: access.Removed, Dismiss: t.Moderation}[d.Action]
	if to == access.HeldForReview {
		return "", errStillHeld
	}
	// A removal applies even if the text has changed, or an author could escape it by editing.
	if d.Action != Remove {
		seen, err := hasSeen(ctx, tx, v, t, d)
		if !seen {
			return "", errUnseen.Unless(err)
		}
	}
	if to == t.Moderation {
		return Dismiss, nil // nothing changes, so its author is not notified
	}
	err := t.Type.SetModeration(ctx, tx, t.ID, to)
	if err != nil || d.Action == Remove {
		return d.Action, err
	}
	// The target is locked only now, and an edit may have come first.
	locked, err := s.loadTarget(ctx, tx, t.ID)
	if err != nil || locked.fingerprint() != t.fingerprint() {
		return "", errUnseen.Unless(err)
	}
	return d.Action, nil
}

// hasSeen reports whether a target is as the moderator saw it. Without a version, they are taken to have seen what was
// held as it was then, and not to know that someone else has removed it since.
func hasSeen(ctx context.Context, tx *db.Tx, v access.Viewer, t loadedTarget, d Decision) (bool, error) {
	q := store.New(tx)
	switch {
	case d.Version != "":
		version, err := t.version(ctx, tx)
		return err == nil && version == d.Version, err
	case d.Action == Dismiss || t.Moderation == "":
		return true, nil
	case t.Moderation == access.HeldForReview:
		held, err := q.OpenReportsBy(ctx, store.OpenReportsByParams{TargetID: t.ID})
		if len(held) == 0 {
			return err == nil, err
		}
		return held[0].Fingerprint == t.fingerprint() || held[0].Fingerprint == "", nil
	}
	wasHeld, err := q.WasHeld(ctx, store.WasHeldParams{AuthorID: t.Author, TargetID: t.ID})
	if !wasHeld {
		return err == nil, err
	}
	remover, err := q.LastRemover(ctx, t.ID)
	if err != nil {
		return false, fmt.Errorf("find who removed it: %w", err)
	}
	return remover == v.ID, nil
}

// Inspect presents something that nobody need have reported, for a decision. It leaves
// out the content of what is confidential, and of what the viewer is not meant to see.
func (s *Service) Inspect(ctx context.Context, v access.Viewer, targetID id.ID) (*Report, error) {
	if err := v.RequireStaff(); err != nil {
		return nil, err
	}
	t, err := s.loadTarget(ctx, s.db, targetID)
	if err != nil {
		return nil, err
	}
	r, err := s.present(ctx, store.Report{TargetType: t.Type.Name, TargetID: targetID, AuthorID: t.Author})
	if err != nil {
		return nil, err
	}
	r.Excerpt = r.Current
	readable, err := s.isReadable(ctx, v, t, r.Name())
	if err != nil {
		return nil, err
	}
	if !readable {
		r.Excerpt, r.Current, r.Uploads, r.Context = "", "", nil, nil
	}
	return r, nil
}

// isReadable lets staff read what they withhold, but never makes removal a way into a private post.
func (s *Service) isReadable(ctx context.Context, v access.Viewer, t loadedTarget, name string) (bool, error) {
	switch {
	case t.Type.Confidential:
		return false, nil
	case t.Moderation != "" && !t.Secret:
		return true, nil
	case t.Moderation != "":
		return store.New(s.db).WasReported(ctx, store.WasReportedParams{AuthorID: t.Author, TargetID: t.ID})
	}
	_, err := s.find(ctx, v, t.Type.Name, name)
	if err != nil && fault.From(err).Kind == fault.Internal {
		return false, err
	}
	if found := err == nil; !found || t.Type.Locked == nil {
		return found, nil
	}
	locked, err := t.Type.Locked(ctx, v.Reporting(), t.ID)
	return !locked, err
}
