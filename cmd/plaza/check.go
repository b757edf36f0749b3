package main

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/app"
)

type checkCommand struct {
	Repair bool `xor:"mode" help:"Correct what is wrong. Files that belong to no upload are set aside."`
	Force  bool `help:"With --repair, go ahead even if most uploads are concerned."`
	Undo   bool `xor:"mode" help:"Put back the files that repairs have set aside."`
}

func (c *checkCommand) Run(ctx context.Context, settings app.Settings, env app.Env) (err error) {
	a, err := app.OpenExisting(ctx, settings, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()

	if c.Repair || c.Undo {
		unlock, err := app.LockRepairs(settings)
		if err != nil {
			return err
		}
		defer unlock()
	}
	if c.Undo {
		n, err := a.Media.PutBack(ctx)
		fmt.Printf("Files put back: %d.\n", n)
		return err
	}
	mismatches, err := a.Check(ctx)
	if err != nil {
		return err
	}
	for _, m := range mismatches {
		fmt.Println(m)
	}
	if c.Repair {
		err = a.Repair(ctx, mismatches, c.Force)
		if err != nil {
			return err
		}
	}
	switch {
	case len(mismatches) == 0:
		fmt.Println("Everything agrees with its facts.")
	case c.Repair:
		fmt.Printf("Mismatches repaired: %d.\n", len(mismatches))
	default:
		return fmt.Errorf("mismatches found: %d; `plaza check --repair` corrects them", len(mismatches))
	}
	return nil
}
