package account

import (
	"context"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/account/internal/store"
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

	Email    string // empty if there is none
	Language string // "en", "zh", or empty to follow the browser
	Version  int64
}

// ProfileChange sets the fields that are not nil. With a Version, it applies
// only to that version of the profile.
type ProfileChange struct {
	Username, DisplayName, Bio, Language *string
	Version                              *int64
}

// Profile returns the viewer's own account.
func (s *Service) Profile(ctx context.Context, v access.Viewer) (*Profile, error) {
	if err := v.Require(); err != nil {
		return nil, err
	}
	settings, err := store.New(s.db).Settings(ctx, v.ID)
	if err != nil {
		return nil, err
	}
	member, err := s.Member(ctx, v.ID)
	if err != nil {
		return nil, err
	}
	return &Profile{Member: member, Email: settings.Email.String, Language: settings.Language, Version: settings.Version}, nil
}

// EditProfile changes the viewer's own account.
func (s *Service) EditProfile(ctx context.Context, v access.Viewer, change ProfileChange) (*Profile, error) {
	if err := s.limits.Admit(profileEdits, v); err != nil {
		return nil, err
	}
	update, err := change.validate()
	if err != nil {
		return nil, err
	}
	update.ID = v.ID
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		oldKey, err := q.LockMember(ctx, v.ID)
		if err != nil {
			return err
		}
		switch updated, err := q.UpdateProfile(ctx, update); {
		case db.IsDuplicate(err):
			return errUsernameTaken
		case updated == 0:
			return fault.ErrStale.Unless(err)
		}
		return s.changed(ctx, tx, v.ID, oldKey, update.UsernameKey.String)
	})
	if err != nil {
		return nil, err
	}
	return s.Profile(ctx, v)
}

func (c ProfileChange) validate() (update store.UpdateProfileParams, err error) {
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
	if c.Version != nil {
		update.Version.Int64, update.Version.Valid = *c.Version, true
	}
	update.Language = db.Null(c.Language)
	return update, checkLanguage(update.Language.String)
}

func checkLanguage(language string) error {
	if language != "" && language != "en" && language != "zh" {
		return fault.ErrChoice.On("language").With("choices", "en, zh")
	}
	return nil
}

// SetAvatar records which upload is a member's picture, or with 0 that none is.
func (s *Service) SetAvatar(ctx context.Context, tx *db.Tx, member, upload id.ID) error {
	if err := store.New(tx).SetAvatar(ctx, store.SetAvatarParams{ID: member, AvatarID: upload}); err != nil {
		return err
	}
	return s.members.Forget(ctx, tx, member)
}
