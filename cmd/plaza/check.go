package main

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/core/audit"
	"plaza/internal/feature/media"
	"plaza/internal/infra/datadir"
	"plaza/internal/ops"
)

type checkCommand struct {
	Repair bool `xor:"mode" help:"Correct what is wrong. Files that belong to no upload are set aside."`
	Force  bool `help:"With --repair, go ahead even if most uploads are concerned."`
	Undo   bool `xor:"mode" help:"Put back the files that repairs have set aside."`
}

func (c *checkCommand) Run(ctx context.Context, settings config.Settings, env app.Env) (err error) {
	err = settings.VerifyDatabase(ctx)
	if err != nil {
		return err
	}
	a, err := app.OpenExisting(ctx, settings, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()

	if c.Repair || c.Undo {
		unlock, err := datadir.LockRepairs(settings.Data)
		if err != nil {
			return err
		}
		defer unlock() //nolint:errcheck // the system lifts the lock when the command ends
	}
	if c.Undo {
		n, err := a.Media.PutBack(ctx)
		fmt.Printf("Files put back: %d.\n", n)
		return err
	}
	mismatches, err := a.Checks.Run(ctx)
	if err != nil {
		return err
	}
	for _, m := range mismatches {
		fmt.Println(describe(m))
	}
	if c.Repair {
		err = ops.Repair(ctx, a, mismatches, c.Force)
		if err != nil {
			return err
		}
	}
	switch {
	case len(mismatches) == 0:
		fmt.Println("Everything agrees with its facts.")
	case c.Repair:
		fmt.Printf("Mismatches repaired: %d.\n", len(mismatches))
		reportSetAside(mismatches)
	default:
		return advise(ctx, mismatches)
	}
	return nil
}

func describe(m audit.Mismatch) string {
	switch m.Count {
	case media.LostFiles:
		return fmt.Sprintf("upload %s: files missing or damaged: %d of %d", m.ID, m.Stored-m.Actual, m.Stored)
	case media.ReturnedFiles:
		return fmt.Sprintf("upload %s: files that were lost or set aside can be served again", m.ID)
	case media.UnknownFiles:
		return fmt.Sprintf("%s %s: %d in media/, but the database has no such upload", m.Count, m.ID, m.Actual)
	}
	return m.String()
}

// advise says what a repair would do about the mismatches.
func advise(ctx context.Context, mismatches []audit.Mismatch) error {
	for _, m := range mismatches {
		if m.Force != nil { // its Repair only gives the reason for refusing
			return fmt.Errorf("mismatches found: %d; `plaza check --repair` would refuse without --force: %w",
				len(mismatches), m.Repair(ctx))
		}
	}
	return fmt.Errorf("mismatches found: %d; `plaza check --repair` corrects them", len(mismatches))
}

func reportSetAside(repaired []audit.Mismatch) {
	var files int64
	for _, m := range repaired {
		if m.Count == media.UnknownFiles {
			files += m.Actual
		}
	}
	if files > 0 {
		fmt.Printf("Files moved to set-aside/: %d. `plaza check --undo` puts them back.\n", files)
	}
}
