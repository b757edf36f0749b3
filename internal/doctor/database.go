package doctor

import (
	"context"
	"errors"
	"path/filepath"

	"plaza/internal/infra/datadir"
	"plaza/internal/infra/db"
	"plaza/internal/infra/keyring"
)

func (d *Doctor) databaseSetting() string {
	if d.site.OnPostgres() {
		return "PLAZA_DATABASE_URL"
	}
	return "PLAZA_DATA"
}

// inspect returns nil if SQLite has no file, which opening it would make.
func (d *Doctor) inspect(ctx context.Context) (*db.Inspection, error) {
	if !d.site.OnPostgres() && !datadir.HasDatabase(d.site.Data) {
		return nil, datadir.RefuseLostDatabase(d.site.Data)
	}
	return db.Inspect(ctx, d.site.DatabaseURL, d.site.Data)
}

func (d *Doctor) checkDatabase(ctx context.Context) (found []finding) {
	engine, failed := "SQLite", "database_unreadable"
	if d.site.OnPostgres() {
		engine, failed = "PostgreSQL", "database_failed"
	}
	database, err := d.inspect(ctx)
	if err != nil {
		return problem(failed, d.site.Data, err)
	}
	if database == nil {
		return advice("database_none", "")
	}
	defer database.Close()
	switch {
	case database.Schema == 0:
		return advice("database_none", "")
	case database.Schema > database.Known:
		return problem("database_newer", "", nil)
	case database.Schema < database.Known:
		return advice("database_older", "")
	}
	found = fine("database_ok", engine)
	if database.Pooled {
		found = append(found, fine("database_pooled", "")...)
	}
	err = keyring.CheckSecret(ctx, database, d.site.PreviousSecretKey, d.site.SecretKey)
	switch {
	case errors.Is(err, keyring.ErrSecretMissing), errors.Is(err, keyring.ErrSecretWrong):
		found = append(found, about("PLAZA_SECRET_KEY", problem("secret_wrong", "", nil))...)
	case err != nil:
		return problem(failed, d.site.Data, err)
	case d.site.OnPostgres() && d.site.SecretKey == "":
		found = append(found, about("PLAZA_SECRET_KEY", advice("secret_none", ""))...)
	}
	if d.site.S3URL != "" || datadir.HasUploads(d.site.Data) {
		return found
	}
	var uploaded bool
	err = database.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM media WHERE state = 'ready')").Scan(&uploaded)
	if err != nil {
		return problem(failed, d.site.Data, err)
	}
	if uploaded {
		media := filepath.Join(d.site.Data, datadir.Media)
		found = append(found, about("PLAZA_DATA", problem("media_missing", media, nil))...)
	}
	return found
}
