package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"filippo.io/age"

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
	ops.RestoreOptions `embed:""`
}

func (c *restoreCommand) Run(ctx context.Context, settings config.Settings, env app.Env) error {
	var done ops.Restored
	err := inKilobytes("Restoring (KB)", func(p ops.Progress) (err error) {
		done, err = ops.Restore(ctx, settings, env, c.RestoreOptions, p)
		return err
	})
	if err != nil {
		return err
	}
	fmt.Printf("Restored the site into %s from %s. Start it with plaza serve.\n", settings.Data, done.From)
	if done.APIKeys > 0 {
		fmt.Println("Any API key that was revoked since the backup works again, so revoke those once more.")
	}
	return nil
}

type backupKeyCommand struct {
	File string `arg:"" optional:"" help:"A new file for the secret key, which only you can read (default: print it)."`
}

// Run writes what age-keygen would, so that the result is a file for --identity and for age itself.
func (c *backupKeyCommand) Run() error {
	key, err := age.GenerateX25519Identity()
	if err != nil {
		return fmt.Errorf("make a key: %w", err)
	}
	content := fmt.Sprintf("# public key: %s\n%s\n", key.Recipient(), key)
	if c.File == "" {
		fmt.Print(content)
	} else if err := writeKey(c.File, content); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Keep the secret key away from the server: nothing else opens the archives. "+
		"Give the server this:\nPLAZA_BACKUP_RECIPIENTS=%s\n", key.Recipient())
	return nil
}

func writeKey(name, content string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and may be the only key to some archives; choose another name", name)
	} else if err != nil {
		return fmt.Errorf("write the key: %w", err)
	}
	_, err = file.WriteString(content)
	err = errors.Join(err, file.Sync(), file.Close())
	if err != nil {
		return errors.Join(fmt.Errorf("write the key: %w", err), os.Remove(name))
	}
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
