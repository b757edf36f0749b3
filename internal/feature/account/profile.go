package account

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/feature/filter"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// The length of a profile's fields, in characters.
const (
	MaxDisplayName = 64
	MaxBio         = 1000
)

var profileEdits = limit.Rule{Name: "profile", Count: 60, Per: 10 * time.Minute}

// Profile is a member as they see themselves.
type Profile struct {
	*Member

	Email         string // empty if there is none
	EmailVerified bool
	Phone         string // empty if there is none
	Ban, Mute     *access.Sanction
	Moderation    access.Moderation // of the display name, the bio, the links and the pictures
	Language      string            // a code such as "zh", or empty to follow the browser
	Version       int64
}

// ProfileChange sets the fields that are not nil. With a Version, it applies
// only to that version of the profile.
type ProfileChange struct {
	Username, DisplayName, Bio, Language *string
	Links                                *[]string
	Version                              *int64
}

// Profile returns the viewer's own account.
func (s *Service) Profile(ctx context.Context, v access.Viewer) (*Profile, error) {
	if err := v.Require(); err != nil {
		return nil, err
	}
	row, err := store.New(s.db).MemberByID(ctx, v.ID)
	if err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	member := memberOf(row)
	if row.Moderation != "" {
		member.Avatar, member.Banner = 0, 0 // their addresses do not open
	}
	return &Profile{
		Member: member, Email: row.Email.String, EmailVerified: row.EmailVerified, Phone: row.Phone.String,
		Moderation: row.Moderation, Ban: s.sanction(row.BannedUntil, row.BanReason),
		Mute: s.sanction(row.MutedUntil, row.MuteReason), Language: row.Language, Version: row.Version,
	}, nil
}

// EditProfile changes the viewer's own account.
func (s *Service) EditProfile(ctx context.Context, v access.Viewer, change ProfileChange) (*Profile, error) {
	if err := s.limits.Admit(profileEdits, v); err != nil {
		return nil, err
	}
	update, err := s.validateProfile(change)
	if err != nil {
		return nil, err
	}
	verdict, err := s.screenProfile(ctx, v, update)
	if err != nil {
		return nil, err
	}
	update.ID = v.ID
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		old, err := q.LockRow(ctx, v.ID)
		if err != nil {
			return fmt.Errorf("lock the member: %w", err)
		}
		verdict := verdict
		reworded := cmp.Or(update.Bio, db.Null(&old.Bio)).String != old.Bio ||
			cmp.Or(update.Links, db.Null(&old.Links)).String != old.Links ||
			cmp.Or(update.DisplayName.String, old.DisplayName) != old.DisplayName
		if !reworded {
			verdict = ""
		} else if old.Moderation != "" {
			verdict = access.HeldForReview // a profile cannot be made anew, so a corrected one is looked at again
		}
		update.Moderation = cmp.Or(verdict, old.Moderation)
		if err := s.filter.QueueIfHeld(ctx, tx, verdict, access.UserTarget, v.ID); err != nil {
			return err
		}
		updated, err := q.UpdateProfile(ctx, update)
		switch {
		case db.IsDuplicate(err):
			return errUsernameTaken
		case updated == 0:
			return fault.ErrStale.Unless(err)
		}
		if reworded || cmp.Or(update.Username.String, old.Username) != old.Username {
			if err := s.announce(ctx, tx, event.MemberUpdated, v.ID); err != nil {
				return err
			}
		}
		return s.changed(ctx, tx, v.ID, old.UsernameKey, update.UsernameKey.String)
	})
	if err != nil {
		return nil, err
	}
	return s.Profile(ctx, v)
}

func (s *Service) screenProfile(
	ctx context.Context, v access.Viewer, update store.UpdateProfileParams,
) (access.Moderation, error) {
	if !update.Username.Valid && !update.DisplayName.Valid && !update.Bio.Valid && !update.Links.Valid {
		return "", nil // a muted member can still choose a language
	}
	err := s.filter.Refuse(ctx, filter.Text{Field: "username", Value: update.Username.String})
	if err != nil && !v.IsStaff() {
		return "", err
	}
	return s.filter.Screen(ctx, v, filter.Text{Field: "display_name", Value: update.DisplayName.String},
		filter.Text{Field: "bio", Value: update.Bio.String}, filter.Text{Field: "links", Value: update.Links.String})
}

func (s *Service) validateProfile(c ProfileChange) (update store.UpdateProfileParams, err error) {
	if c.Username != nil {
		name, err := text.ParseUsername(*c.Username)
		if err != nil {
			return update, err
		}
		update.Username, update.UsernameKey = db.Null(new(name.String())), db.Null(new(name.Key()))
	}
	if c.DisplayName != nil {
		name, err := text.Line("display_name", *c.DisplayName, MaxDisplayName)
		if name == "" {
			return update, text.ErrBlank.On("display_name").Unless(err)
		}
		update.DisplayName = db.Null(&name)
	}
	if c.Bio != nil {
		bio, err := text.Block("bio", strings.TrimSpace(*c.Bio), MaxBio)
		if err != nil {
			return update, err
		}
		update.Bio = db.Null(&bio)
	}
	if c.Links != nil {
		links, err := parseLinks(*c.Links)
		if err != nil {
			return update, err
		}
		update.Links = db.Null(&links)
	}
	if c.Version != nil {
		update.Version.Int64, update.Version.Valid = *c.Version, true
	}
	update.Language = db.Null(c.Language)
	return update, s.CheckLanguage(update.Language.String)
}

// CheckLanguage refuses a code that the site has no strings for. It takes an empty one.
func (s *Service) CheckLanguage(language string) error {
	if language == "" || s.strings.Find(language) != nil {
		return nil
	}
	var codes []string
	for _, l := range s.strings.All {
		codes = append(codes, l.Code)
	}
	return fault.ErrChoice.On("language").With("choices", strings.Join(codes, ", "))
}

// PictureChange sets the pictures that are not nil, each to an upload or to 0 for the generated one.
type PictureChange struct{ Avatar, Banner *id.ID }

// SetPictures returns a member's avatar and banner after a change, and reports whether others may see them.
// A profile cannot be made anew, so one under moderation goes back to the moderators with its new picture.
func (s *Service) SetPictures(
	ctx context.Context, tx *db.Tx, member id.ID, change PictureChange,
) (pictures []id.ID, shown bool, err error) {
	q := store.New(tx)
	old, err := q.LockRow(ctx, member)
	if err != nil {
		return nil, false, fmt.Errorf("lock the member: %w", err)
	}
	avatar, banner := *cmp.Or(change.Avatar, &old.AvatarID), *cmp.Or(change.Banner, &old.BannerID)
	err = q.SetPictures(ctx, store.SetPicturesParams{ID: member, AvatarID: avatar, BannerID: banner})
	if err != nil {
		return nil, false, fmt.Errorf("store a member's pictures: %w", err)
	}
	pictures = []id.ID{avatar, banner}
	if old.Moderation == "" {
		return pictures, true, s.members.Invalidate(ctx, tx, member)
	}
	err = s.SetModeration(ctx, tx, member, access.HeldForReview)
	if err != nil {
		return nil, false, err
	}
	return pictures, false, s.filter.QueueIfHeld(ctx, tx, access.HeldForReview, access.UserTarget, member)
}
