package moderation

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// MaxOpenReports is how many reports one member can have open on one thing.
const MaxOpenReports = 5

var (
	errEnough = fault.New(fault.Conflict, "too_many_reports",
		"You have reported this {max} times, and the moderators have yet to look at it.").With("max", MaxOpenReports)

	reports = limit.Rule{Name: "report", Count: 60, Per: time.Hour, Newcomers: 15}
)

// Report tells the moderators of something that the viewer may report, and returns the report's id. name is an id or,
// for a link, its code. The same reason for the same text is the first report again, for as long as that is open.
func (s *Service) Report(
	ctx context.Context, v access.Viewer, targetType, name, reason string,
) (report id.ID, err error) {
	if err := s.limits.Admit(reports, v); err != nil {
		return 0, err
	}
	reason, err = text.Block("reason", strings.TrimSpace(reason), MaxReason)
	if text.IsBlank(reason) {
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
	return s.storeReport(ctx, target, v.ID, reason)
}

// find asks the target's own feature, so that a report reveals nothing that is hidden.
func (s *Service) find(ctx context.Context, v access.Viewer, targetType, name string) (id.ID, error) {
	t := s.typeNamed(targetType)
	if t.Find == nil {
		return 0, fault.ErrChoice.On("target_type").With("choices", strings.Join(s.TargetTypes(), ", "))
	}
	return t.Find(ctx, v.Reporting(), name)
}

// storeReport stores a report with its evidence, which its author can neither edit nor delete away.
// reporter is 0 for a filter.
func (s *Service) storeReport(ctx context.Context, targetID, reporter id.ID, reason string) (report id.ID, err error) {
	t, err := s.loadTarget(ctx, s.db, targetID)
	if err != nil {
		return 0, err
	}
	row, err := s.evidence(ctx, t, reporter, reason)
	if err != nil {
		return 0, err
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		now, err := s.loadTarget(ctx, tx, targetID)
		if err != nil || reporter == 0 && now.Moderation != access.HeldForReview { // decided meanwhile
			return err
		}
		row.ID, row.CreatedAt = tx.NewID(), tx.Now()
		fresh, err := q.InsertReport(ctx, row)
		if err != nil {
			return fmt.Errorf("store a report: %w", err)
		}
		open, err := q.OpenReportsBy(ctx, store.OpenReportsByParams{TargetID: targetID, ReporterID: reporter})
		if err != nil {
			return fmt.Errorf("read a member's reports: %w", err)
		}
		for _, each := range open {
			if each.Digest == row.Digest {
				report = each.ID
			}
		}
		switch {
		case fresh == 0:
			return nil
		case reporter != 0 && len(open) > MaxOpenReports:
			return errEnough
		}
		err = s.outbox.Announce(ctx, tx, event.Change{Kind: event.ReportCreated, Subject: row.ID})
		if err != nil || reporter == 0 {
			return err
		}
		return s.media.Use(ctx, tx, t.Author, report, now.uploads, media.Owner)
	})
	return report, err
}

func (s *Service) evidence(
	ctx context.Context, t loadedTarget, reporter id.ID, reason string,
) (store.InsertReportParams, error) {
	row := store.InsertReportParams{
		TargetType: t.Type.Name, TargetID: t.ID, AuthorID: t.Author, ReporterID: reporter, Reason: reason,
		Fingerprint: t.fingerprint(),
	}
	if reporter != 0 { // a filter has one open report, however often the text changes
		row.Digest = digest(row.Fingerprint, reason)
	}
	author, err := s.accounts.Everyone(ctx, []id.ID{t.Author})
	if err != nil {
		return row, err
	}
	row.AuthorName = author[0].Username
	row.Excerpt, err = t.text(ctx)
	if err != nil {
		return row, err
	}
	lines, err := t.Type.context(ctx, t.ID, reporter)
	if err != nil || len(lines) == 0 {
		return row, err
	}
	encoded, err := json.Marshal(lines)
	row.Context = string(encoded)
	return row, err
}

// queueHeld puts what a filter has kept back into the queue, unless it has been decided meanwhile.
func (s *Service) queueHeld(ctx context.Context, e event.HeldForReview) error {
	_, err := s.storeReport(ctx, e.Target, 0, "")
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	return err
}

// releaseEvidence follows the closing of some reports. It announces that, and lets go of the evidence that they kept
// only because they were open.
func (s *Service) releaseEvidence(ctx context.Context, tx *db.Tx, reports []id.ID) error {
	for _, report := range reports {
		err := s.media.Release(ctx, tx, report)
		if err != nil {
			return err
		}
		err = s.outbox.Announce(ctx, tx, event.Change{Kind: event.ReportClosed, Subject: report})
		if err != nil {
			return err
		}
	}
	deleted, err := store.New(tx).DeletedAuthors(ctx, reports)
	if err != nil {
		return fmt.Errorf("find deleted members in reports: %w", err)
	}
	for _, member := range deleted {
		err = store.New(tx).EraseAbout(ctx, member)
		if err != nil {
			return fmt.Errorf("erase the reports about a member: %w", err)
		}
	}
	return nil
}

// eraseMember leaves an open report about the member until it is handled.
func eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	err := store.New(tx).EraseAbout(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("erase the reports about a member: %w", err)
	}
	return 0, eraseReasons(ctx, store.New(tx), member)
}

// CommonReasons are what a reporter chooses from. The choice is the first line of a reason.
func CommonReasons() []string { return []string{"spam", "abuse", "explicit", "illegal", "privacy"} }

// eraseReasons erases a deleted reporter's free text. An open report keeps the common reason, for the moderators.
func eraseReasons(ctx context.Context, q *store.Queries, reporter id.ID) error {
	open, err := q.OpenReasonsBy(ctx, reporter)
	if err != nil {
		return fmt.Errorf("list a member's open reports: %w", err)
	}
	err = q.EraseReasons(ctx, reporter)
	if err != nil {
		return fmt.Errorf("erase a member's reasons: %w", err)
	}
	for _, report := range open {
		choice, _, _ := strings.Cut(report.Beginning, "\n")
		if !slices.Contains(CommonReasons(), choice) {
			continue
		}
		err = q.SetReason(ctx, store.SetReasonParams{ID: report.ID, Reason: choice})
		if err != nil {
			return fmt.Errorf("keep a report's common reason: %w", err)
		}
	}
	return nil
}
