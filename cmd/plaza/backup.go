package main

import (
	"context"
	"fmt"
	"os"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/ops"
)

type backupCommand struct {
	File string `arg:"" help:"The archive to write, such as plaza.tar.gz."`
}

func (c *backupCommand) Run(ctx context.Context, settings config.Settings, env app.Env) error {
	err := inKilobytes("Backing up (KB)", func(p ops.Progress) error {
		return ops.Backup(ctx, settings, env, c.File, p)
	})
	if err != nil {
		return err
	}
	fmt.Printf("Wrote %s. It holds members' private posts and messages, so keep it safe.\n", c.File)
	return nil
}

type restoreCommand struct {
	File string `arg:"" help:"An archive that plaza backup wrote."`
}

func (c *restoreCommand) Run(ctx context.Context, settings config.Settings, env app.Env) error {
	err := inKilobytes("Restoring (KB)", func(p ops.Progress) error {
		return ops.Restore(ctx, settings, env, c.File, p)
	})
	if err != nil {
		return err
	}
	fmt.Printf("Restored the site into %s. Start it with plaza serve.\n", settings.Data)
	return nil
}

// inKilobytes shows the progress of work that counts bytes.
func inKilobytes(label string, work func(ops.Progress) error) error {
	shown := new(progress)
	defer func() { shown.finish() }()
	return work(func(total int64) func(int) {
		shown = newProgress(os.Stderr, label, int(total>>10))
		var done int64
		return func(bytes int) {
			done += int64(bytes)
			shown.add(int(done>>10) - shown.done)
		}
	})
}
