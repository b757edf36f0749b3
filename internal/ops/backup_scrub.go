package ops

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"plaza/internal/app"
	"plaza/internal/infra/db"
	"plaza/internal/infra/keyring"
	"plaza/internal/infra/mail"
)

// scrub takes out of a copy of the database whatever would let its reader sign in, to the site that it came from or to
// one that is restored from it. Logins stay, since only hashes of their secrets are stored.
func scrub(ctx context.Context, folder string, env app.Env) error {
	database, err := db.Open(ctx, db.Options{Folder: folder, Now: env.Now, Log: env.Log})
	if err != nil {
		return err
	}
	err = database.Write(ctx, func(tx *db.Tx) error {
		for _, table := range []string{"codes", "repeats"} { // short codes, and the answers to recent sign-ins
			_, err := tx.ExecContext(ctx, "DELETE FROM "+table)
			if err != nil {
				return err
			}
		}
		if err := keyring.DropSigningKeys(ctx, tx); err != nil {
			return err
		}
		return mail.DropCodes(ctx, tx)
	})
	err = errors.Join(err, database.Close())
	if err != nil {
		return fmt.Errorf("remove the secrets from the copy: %w", err)
	}
	// Deleted rows stay in the file's free pages, but not in a snapshot of it.
	clean := filepath.Join(folder, "clean.db")
	err = db.Snapshot(ctx, folder, clean)
	if err != nil {
		return err
	}
	return os.Rename(clean, filepath.Join(folder, db.FileName))
}
