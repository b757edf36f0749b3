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
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/account"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
)

// Report is one entry of the queue, with what it takes to decide it.
type Report struct {
	ID         id.ID
	TargetType string
	Target     id.ID
	Author     *account.Member
	AuthorName string          // their username when it was reported
	Reporter   *account.Member // nil if a filter has held it
	Reason     string
	Outcome    string // the action that closed it; empty while it is open
	CreatedAt  time.Time

	Excerpt    string            // the target's text when it was reported
	Current    string            // its text now
	Gone       bool              // it has been deleted
	Guest      bool              // it is not by Author, but came with their post
	Secret     bool              // it is not for everyone, so staff cannot open its page
	Moderation access.Moderation // now
	Uploads    []*media.View
	Context    []Line // what came before a comment or a message
	Shortened  bool   // a list has left out some of its texts or uploads
	Version    string // for a Decision
	Path       string // the target's page, if it has one

	namedByTitle bool
}

// Name is how the target was reported: by its id or, for a link, its code.
func (r *Report) Name() string {
	if r.namedByTitle {
		title, _, _ := strings.Cut(r.Excerpt, "\n")
		return title
	}
	return r.Target.String()
}

// Line is something that someone said.
type Line struct {
	By   *account.Member
	Text string
}

// Queue lists the open reports, the oldest first, or else the handled ones, the newest first.
func (s *Service) Queue(
	ctx context.Context, v access.Viewer, handled bool, req page.Request,
) (page.List[*Report], error) {
	if err := v.RequireStaff(); err != nil {
		return page.List[*Report]{}, err
	}
	q := store.New(s.db)
	source := page.Source[Report]{
		Scope: "reports", Weigh: (*Report).bytes,
		Load: func(ids []id.ID) ([]*Report, error) { return s.load(ctx, ids) },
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

// What a list shows of each report.
const (
	listedCharacters = 5000
	listedUploads    = 12
)

func (s *Service) load(ctx context.Context, ids []id.ID) ([]*Report, error) {
	err := budget.Expect(ctx, page.MaxBytes)
	if err != nil {
		return nil, err
	}
	reports := make([]*Report, len(ids))
	for i, each := range ids {
		r, err := s.getReport(ctx, each)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		r.shorten()
		reports[i] = r
	}
	return reports, nil
}

func (r *Report) shorten() {
	for _, s := range []*string{&r.Excerpt, &r.Current} {
		characters := []rune(*s)
		if len(characters) > listedCharacters {
			*s, r.Shortened = string(characters[:listedCharacters]), true
		}
	}
	if len(r.Uploads) > listedUploads {
		r.Uploads, r.Shortened = r.Uploads[:listedUploads], true
	}
}

func (r *Report) bytes() int {
	n := len(r.Excerpt) + len(r.Current)
	for _, line := range r.Context {
		n += len(line.Text)
	}
	return n
}

// GetReport returns one report with all of its texts and uploads.
func (s *Service) GetReport(ctx context.Context, v access.Viewer, report id.ID) (*Report, error) {
	err := v.RequireStaff()
	if err != nil {
		return nil, err
	}
	return s.getReport(ctx, report)
}

func (s *Service) getReport(ctx context.Context, report id.ID) (*Report, error) {
	row, err := store.New(s.db).Report(ctx, report)
	if err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	return s.present(ctx, row)
}

func (s *Service) present(ctx context.Context, row store.Report) (*Report, error) {
	r := &Report{
		ID: row.ID, TargetType: row.TargetType, Target: row.TargetID, AuthorName: row.AuthorName,
		Reason: row.Reason, Outcome: row.Outcome, CreatedAt: db.Time(row.CreatedAt), Excerpt: row.Excerpt,
	}
	err := s.addPeople(ctx, r, row)
	if err != nil {
		return nil, err
	}
	targetType := s.typeNamed(row.TargetType)
	r.Path, r.namedByTitle = targetType.path(row.TargetID, r.Author), targetType.NamedByTitle
	uploads, err := media.UsedBy(ctx, s.db, row.ID)
	if err != nil {
		return nil, err
	}

	now, err := s.loadTarget(ctx, s.db, row.TargetID)
	switch {
	case errors.Is(err, fault.ErrNotFound):
		r.Gone = true
	case err != nil:
		return nil, err
	default:
		r.Moderation, r.Secret, r.Guest = now.Moderation, now.Secret, now.Guest
		r.Current, err = now.text(ctx)
		if err != nil {
			return nil, err
		}
		r.Version, err = now.version(ctx, s.db)
		if err != nil {
			return nil, err
		}
	}
	r.Uploads, err = s.media.Evidence(ctx,
		slices.Compact(slices.Sorted(slices.Values(append(uploads, now.uploads...)))))
	return r, err
}

// addPeople names those whom a report concerns. Its context is the one that it kept, or else today's.
func (s *Service) addPeople(ctx context.Context, r *Report, row store.Report) (err error) {
	var lines []Quote
	if row.Context != "" {
		err = json.Unmarshal([]byte(row.Context), &lines)
	} else {
		lines, err = s.typeNamed(row.TargetType).context(ctx, row.TargetID, row.ReporterID)
	}
	if err != nil {
		return fmt.Errorf("read a report's context: %w", err)
	}
	people := []id.ID{row.AuthorID, row.ReporterID}
	for _, line := range lines {
		people = append(people, line.By)
	}
	member, err := s.members(ctx, people)
	if err != nil {
		return err
	}
	r.Author, r.Reporter = member(row.AuthorID), member(row.ReporterID)
	for _, line := range lines {
		r.Context = append(r.Context, Line{By: member(line.By), Text: line.Text})
	}
	return nil
}
