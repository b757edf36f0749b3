package notify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var settingsChanges = limit.Rule{Name: "notification-settings", Count: 60, Per: 10 * time.Minute}

// Settings say for each kind whether it is switched on.
type Settings map[string]bool

// Switches lists the kinds that a member can switch off.
func (s *Service) Switches() []string { return slices.Clone(s.switches) }

// Settings returns the viewer's settings.
func (s *Service) Settings(ctx context.Context, v access.Viewer) (Settings, error) {
	if err := v.Require(); err != nil {
		return nil, err
	}
	muted, err := store.New(s.db).Muted(ctx, v.ID)
	return s.settingsOf(muted), db.OrAbsent(err, nil)
}

// ChangeSettings switches the given kinds on or off, for what happens from now on.
func (s *Service) ChangeSettings(ctx context.Context, v access.Viewer, change Settings) (settings Settings, err error) {
	if err := s.limits.Admit(settingsChanges, v); err != nil {
		return nil, err
	}
	for kind := range change {
		if !slices.Contains(s.switches, kind) {
			return nil, fault.ErrChoice.On("kind").With("choices", strings.Join(s.switches, ", "))
		}
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		muted, err := store.New(tx).LockSettings(ctx, v.ID)
		if err != nil {
			return fmt.Errorf("lock settings: %w", err)
		}
		settings = s.settingsOf(muted)
		maps.Copy(settings, change)
		off := slices.DeleteFunc(s.Switches(), func(kind string) bool { return settings[kind] })
		err = store.New(tx).SetMuted(ctx, store.SetMutedParams{MemberID: v.ID, Muted: strings.Join(off, ",")})
		if err != nil {
			return fmt.Errorf("store the notification settings: %w", err)
		}
		return nil
	})
	return settings, err
}

func (s *Service) settingsOf(muted string) Settings {
	settings := Settings{}
	for _, kind := range s.switches {
		settings[kind] = !isMuted(muted, kind)
	}
	return settings
}

func isMuted(muted, kind string) bool {
	return muted != "" && slices.Contains(strings.Split(muted, ","), kind)
}

func (s *Service) exportSettings(ctx context.Context, a *takeout.Archive) error {
	settings, err := s.Settings(ctx, a.Viewer)
	if err != nil {
		return err
	}
	return a.WriteJSON("notification-settings.json", settings)
}
