package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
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

// Backups returns the checked settings, or all that is wrong with them. It connects to nothing.
func (s BackupSettings) Backups(site Settings) (b Backups, err error) {
	every, everyErr := s.period()
	recipients, recipientsErr := s.recipients()
	b.Recipients = recipients
	var place string
	err = ReadSecret("PLAZA_BACKUP_TO", &s.BackupTo, &s.BackupToFile)
	switch {
	case err != nil:
	case s.BackupTo == "" && len(b.Recipients) > 0:
		err = errors.New("PLAZA_BACKUP_RECIPIENTS encrypts the archives in PLAZA_BACKUP_TO, which is not set")
	case s.BackupTo == "":
	case site.OnPostgres():
		err = errors.New("PLAZA_BACKUP_TO is for a site on SQLite; back up PostgreSQL with its own tools, " +
			"as docs/operators/backups.md describes")
	default:
		place, err = b.setPlace(s.BackupTo, site.Data)
		if err != nil {
			err = fmt.Errorf("PLAZA_BACKUP_TO: %w", err)
		}
	}
	err = errors.Join(err, everyErr, recipientsErr)
	if err != nil || site.OnPostgres() {
		return b, err
	}
	copies := upkeep.Plan{Kind: upkeep.Database, Place: datadir.Backups, Every: every}
	if place == "" {
		b.Plans = []upkeep.Plan{copies}
		return b, nil
	}
	if every > 0 {
		copies.Every = 24 * time.Hour
	}
	b.Plans = []upkeep.Plan{copies, {
		Kind: upkeep.Archive, Place: place, Every: every, Encrypted: len(b.Recipients) > 0, WithoutUploads: site.onS3(),
	}}
	return b, nil
}

func (s BackupSettings) period() (time.Duration, error) {
	if s.BackupEvery == "" || s.BackupEvery == "off" {
		return 0, nil
	}
	every, err := time.ParseDuration(s.BackupEvery)
	if err != nil || every < time.Second {
		return 0, fmt.Errorf("PLAZA_BACKUP_EVERY: %q is neither a time like 30m or 6h nor off; "+
			"write 24h for a day, and 168h for a week", s.BackupEvery)
	}
	return every, nil
}

func (s BackupSettings) recipients() (all []age.Recipient, err error) {
	for key := range strings.FieldsSeq(strings.Join(s.BackupRecipients, " ")) {
		parsed, err := age.ParseRecipients(strings.NewReader(key))
		if err != nil { // its own message quotes the key, which may be the secret one by mistake
			return nil, errors.New("PLAZA_BACKUP_RECIPIENTS must be public keys like age1…; plaza backup-key makes one")
		}
		all = append(all, parsed...)
	}
	return all, nil
}

// Files names what is in the place of one kind of backup. A folder that is missing holds nothing.
func (b Backups) Files(ctx context.Context, kind upkeep.Kind, data string) (names []string, err error) {
	folder := b.FolderOf(kind, data)
	if folder == "" {
		bucket, err := s3.Connect(b.BucketURL)
		if err != nil {
			return nil, err
		}
		defer bucket.Close()
		return bucket.Keys(ctx)
	}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, nil
}

// FolderOf returns where one kind of backup goes, or nothing if that is a bucket.
func (b Backups) FolderOf(kind upkeep.Kind, data string) string {
	if kind == upkeep.Database {
		return filepath.Join(data, datadir.Backups)
	}
	return b.Folder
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
