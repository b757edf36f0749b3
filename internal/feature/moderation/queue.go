package moderation

import (
	"context"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/account"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/infra/db"
)

// Report is one entry of the queue, with what it takes to decide it.
type Report struct {
	ID         id.ID
	TargetType string
	Target     id.ID
	Author     *account.Member
	Reporter   *account.Member // nil if a filter has held it
	Reason     string
	Outcome    string // the action that closed it; empty while it is open
	CreatedAt  time.Time

	Excerpt    string            // the target's text when it was reported
	Current    string            // its text now
	Gone       bool              // its author has deleted it
	Moderation access.Moderation // now
	Uploads    []*media.View
	Context    []Line // what came before a comment or a message
}

// Name is how the target was reported: by its id or, for a link, its code.
func (r *Report) Name() string {
	if code, _, _ := strings.Cut(r.Excerpt, "\n"); r.TargetType == access.LinkTarget {
		return code
	}
	return r.Target.String()
}

// Line is something that someone said.
type Line struct {
	By   *account.Member
	Text string
}

// Queue lists the open reports, the oldest first, or else the handled ones, the newest first.
func (s *Service) Queue(ctx context.Context, v access.Viewer, handled bool, req page.Request) (page.List[*Report], error) {
	if err := requireStaff(v); err != nil {
		return page.List[*Report]{}, err
	}
	q := store.New(s.db)
	source := page.Source[Report]{
		Scope: "reports", Load: func(ids []id.ID) ([]*Report, error) { return s.load(ctx, ids) },
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			if handled {
				return page.Keys(q.Handled(ctx, store.HandledParams{Before: after.ID, N: int64(n)}))
			}
			return page.Keys(q.Queue(ctx, store.QueueParams{After: after.ID, N: int64(n)}))
		},
	}
	if handled {
		source.Scope, source.Start = "handled reports", page.Top
	}
	return page.Fill(s.cursors, req, source)
}

// Waiting counts the open reports, and the members who wait to be approved.
func (s *Service) Waiting(ctx context.Context, v access.Viewer) (reports, applicants int64, err error) {
	if err := requireStaff(v); err != nil {
		return 0, 0, err
	}
	row, err := store.New(s.db).Waiting(ctx)
	return row.Reports, row.Applicants, err
}

func (s *Service) load(ctx context.Context, ids []id.ID) ([]*Report, error) {
	rows, err := store.New(s.db).Reports(ctx, ids)
	if err != nil {
		return nil, err
	}
	reports := make([]*Report, len(ids))
	for _, row := range rows {
		if reports[slices.Index(ids, row.ID)], err = s.present(ctx, row); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

func (s *Service) present(ctx context.Context, row store.Report) (*Report, error) {
	q := store.New(s.db)
	r := &Report{ID: row.ID, TargetType: row.TargetType, Target: row.TargetID, Reason: row.Reason, Outcome: row.Outcome, CreatedAt: db.Time(row.CreatedAt), Excerpt: row.Excerpt}
	said, err := before(ctx, q, row)
	if err != nil {
		return nil, err
	}
	people := []id.ID{row.AuthorID, row.ReporterID}
	for _, line := range said {
		people = append(people, line.SenderID)
	}
	member, err := s.members(ctx, people)
	if err != nil {
		return nil, err
	}
	r.Author, r.Reporter = member(row.AuthorID), member(row.ReporterID)
	for _, line := range said {
		r.Context = append(r.Context, Line{By: member(line.SenderID), Text: line.Body})
	}
	now, err := q.Targets(ctx, db.IDs{row.TargetID})
	if r.Gone = len(now) == 0; r.Gone {
		return r, err
	}
	r.Current, r.Moderation = wording(now[0]), now[0].Moderation
	uploads, err := q.Uploads(ctx, row.TargetID)
	if err != nil {
		return nil, err
	}
	r.Uploads, err = s.of.Media.Views(ctx, uploads)
	r.Uploads = slices.DeleteFunc(r.Uploads, func(view *media.View) bool { return view == nil || view.State != media.Ready })
	return r, err
}

// before returns the post and the parent of a comment, or the last few messages before one.
func before(ctx context.Context, q *store.Queries, row store.Report) ([]store.BeforeMessageRow, error) {
	switch row.TargetType {
	case access.MessageTarget:
		return q.BeforeMessage(ctx, store.BeforeMessageParams{ID: row.TargetID, Reporter: row.ReporterID})
	case access.CommentTarget:
		above, err := q.AboveComment(ctx, row.TargetID)
		if err != nil {
			return nil, db.OrAbsent(err, nil)
		}
		lines := []store.BeforeMessageRow{{SenderID: above.AuthorID, Body: above.Title}}
		if above.ParentBody != "" {
			lines = append(lines, store.BeforeMessageRow{SenderID: id.ID(above.ParentAuthor), Body: above.ParentBody})
		}
		return lines, nil
	}
	return nil, nil
}
