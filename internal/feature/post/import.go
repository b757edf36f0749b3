package post

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"strings"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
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
}

// Draft reports whether the post will be stored as a draft.
func (i *Import) Draft() bool { return i.composed.Draft }

// PrepareImport checks and renders a post that an author wrote elsewhere, or
// returns nil if they have imported it before. date may be zero. A post dated
// in the future becomes a draft, since its old site had not shown it yet.
func (s *Service) PrepareImport(ctx context.Context, author id.ID, c Content, date time.Time) (*Import, error) {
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
	if item.composed, err = s.clean(ctx, c); err != nil {
		return nil, err
	}
	if item.digest, err = digest(item.composed); err != nil {
		return nil, err
	}
	if known, err := store.New(s.db).WasImported(ctx, store.WasImportedParams{AuthorID: author, Digest: item.digest}); known || err != nil {
		return nil, err
	}
	return item, s.renderBody(ctx, item.composed)
}

// maxZoneSkew is how far ahead today's post can seem when its date had no zone.
const maxZoneSkew = 24 * time.Hour

// digest stands for what a post says. Titles repeat, so the body is part of
// it; dates and tags are not, since they change with how a file is read.
func digest(p *composed) ([]byte, error) {
	both, err := json.Marshal([]string{p.Title, strings.TrimSpace(p.Body)})
	sum := sha256.Sum256(both)
	return sum[:], err
}

// Import stores a batch in one transaction, and says which of it was new.
// Batches should be short, since the site's own writes wait behind them.
func (s *Service) Import(ctx context.Context, batch []*Import) (added []*Import, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		added = nil
		for _, item := range batch {
			post := tx.NewID()
			fresh, err := store.New(tx).InsertImport(ctx, store.InsertImportParams{AuthorID: item.author, Digest: item.digest, PostID: post})
			if err != nil {
				return err
			}
			if fresh == 0 {
				continue
			}
			if err := s.insert(ctx, tx, event.PostPublished{Post: post, Imported: true}, item.author, item.composed, item.date); err != nil {
				return err
			}
			added = append(added, item)
		}
		return nil
	})
	return added, err
}
