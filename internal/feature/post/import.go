package post

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

var errEarlyDate = fault.New(fault.Invalid, "invalid_date", "The date must lie after the start of 1970.").On("date")

// Import is a post from elsewhere that has been checked and rendered.
type Import struct {
	composed *composed
	author   id.ID
	date     int64
	digest   []byte
	stored   id.ID
	deleted  bool // its author has deleted an earlier import of it
}

// Wording is a title and a body, by which an imported post is recognised.
type Wording struct{ Title, Body string }

// WasDeleted reports whether the post comes back, as a draft, after its author deleted it.
func (i *Import) WasDeleted() bool { return i.deleted }

// ID returns the post's id, once Import has added it.
func (i *Import) ID() id.ID { return i.stored }

// SetSeries makes the post the last of one of its author's series, which must have room for it.
func (s *Service) SetSeries(ctx context.Context, i *Import, series id.ID) error {
	i.composed.SeriesID = series
	if err := s.chooseTier(ctx, i.author, i.composed, nil); err != nil {
		return err
	}
	return s.renderTeaser(ctx, i.author, i.composed, nil)
}

// Draft reports whether the post will be stored as a draft.
func (i *Import) Draft() bool { return i.composed.Draft }

// PrepareImport checks and renders a post that an author wrote elsewhere, or
// returns nil if they have imported it before. date may be zero. A post dated
// in the future becomes a draft, since its old site had not shown it yet.
// Only a new post is given to illustrate, if any, which may change its body, cover and gallery.
// The post is also recognised by its aliases.
func (s *Service) PrepareImport(
	ctx context.Context, author id.ID, c Content, date time.Time, illustrate func(*Content) error, aliases ...Wording,
) (*Import, error) {
	item := &Import{author: author}
	switch {
	case date.IsZero():
	case date.UnixMilli() <= 0:
		return nil, errEarlyDate
	case date.After(s.db.Now().Add(maxZoneSkew)):
		c.Draft = true
	default:
		item.date = min(date.UnixMilli(), s.db.Now().UnixMilli())
	}
	var err error
	item.composed, err = s.clean(ctx, c)
	if err != nil {
		return nil, err
	}
	item.digest, err = s.knownDigest(ctx, author, Wording{c.Title, c.Body}, aliases)
	if err != nil {
		return nil, err
	}
	// A draft does not stand in for its published twin.
	state, err := s.importedState(ctx, item)
	if !errors.Is(err, sql.ErrNoRows) && (err != nil || item.Draft() || state != access.Draft) {
		return nil, err
	}
	if illustrate != nil {
		if err := illustrate(&item.composed.Content); err != nil {
			return nil, err
		}
		if err := text.Check("body", item.composed.Body, MaxBody); err != nil {
			return nil, err
		}
	}
	return item, s.renderBody(ctx, author, item.composed, nil)
}

// importedState returns the state of the post that an item was imported as. If its author has deleted that, the item
// becomes a draft under a digest of its own.
func (s *Service) importedState(ctx context.Context, item *Import) (access.State, error) {
	for {
		state, err := store.New(s.db).ImportedState(ctx, store.ImportedStateParams{
			AuthorID: item.author, Digest: item.digest,
		})
		if err != nil || state != access.Deleted {
			return state, err
		}
		again := sha256.Sum256(item.digest)
		item.digest, item.composed.Draft, item.composed.state = again[:], true, access.Draft
		item.deleted = true
	}
}

// maxZoneSkew is how far ahead today's post can seem when its date had no zone.
const maxZoneSkew = 24 * time.Hour

// digest stands for what a post says. Titles repeat, so the body is part of
// it; dates and tags are not, since they change with how a file is read.
func digest(w Wording) ([]byte, error) {
	// What these refuse was never imported, so its digest matches nothing.
	title, _ := text.Line("title", w.Title, MaxTitle)
	body, _ := text.Block("body", w.Body, MaxBody)
	both, err := json.Marshal([]string{title, strings.TrimSpace(body)})
	sum := sha256.Sum256(both)
	return sum[:], err
}

// knownDigest returns the digest of the first alias that an author has imported, or else that of the wording.
func (s *Service) knownDigest(ctx context.Context, author id.ID, w Wording, aliases []Wording) ([]byte, error) {
	for _, alias := range aliases {
		sum, err := digest(alias)
		if err != nil {
			return nil, err
		}
		_, err = store.New(s.db).ImportedState(ctx, store.ImportedStateParams{AuthorID: author, Digest: sum})
		if !errors.Is(err, sql.ErrNoRows) {
			return sum, err
		}
	}
	return digest(w)
}

// PublicImport returns the post that an author imported with a wording, or nil if there is none that everyone can see.
func (s *Service) PublicImport(ctx context.Context, author id.ID, w Wording) (*PublicImport, error) {
	sum, err := digest(w)
	if err != nil {
		return nil, err
	}
	row, err := store.New(s.db).PublicImport(ctx, store.PublicImportParams{AuthorID: author, Digest: sum})
	if db.IsAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("find an imported post: %w", err)
	}
	return &row, nil
}

// PublicImport is an imported post as it is on the site now.
type PublicImport = store.PublicImportRow

// Import stores a batch in one transaction, and says which of it was new.
// Batches should be short, since the site's own writes wait behind them.
func (s *Service) Import(ctx context.Context, batch []*Import) (added []*Import, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		added = nil
		for _, item := range batch {
			fresh, err := s.importOne(ctx, tx, item)
			if err != nil {
				return err
			}
			if fresh {
				added = append(added, item)
			}
		}
		return nil
	})
	return added, err
}

func (s *Service) importOne(ctx context.Context, tx *db.Tx, item *Import) (added bool, err error) {
	q, post := store.New(tx), tx.NewID()
	fresh, err := q.InsertImport(ctx, store.InsertImportParams{
		AuthorID: item.author, Digest: item.digest, PostID: post,
	})
	if err != nil || fresh == 0 && item.Draft() {
		return false, err
	}
	if fresh == 0 {
		twin, err := q.LockImport(ctx, store.LockImportParams{AuthorID: item.author, Digest: item.digest})
		if errors.Is(err, sql.ErrNoRows) {
			return false, nil // deleted this very moment
		} else if err != nil {
			return false, err
		}
		locked, err := q.Lock(ctx, twin)
		if err != nil {
			return false, fmt.Errorf("lock the imported post: %w", err)
		}
		if locked.State != access.Draft {
			return false, nil
		}
		if locked.Version == 1 {
			item.stored = twin
			return true, s.publishMatchingDraft(ctx, tx, twin, item, cmp.Or(item.date, locked.PublishedAt))
		}
		// The author has worked on the draft, so it stays beside the post.
		err = q.MoveImport(ctx, store.MoveImportParams{AuthorID: item.author, Digest: item.digest, PostID: post})
		if err != nil {
			return false, fmt.Errorf("move import: %w", err)
		}
	}
	item.stored = post
	return true, s.insert(ctx, tx, event.PostPublished{Post: post, Imported: true}, item.author,
		item.composed, item.date)
}

// publishMatchingDraft turns a locked, untouched draft into the post that says the same.
func (s *Service) publishMatchingDraft(ctx context.Context, tx *db.Tx, draft id.ID, item *Import, date int64) error {
	p := item.composed
	to := p.placement(item.author, date, tx.Now())
	_, err := store.New(tx).Update(ctx, store.UpdateParams{
		ID: draft, Version: 1, Kind: p.kind(), State: p.state, Visibility: p.visibility, Section: p.Section,
		CommentsClosed: p.CommentsClosed, PublishedAt: to.date, UpdatedAt: to.date, TierID: p.TierID,
	})
	if err != nil {
		return fmt.Errorf("update the post: %w", err)
	}
	if err := s.storeText(ctx, tx, draft, p, placement{}, to); err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.PostPublished{Post: draft, Imported: true})
}
