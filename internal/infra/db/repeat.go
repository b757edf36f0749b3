package db

import "context"

// WriteUntilDone repeats a write until it changes no row. Each one should
// change a bounded number, so that a large clean-up holds up no other writer.
func (db *DB) WriteUntilDone(ctx context.Context, some func(tx *Tx) (changed int64, err error)) error {
	for {
		var changed int64
		err := db.Write(ctx, func(tx *Tx) (err error) {
			changed, err = some(tx)
			return err
		})
		if changed == 0 || err != nil {
			return err
		}
	}
}
