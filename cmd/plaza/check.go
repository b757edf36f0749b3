package main

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/app"
)

type checkCommand struct {
	Repair bool `help:"Correct what is wrong."`
}

func (c *checkCommand) Run(ctx context.Context, settings app.Settings, env app.Env) (err error) {
	a, err := app.OpenExisting(ctx, settings, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()

	mismatches, err := a.Check(ctx)
	if err != nil {
		return err
	}
	for _, m := range mismatches {
		fmt.Println(m)
		if c.Repair {
			if err := m.Repair(ctx); err != nil {
				return fmt.Errorf("repair %s %s: %w", m.Count, m.ID, err)
			}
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
