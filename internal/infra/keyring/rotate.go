package keyring

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/infra/db"
	"plaza/internal/infra/keyring/internal/store"
)

// The purposes whose keys last as long as the site, and are in its backups. Neither proves who someone is.
const (
	Cursor = "cursor" // the first key that a site makes, whose id therefore names the site
	Stored = "seal"   // encrypts what the database holds, which could not be read without it
)

// isPermanent reports whether a key must be kept.
// Every other key signs things that expire, and is made anew if missing.
func isPermanent(purpose string) bool {
	return slices.Contains([]string{Cursor, Stored}, purpose)
}

// DropSigningKeys deletes the keys that tokens, tickets, codes and addresses are signed with.
func DropSigningKeys(ctx context.Context, tx *db.Tx) error {
	keys, err := store.New(tx).AllKeys(ctx)
	if err != nil {
		return fmt.Errorf("list the keys: %w", err)
	}
	for _, key := range keys {
		if isPermanent(key.Purpose) {
			continue
		}
		err := store.New(tx).DeleteKey(ctx, key.KeyID)
		if err != nil {
			return fmt.Errorf("delete the %s key: %w", key.Purpose, err)
		}
	}
	return nil
}

// Rotate puts the keys that are under the previous secret under another, or under none if that is empty. It drops the
// signing keys among them, since whoever had the previous secret may have those too. Doing it again changes nothing.
func Rotate(ctx context.Context, database *db.DB, previous, secret string) error {
	if previous == "" || previous == secret {
		return nil
	}
	from, err := newRing(database, previous)
	if err != nil {
		return err
	}
	to, err := newRing(database, secret)
	if err != nil {
		return err
	}
	return database.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		keys, err := q.AllKeys(ctx)
		if err != nil {
			return fmt.Errorf("list the keys: %w", err)
		}
		for _, row := range keys {
			key, unreadable := from.open(stored(row))
			switch {
			case !row.Encrypted || unreadable != nil:
				_, err = to.open(stored(row)) // a key under a third secret undoes it all
			case isPermanent(row.Purpose):
				err = q.ReplaceKey(ctx, store.ReplaceKeyParams{
					KeyID: key.ID, Material: to.seal(key.ID, key.Material), Encrypted: secret != "",
				})
			default:
				err = q.DeleteKey(ctx, key.ID)
			}
			if err != nil {
				return fmt.Errorf("rotate the %s key: %w", row.Purpose, err)
			}
		}
		return nil
	})
}

func stored(row store.AllKeysRow) store.NewestKeyRow {
	return store.NewestKeyRow{KeyID: row.KeyID, Material: row.Material, Encrypted: row.Encrypted}
}

// CheckSecret reports whether each stored key opens under the secret or the previous one. It changes nothing.
func CheckSecret(ctx context.Context, q db.Querier, previous, secret string) error {
	keys, err := store.New(q).AllKeys(ctx)
	if err != nil {
		return fmt.Errorf("list the keys: %w", err)
	}
	from, err := newRing(nil, previous)
	if err != nil {
		return err
	}
	to, err := newRing(nil, secret)
	if err != nil {
		return err
	}
	for _, row := range keys {
		_, before := from.open(stored(row))
		if _, err := to.open(stored(row)); err != nil && before != nil {
			return err
		}
	}
	return nil
}
