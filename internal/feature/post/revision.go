package post

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
)

// A post keeps its latest earlier texts, up to this many and this size together.
const (
	MaxRevisions     = 100
	MaxRevisionBytes = 5 << 20
)

// The editor saves a draft every few seconds. One such text is kept in each autosavePeriod, and so is any from which
// the next one cuts more than autosaveLoss bytes.
const (
	autosavePeriod = 10 * time.Minute
	autosaveLoss   = 500
)

// Revision is a post's text as it was at one version.
type Revision struct {
	Version              int64
	Title, Summary, Body string // History leaves out the last two
	Bytes                int    // of the three
	CreatedAt            time.Time
	Current              bool
}

func (p *Post) revision() *Revision {
	return &Revision{
		Version: p.Version, Title: p.Title, Summary: p.Summary, Body: p.Text.Body, CreatedAt: p.UpdatedAt,
		Bytes: len(p.Title) + len(p.Summary) + len(p.Text.Body), Current: true,
	}
}

// History lists all revisions of a post of the viewer's without their texts, starting with the current one.
func (s *Service) History(ctx context.Context, v access.Viewer, post id.ID) ([]*Revision, error) {
	p, err := s.Own(ctx, v, post)
	if err != nil {
		return nil, err
	}
	return s.history(ctx, p)
}

func (s *Service) history(ctx context.Context, p *Post) ([]*Revision, error) {
	rows, err := store.New(s.db).Revisions(ctx, p.ID)
	if err != nil {
		return nil, fmt.Errorf("list a post's revisions: %w", err)
	}
	current := p.revision()
	current.Summary, current.Body = "", ""
	history := []*Revision{current}
	for _, row := range rows {
		if row.Version < p.Version {
			history = append(history, &Revision{
				Version: row.Version, Title: row.Title, Bytes: int(row.Bytes), CreatedAt: db.Time(row.CreatedAt),
			})
		}
	}
	return history, nil
}

// Revisions is History with the texts, a page at a time.
func (s *Service) Revisions(
	ctx context.Context, v access.Viewer, post id.ID, req page.Request,
) (list page.List[*Revision], err error) {
	p, err := s.Own(ctx, v, post)
	if err != nil {
		return list, err
	}
	history, err := s.history(ctx, p)
	if err != nil {
		return list, err
	}
	keys := make([]page.Key, len(history))
	for i, r := range history {
		keys[i] = page.Key{Rank: r.Version, ID: id.ID(i + 1)}
	}
	list, err = page.Fill(s.cursors, req, page.Source[Revision]{
		Scope: "revisions " + post.String(), Start: page.Top,
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			rest := page.After(keys, page.Key{Rank: after.Rank}) // places shift as revisions are added
			return rest[:min(n, len(rest))], nil
		},
		Load: func(places []id.ID) (found []*Revision, _ error) {
			for _, place := range places {
				found = append(found, history[place-1])
			}
			return found, nil
		},
		Weigh: func(r *Revision) int { return r.Bytes },
	})
	if err != nil {
		return list, err
	}
	for i, r := range list.Items {
		err := budget.Expect(ctx, r.Bytes)
		if err != nil {
			return list, err
		}
		list.Items[i], err = s.revisionOf(ctx, p, r.Version)
		if err != nil {
			return list, err
		}
	}
	return list, nil
}

// Revision returns one of the versions that History lists, with its text.
func (s *Service) Revision(ctx context.Context, v access.Viewer, post id.ID, version int64) (*Revision, error) {
	p, err := s.Own(ctx, v, post)
	if err != nil {
		return nil, err
	}
	return s.revisionOf(ctx, p, version)
}

func (s *Service) revisionOf(ctx context.Context, p *Post, version int64) (*Revision, error) {
	if version == p.Version {
		return p.revision(), nil
	}
	row, err := store.New(s.db).Revision(ctx, store.RevisionParams{PostID: p.ID, Version: version})
	if err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	return &Revision{
		Version: version, Title: row.Title, Summary: row.Summary, Body: row.Body, Bytes: int(row.Bytes),
		CreatedAt: db.Time(row.CreatedAt),
	}, nil
}

// Restore gives a post of the viewer's the title, summary and body of an earlier version. It is an edit like any
// other, so the text that it replaces is kept too. If seen is given, it applies only to that version of the post.
func (s *Service) Restore(ctx context.Context, v access.Viewer, post id.ID, version int64, seen *int64) (*Post, error) {
	r, err := s.Revision(ctx, v, post, version)
	if err != nil {
		return nil, err
	}
	change := Change{Summary: &r.Summary, Body: &r.Body, Version: seen}
	if r.Title != "" { // an early draft may have none
		change.Title = &r.Title
	}
	return s.Edit(ctx, v, post, change)
}

// DeleteRevisions erases the earlier texts of a post of the viewer's, and the uploads that only they used.
func (s *Service) DeleteRevisions(ctx context.Context, v access.Viewer, post id.ID) error {
	return s.manage(ctx, v, post, func(tx *db.Tx, _ store.LockRow) error { return s.pruneRevisions(ctx, tx, post, 0) })
}

// markSaved makes sure that a draft is kept as a revision when its author saves what the editor had saved already.
func (s *Service) markSaved(ctx context.Context, old *Post, p *composed) error {
	if p.autosave || !p.Draft {
		return nil
	}
	return s.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).MarkSaved(ctx, old.ID) })
}

// keepRevision stores the text that p is about to replace. The post must be locked.
func (s *Service) keepRevision(ctx context.Context, tx *db.Tx, old *Post, p *composed) error {
	if p.Title == old.Title && p.Summary == old.Summary && p.Body == old.Text.Body {
		return nil
	}
	q := store.New(tx)
	dropped, err := q.UploadsOf(ctx, old.ID)
	if err != nil {
		return fmt.Errorf("list a post's uploads: %w", err)
	}
	inText := id.NewSet(old.Text.Uploads()) // a cover or a gallery is not restored
	dropped = slices.DeleteFunc(dropped, func(upload id.ID) bool {
		return slices.Contains(p.uses, upload) || !inText.Has(upload)
	})
	last, err := q.LastSave(ctx, old.ID)
	if err != nil {
		return fmt.Errorf("read how the post was last saved: %w", err)
	}
	recent := tx.Now()-last.RevisedAt < autosavePeriod.Milliseconds()
	if last.Autosaved && p.autosave && recent && len(dropped) == 0 && len(old.Text.Body)-len(p.Body) <= autosaveLoss {
		return nil
	}

	r, revision := old.revision(), tx.NewID()
	err = q.InsertRevision(ctx, store.InsertRevisionParams{
		ID: revision, PostID: old.ID, Version: r.Version, CreatedAt: r.CreatedAt.UnixMilli(), ReplacedAt: tx.Now(),
		Bytes: int64(r.Bytes), Title: r.Title, Summary: r.Summary, Body: r.Body,
	})
	if err != nil {
		return fmt.Errorf("store a revision: %w", err)
	}
	err = s.media.Use(ctx, tx, old.Author, revision, dropped, media.Owner)
	if err != nil {
		return err
	}
	return s.pruneRevisions(ctx, tx, old.ID, MaxRevisions)
}

// pruneRevisions deletes a post's oldest revisions until it has at most keep, and those are within MaxRevisionBytes.
func (s *Service) pruneRevisions(ctx context.Context, tx *db.Tx, post id.ID, keep int) error {
	q := store.New(tx)
	rows, err := q.Revisions(ctx, post)
	if err != nil {
		return fmt.Errorf("list a post's revisions: %w", err)
	}
	var bytes int64
	for i, row := range rows {
		bytes += row.Bytes
		if i < keep && bytes <= MaxRevisionBytes {
			continue
		}
		err := q.DeleteRevision(ctx, row.ID)
		if err != nil {
			return fmt.Errorf("delete a revision: %w", err)
		}
		err = s.media.Release(ctx, tx, row.ID)
		if err != nil {
			return err
		}
	}
	return nil
}
