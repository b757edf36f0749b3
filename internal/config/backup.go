package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"filippo.io/age"

	"plaza/internal/feature/upkeep"
	"plaza/internal/infra/blob/s3"
	"plaza/internal/infra/datadir"
)

// BackupSettings say what the server backs up by itself.
type BackupSettings struct {
	BackupTo         string   `env:"PLAZA_BACKUP_TO" placeholder:"PLACE" help:"Write whole archives into this folder or S3 URL."`
	BackupToFile     string   `env:"PLAZA_BACKUP_TO_FILE" placeholder:"FILE" help:"Read that place from a file."`
	BackupEvery      string   `env:"PLAZA_BACKUP_EVERY" default:"24h" help:"The time between backups, or off."`
	BackupRecipients []string `env:"PLAZA_BACKUP_RECIPIENTS" placeholder:"KEY" help:"Encrypt the archives to these public age keys; see plaza backup-key."`
}

// Backups are the checked settings.
type Backups struct {
	Plans []upkeep.Plan // none on PostgreSQL
	// The archives go to one of these, if any.
	Folder, BucketURL string
	Recipients        []age.Recipient
}

// IsURL tells a bucket's address from a path.
func IsURL(place string) bool { return strings.Contains(place, "://") }

// Backups checks the settings, and connects to nothing.
func (s BackupSettings) Backups(site Settings) (b Backups, err error) {
	err = ReadSecret("PLAZA_BACKUP_TO", &s.BackupTo, &s.BackupToFile)
	if err != nil {
		return b, err
	}
	var every time.Duration
	if s.BackupEvery != "" && s.BackupEvery != "off" {
		every, err = time.ParseDuration(s.BackupEvery)
		if err != nil || every < time.Second {
			return b, fmt.Errorf("PLAZA_BACKUP_EVERY: %q is neither a time like 6h or 24h nor off", s.BackupEvery)
		}
	}
	for key := range strings.FieldsSeq(strings.Join(s.BackupRecipients, " ")) {
		parsed, err := age.ParseRecipients(strings.NewReader(key))
		if err != nil { // its own message quotes the key, which may be the secret one by mistake
			return b, errors.New("PLAZA_BACKUP_RECIPIENTS must be public keys like age1…; plaza backup-key makes one")
		}
		b.Recipients = append(b.Recipients, parsed...)
	}
	copies := upkeep.Plan{Kind: upkeep.Database, Place: datadir.Backups, Every: every}
	switch {
	case s.BackupTo == "" && len(b.Recipients) > 0:
		return b, errors.New("PLAZA_BACKUP_RECIPIENTS encrypts the archives in PLAZA_BACKUP_TO, which is not set")
	case site.OnPostgres() && s.BackupTo != "":
		return b, errors.New("PLAZA_BACKUP_TO is for a site on SQLite; back up PostgreSQL with its own tools, " +
			"as docs/operators/backups.md describes")
	case site.OnPostgres():
		return b, nil
	case s.BackupTo == "":
		b.Plans = []upkeep.Plan{copies}
		return b, nil
	}
	place, err := b.setPlace(s.BackupTo, site.Data)
	if err != nil {
		return b, fmt.Errorf("PLAZA_BACKUP_TO: %w", err)
	}
	if every > 0 {
		copies.Every = 24 * time.Hour
	}
	b.Plans = []upkeep.Plan{copies, {
		Kind: upkeep.Archive, Place: place, Every: every, Encrypted: len(b.Recipients) > 0, WithoutUploads: site.onS3(),
	}}
	return b, nil
}

// setPlace returns the place's name, which holds no secret.
func (b *Backups) setPlace(to, data string) (name string, err error) {
	if IsURL(to) {
		bucket, err := s3.Connect(to)
		if err != nil {
			return "", err
		}
		b.BucketURL = to
		return bucket.Place(), nil
	}
	if login, _, found := strings.Cut(to, "@"); found && strings.Contains(login, ":") && !filepath.IsAbs(to) {
		return "", errors.New("an S3 URL must start with https://") // as a folder's name, its secret would be shown
	}
	b.Folder, err = filepath.Abs(to)
	if err != nil {
		return "", err
	}
	data, err = filepath.Abs(data)
	if err != nil {
		return "", err
	}
	for _, own := range []string{datadir.Media, datadir.ServerScratch, datadir.CommandScratch} {
		if within, err := filepath.Rel(filepath.Join(data, own), b.Folder); err == nil && filepath.IsLocal(within) {
			return "", fmt.Errorf("the site uses %s for its own files; choose a folder on another disk", own)
		}
	}
	return b.Folder, nil
}
