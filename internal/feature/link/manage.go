package link

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/text"
	"plaza/internal/feature"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

const (
	maxQuery = 500 // characters
	maxRaces = 8
)

var linkEdits = limit.Rule{Name: "link-edit", Count: 600, Per: 10 * time.Minute}

// Get returns a link of the viewer's.
func (s *Service) Get(ctx context.Context, v access.Viewer, code string) (*Link, error) {
	row, err := s.own(ctx, v, code)
	if err != nil {
		return nil, err
	}
	return s.present(row), nil
}

func (s *Service) own(ctx context.Context, v access.Viewer, code string) (store.Link, error) {
	code, err := parseCode(code)
	if err != nil {
		return store.Link{}, fault.ErrNotFound
	}
	row, err := store.New(s.db).ByCode(ctx, code)
	if err == nil && (!access.Link{Owner: row.OwnerID}.ManagedBy(v) || row.State == deleted) {
		err = fault.ErrNotFound
	}
	return row, db.OrAbsent(err, fault.ErrNotFound)
}

// Filter narrows a member's links. Empty fields match all.
type Filter struct {
	Words string // parts of the code, title, address or tags, in that order
	Tag   string
}

// List returns the viewer's links, the newest first.
func (s *Service) List(ctx context.Context, v access.Viewer, f Filter, req page.Request) (page.List[*Link], error) {
	rows, err := s.list(ctx, v, f, req)
	if err != nil {
		return page.List[*Link]{}, err
	}
	list := page.List[*Link]{Next: rows.Next}
	for _, row := range rows.Items {
		list.Items = append(list.Items, s.present(*row))
	}
	return list, nil
}

func (s *Service) list(
	ctx context.Context, v access.Viewer, f Filter, req page.Request,
) (page.List[*store.Link], error) {
	if err := v.Require(); err != nil {
		return page.List[*store.Link]{}, err
	}
	if err := text.Check("q", f.Words, maxQuery); err != nil {
		return page.List[*store.Link]{}, err
	}
	if err := text.Check("tag", f.Tag, maxQuery); err != nil {
		return page.List[*store.Link]{}, err
	}
	q, literal := store.New(s.db), strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace
	words, tag := "%"+strings.Join(strings.Fields(literal(text.Fold(f.Words))), "%")+"%", "%"
	if f.Tag != "" {
		tag = "%\t" + literal(text.Fold(f.Tag)) + "\t%"
	}
	return page.Fill(s.cursors, req, page.Source[store.Link]{
		Scope: "links " + v.ID.String() + words + tag, Start: page.Top,
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(q.OfOwner(ctx, store.OfOwnerParams{
				OwnerID: v.ID, Words: words, Tag: tag, Rank: after.Rank, ID: int64(after.ID), N: int64(n),
			}))
		},
		Load: func(ids []id.ID) ([]*store.Link, error) {
			err := budget.Expect(ctx, len(ids)*2*MaxURL)
			if err != nil {
				return nil, err
			}
			found, err := q.Links(ctx, ids)
			if err != nil {
				return nil, fmt.Errorf("read links: %w", err)
			}
			rows := make([]*store.Link, len(ids))
			for i, row := range found {
				if row.State != deleted {
					rows[slices.Index(ids, row.ID)] = &found[i]
				}
			}
			return rows, nil
		},
	})
}

// searchText has tabs around each tag, which no other part can hold.
func searchText(row store.Link) string {
	address := row.URL
	readable, err := url.PathUnescape(address)
	if err == nil && readable != address && text.Check("url", readable, MaxURL) == nil {
		address += " " + strings.ReplaceAll(readable, "\t", " ")
	}
	return text.Fold(row.Code+" "+row.Title+" "+address) + "\t" + strings.ReplaceAll(text.Fold(row.Tags), ",", "\t") +
		"\t"
}

// Change is an edit.
type Change struct {
	Apply    func(*Settings)
	Password *string // empty for none; nil keeps it
	Version  int64   // if not 0, it must be the current one
}

// Edit changes a link of the viewer's. It applies to the very next visitor.
func (s *Service) Edit(ctx context.Context, v access.Viewer, code string, change Change) (*Link, error) {
	if err := s.limits.Admit(linkEdits, v); err != nil {
		return nil, err
	}
	for try := 1; ; try++ {
		err := s.edit(ctx, v, code, change)
		if err == nil {
			return s.Get(ctx, v, code)
		}
		raced := db.IsDuplicate(err) || errors.Is(err, fault.ErrStale) && change.Version == 0
		if !raced || try == maxRaces {
			return nil, err
		}
	}
}

func (s *Service) edit(ctx context.Context, v access.Viewer, code string, change Change) error {
	row, err := s.own(ctx, v, code)
	if err != nil || change.Version != 0 && change.Version != row.Version {
		return fault.ErrStale.Unless(err)
	}
	settings, expiry := settingsOf(row), row.ExpiresAt
	change.Apply(&settings)
	if err := s.apply(&row, settings); err != nil || row.ExpiresAt != expiry && s.isPast(row.ExpiresAt) {
		return errPast.Unless(err)
	}
	var verdict access.Moderation
	if !settings.Disabled { // whoever wants to stop a link may
		verdict, err = s.screen(ctx, v, &row)
		if err != nil {
			return err
		}
	}
	if change.Password != nil {
		row.PasswordHash, err = s.hashPassword(ctx, row, *change.Password)
		if err != nil {
			return err
		}
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		updated, err := q.Update(ctx, store.UpdateParams{
			ID: row.ID, Version: row.Version, State: row.State, SubjectID: row.SubjectID, ExpiresAt: row.ExpiresAt,
			MaxClicks: row.MaxClicks, ForwardQuery: row.ForwardQuery, PasswordHash: row.PasswordHash, URL: row.URL,
			Title: row.Title, Tags: row.Tags, Search: searchText(row), Moderation: row.Moderation,
		})
		if updated == 0 {
			return fault.ErrStale.Unless(err)
		}
		if err := s.filter.QueueIfHeld(ctx, tx, verdict, access.LinkTarget, row.ID); err != nil {
			return err
		}
		if err := q.SetDigest(ctx, store.SetDigestParams{ID: row.ID, Digest: digest(row)}); err != nil {
			return fmt.Errorf("store the link's digest: %w", err)
		}
		return s.targets.Invalidate(ctx, tx, row.Code)
	})
}

// Delete erases a link of the viewer's. Only they can ever use its code again.
func (s *Service) Delete(ctx context.Context, v access.Viewer, code string) error {
	if err := s.limits.Admit(linkEdits, v); err != nil {
		return err
	}
	row, err := s.own(ctx, v, code)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.remove(ctx, tx, row.ID, row.Code) })
}

func (s *Service) remove(ctx context.Context, tx *db.Tx, link id.ID, code string) error {
	if err := store.New(tx).Delete(ctx, link); err != nil {
		return fmt.Errorf("delete the link: %w", err)
	}
	if err := s.outbox.Emit(ctx, tx, event.LinkDeleted{Link: link}); err != nil {
		return err
	}
	return s.targets.Invalidate(ctx, tx, code)
}

func (s *Service) erase(ctx context.Context, events []event.LinkDeleted) error {
	for some := range slices.Chunk(events, 10) { // each link has up to a few hundred rows
		err := feature.WriteEach(ctx, s.db, some, func(tx *db.Tx, e event.LinkDeleted) error {
			if err := store.New(tx).EraseTotal(ctx, e.Link); err != nil {
				return fmt.Errorf("erase a link's total: %w", err)
			}
			return store.New(tx).EraseStats(ctx, e.Link)
		})
		if err != nil {
			return fmt.Errorf("erase stats: %w", err)
		}
	}
	return nil
}
