package media

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/picture"
)

// Audience is who may see a holder's uploads. The values are stored.
type Audience int64

// The audiences, from narrow to wide. Those before Everyone need signed addresses.
const (
	Owner     Audience = iota
	Followers          // or payers, or those in a limited section
	LinkHolders
	Everyone
	Site // everyone, whatever becomes of its owner
)

// AudienceOf asks the visibility rule who sees all of a post.
func AudienceOf(p access.Post) Audience {
	p.Key = access.NoKey // whoever is given the addresses has shown the key
	follower := access.Relation{Following: true, ApprovedBy: true, Paying: true, Admitted: true}
	switch {
	case p.Public():
		return Everyone
	case p.Sight(access.Viewer{}, access.Relation{}, access.ByLink) == access.Whole:
		return LinkHolders
	case p.Sight(access.Viewer{}, follower, access.ByLink) == access.Whole:
		return Followers
	}
	return Owner
}

// The reasons why an upload cannot be attached. Callers name the field.
var (
	ErrUnknown = fault.New(fault.Invalid, "unknown_media",
		"No upload of yours has this id. Unused uploads are kept for a day.")
	errUnconfirmed = fault.New(fault.Invalid, "media_not_confirmed",
		"This upload is not complete. Send its file and confirm it first.")
	errPurpose = fault.New(fault.Invalid, "wrong_purpose",
		"This was uploaded for another purpose, and cannot be used here.")
)

// Attachable returns the viewer's upload if it has one of the purposes and is
// ready or on its way there. It refuses an SVG, which only a text can show.
func (s *Service) Attachable(
	ctx context.Context, owner, media id.ID, field string, purposes ...string,
) (*Media, error) {
	m, err := s.cache.Get(ctx, media)
	switch {
	case m == nil || m.Owner != owner:
		return nil, ErrUnknown.On(field).Unless(err)
	case !slices.Contains(purposes, m.Purpose):
		return nil, errPurpose.On(field)
	case m.isSVG():
		return nil, picture.ErrSVG.On(field)
	case m.State == Pending:
		return nil, errUnconfirmed.On(field)
	case m.State == Failed:
		return m, fault.From(m.Failure).On(field)
	}
	return m, nil
}

// Use says, in the transaction that changes a holder, which of its owner's uploads
// it shows now and to whom. Those that it lets go are kept for a day, for an undo.
func (s *Service) Use(ctx context.Context, tx *db.Tx, owner, holder id.ID, media []id.ID, audience Audience) error {
	return s.use(ctx, tx, owner, holder, media, audience, keepUnused)
}

// UseOnSite is Use for a holder that admins share. It takes an admin's own uploads, and any that the site has already.
func (s *Service) UseOnSite(ctx context.Context, tx *db.Tx, admin, holder id.ID, media []id.ID) error {
	return s.Use(ctx, tx, admin, holder, media, Site)
}

// UsePicture is Use for the one picture of a comment or a message, or with 0 lets it go.
func (s *Service) UsePicture(ctx context.Context, tx *db.Tx, owner, holder, upload id.ID, m access.Moderation) error {
	var uses []id.ID
	if upload != 0 {
		uses = append(uses, upload)
	}
	return s.Use(ctx, tx, owner, holder, uses, SignedAudience(m))
}

// Show changes who sees a holder's uploads.
func (s *Service) Show(ctx context.Context, tx *db.Tx, owner, holder id.ID, audience Audience) error {
	uploads, err := store.New(tx).UsedByHolder(ctx, holder)
	if err != nil {
		return fmt.Errorf("list the uploads in use: %w", err)
	}
	return s.Use(ctx, tx, owner, holder, uploads, audience)
}

// Release says that a holder is gone. Uploads that nothing else uses go with it.
func (s *Service) Release(ctx context.Context, tx *db.Tx, holder id.ID) error {
	return s.use(ctx, tx, 0, holder, nil, Owner, 0)
}

func (s *Service) use(
	ctx context.Context, tx *db.Tx, owner, holder id.ID, media []id.ID, audience Audience, keep time.Duration,
) error {
	q := store.New(tx)
	touched, err := q.UsedByHolder(ctx, holder)
	touched = append(touched, media...)
	if err != nil || len(touched) == 0 {
		return err
	}
	slices.Sort(touched) // the order of locks
	touched = slices.Compact(touched)
	for _, each := range touched {
		row, err := q.Lock(ctx, each)
		switch {
		case err != nil:
			return db.OrAbsent(err, ErrUnknown)
		case !slices.Contains(media, each):
			err = q.DeleteUse(ctx, store.DeleteUseParams{HolderID: holder, MediaID: each})
		case row.State == gone, row.OwnerID != owner && (audience != Site || Audience(row.Audience) != Site):
			return ErrUnknown
		default:
			err = q.PutUse(ctx, store.PutUseParams{HolderID: holder, MediaID: each, Audience: int64(audience)})
		}
		if err != nil {
			return err
		}
		if err := recount(ctx, tx, row, keep); err != nil {
			return err
		}
	}
	return s.cache.Invalidate(ctx, tx, touched...)
}

// recount brings a locked row in line with its uses.
func recount(ctx context.Context, tx *db.Tx, row store.Media, keep time.Duration) error {
	q := store.New(tx)
	now, err := q.Uses(ctx, row.ID)
	if err != nil {
		return fmt.Errorf("count an upload's uses: %w", err)
	}
	set := store.SetAudienceParams{
		ID: row.ID, Audience: now.Audience, Epoch: row.Epoch, KeepUntil: row.KeepUntil, DueAt: row.DueAt,
	}
	if now.Audience < row.Audience {
		set.Epoch++ // addresses that were given to the wider audience stop working
	}
	if now.Uses == 0 {
		if keep == 0 {
			return discard(ctx, q, row.ID, tx.Now())
		}
		set.KeepUntil, set.DueAt = tx.Now()+keep.Milliseconds(), tx.Now()
	}
	if err := q.SetAudience(ctx, set); err != nil {
		return fmt.Errorf("set audience: %w", err)
	}
	return nil
}

// EveryoneIf is the audience of something that is either public or withheld.
func EveryoneIf(shown bool) Audience {
	if shown {
		return Everyone
	}
	return Owner
}

// SignedAudience is that of the picture of a comment or a message. Its addresses are signed, and given only with its
// holder, so it follows any change in who sees that. Withholding the holder ends those that were given out.
func SignedAudience(m access.Moderation) Audience {
	if m != "" {
		return Owner
	}
	return Followers
}

// mayUpload asks about the one upload that others see by itself. Any other waits for a post or a drop to show it.
func mayUpload(v access.Viewer, purpose string) error {
	if purpose == Avatar {
		return v.May(access.Publish)
	}
	return nil
}
