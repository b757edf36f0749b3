package main

import (
	"context"
	"fmt"
	"os"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/ops"
)

type migrateToCommand struct {
	ops.Destination `embed:""`
}

func (c *migrateToCommand) Run(ctx context.Context, settings config.Settings, env app.Env) error {
	shown := new(progress)
	moved, err := ops.Move(ctx, settings, env, c.Destination, func(step string, total int) func(int) {
		shown.finish()
		shown = newProgress(os.Stderr, step, total)
		return shown.add
	})
	if shown.finish(); err != nil {
		return err
	}
	fmt.Printf("Copied and verified %d rows and %d files. The site in %s is unchanged.\n", moved.Rows,
		moved.Files, settings.Data)
	if moved.Mismatches > 0 {
		fmt.Printf("For %d uploads the rows and the files disagree, as they may in the source. plaza check "+
			"lists them.\n", moved.Mismatches)
	}
	if c.S3URL == "" && c.S3URLFile == "" {
		fmt.Println(
			"The uploads have not moved. Add PLAZA_DATABASE_URL to the site's settings, and start it with plaza serve.")
	} else {
		fmt.Println("Add PLAZA_DATABASE_URL and PLAZA_S3_URL to the site's settings, and start it with plaza serve.")
	}
	return nil
}
