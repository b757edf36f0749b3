package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"plaza/internal/app"
	"plaza/internal/config"
)

type reindexCommand struct{}

func (reindexCommand) Run(ctx context.Context, settings config.Settings, env app.Env) (err error) {
	a, err := app.OpenExisting(ctx, settings, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()

	total, err := a.Search.Total(ctx)
	if err != nil {
		return err
	}
	progress := newProgress(os.Stderr, "Indexing", total)
	err = a.Search.Rebuild(ctx, progress.add)
	progress.finish()
	if err != nil {
		return fmt.Errorf("the rebuild stopped, and can safely be run again: %w", err)
	}
	fmt.Printf("Rebuilt the search index from %d posts and people.\n", progress.done)
	return nil
}
