package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"plaza/internal/core/audit"
	"plaza/internal/feature/media"
)

// Check recomputes every count from its facts, and returns those that are off.
// Each is read in one statement, so the site may be busy meanwhile.
func (a *App) Check(ctx context.Context) ([]audit.Mismatch, error) {
	var all []audit.Mismatch
	for _, check := range []func(context.Context) ([]audit.Mismatch, error){
		a.Social.Check, a.Posts.Check, a.Reactions.Check, a.Comments.Check, a.Messages.Check, a.Notifications.Check, a.Media.Check, a.Drops.Check, a.Links.Check,
	} {
		found, err := check(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// LockRepairs keeps a second repair out of the data folder. Two at once would each add the difference that they found.
func LockRepairs(settings Settings) (unlock func(), err error) {
	err = os.MkdirAll(settings.Data, 0o700)
	if err != nil {
		return nil, fmt.Errorf("PLAZA_DATA: %w", err)
	}
	lock := flock.New(filepath.Join(settings.Data, "repair.lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("PLAZA_DATA: %w", err)
	}
	if !locked {
		return nil, errors.New("another repair is running; wait until it has ended")
	}
	return func() { _ = lock.Unlock() }, nil // the system lifts it anyway when the command ends
}

// Repair corrects what Check has found. If any repair is refused it makes none, since the site may not be what the
// operator takes it for.
func (a *App) Repair(ctx context.Context, found []audit.Mismatch, force bool) error {
	for _, m := range found {
		if m.Force != nil && !force {
			return fmt.Errorf("nothing was repaired, and --force would go ahead: %w", m.Repair(ctx))
		}
	}
	for _, m := range found {
		repair := m.Repair
		if m.Force != nil {
			repair = m.Force
		}
		err := repair(ctx)
		if err == nil && m.Count == media.LostFiles {
			err = a.forgetBackups(ctx) // they may hold the only copy
		}
		if err != nil {
			return fmt.Errorf("repair %s %s: %w", m.Count, m.ID, err)
		}
	}
	return nil
}
