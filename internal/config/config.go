// Package config declares the settings, reads their secrets from files, and refuses values that cannot work.
package config

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"os"
	"strings"
	"unicode/utf8"

	"plaza/internal/feature/link"
	"plaza/internal/infra/datadir"
)

// Settings are what every command needs to open the site. Each is a flag and
// an environment variable.
type Settings struct {
	Data            string `env:"PLAZA_DATA" default:"plaza-data" placeholder:"FOLDER" help:"The data folder (default: ${default})."`
	DatabaseURL     string `env:"PLAZA_DATABASE_URL" placeholder:"URL" help:"Use this PostgreSQL database instead of SQLite."`
	DatabaseURLFile string `env:"PLAZA_DATABASE_URL_FILE" placeholder:"FILE" help:"Read the database URL from a file."`
	SecretKey       string `env:"PLAZA_SECRET_KEY" placeholder:"SECRET" help:"Encrypt the site's keys with this secret, of 16 characters or more."`
	SecretKeyFile   string `env:"PLAZA_SECRET_KEY_FILE" placeholder:"FILE" help:"Read the secret from a file."`
	RemoteImages    string `env:"PLAZA_REMOTE_IMAGES" enum:"link,show" default:"link" help:"Whether images from other hosts become a link or show in posts saved from now on."`
	LogLevel        string `env:"PLAZA_LOG_LEVEL" enum:"debug,info,warn,error" default:"info" help:"One of ${enum}."`
	LogFormat       string `env:"PLAZA_LOG_FORMAT" enum:"text,json" default:"text" help:"One of ${enum}."`

	PreviousSecretKey     string `env:"PLAZA_PREVIOUS_SECRET_KEY" placeholder:"SECRET" help:"Move the site's keys from this secret to the new one."`
	PreviousSecretKeyFile string `env:"PLAZA_PREVIOUS_SECRET_KEY_FILE" placeholder:"FILE" help:"Read the previous secret from a file."`

	FetchAllow []string `env:"PLAZA_FETCH_ALLOW" placeholder:"RANGE" help:"Private addresses that webhooks may call and from which an import may fetch pictures, such as 10.0.0.0/8."`

	ClusterSettings `embed:""`
	MediaSettings   `embed:""`
	StripeSettings  `embed:""`
	MailSettings    `embed:""`
	SignInSettings  `embed:""`
	LinkSettings    `embed:""`
}

// LinkSettings concern short links.
type LinkSettings struct {
	ShortURL       string   `env:"PLAZA_SHORT_URL" placeholder:"URL" help:"Serve short links at the root of this other domain."`
	BlockedDomains []string `env:"PLAZA_BLOCKED_DOMAINS" placeholder:"DOMAIN" help:"Domains to which no short link may lead."`
	CountryHeader  string   `env:"PLAZA_COUNTRY_HEADER" placeholder:"NAME" help:"The header in which a trusted proxy names the client's country."`
}

// CheckLinks names the setting that the link service would refuse on a site at baseURL.
func (s LinkSettings) CheckLinks(baseURL string) error {
	err := link.Options{BaseURL: baseURL, ShortURL: s.ShortURL, Blocked: s.BlockedDomains}.Check()
	switch {
	case errors.Is(err, link.ErrShortURL):
		return fmt.Errorf("PLAZA_SHORT_URL: %w", err)
	case err != nil:
		return fmt.Errorf("PLAZA_BLOCKED_DOMAINS: %w", err)
	}
	return nil
}

const minSecretKey = 16

// FetchRanges parses the private ranges that the site may fetch from.
func (s Settings) FetchRanges() ([]netip.Prefix, error) {
	return parseRanges("PLAZA_FETCH_ALLOW", s.FetchAllow)
}

// OnPostgres reports whether the database is PostgreSQL instead of a file in the data folder.
func (s Settings) OnPostgres() bool { return s.DatabaseURL != "" || s.DatabaseURLFile != "" }

// WithSecrets returns the settings with the secrets read from their files.
func (s Settings) WithSecrets() (Settings, error) {
	err := errors.Join(
		ReadSecret("PLAZA_DATABASE_URL", &s.DatabaseURL, &s.DatabaseURLFile),
		ReadSecret("PLAZA_DATABASE_REPLICA_URL", &s.DatabaseReplicaURL, &s.DatabaseReplicaURLFile),
		ReadSecret("PLAZA_REDIS_URL", &s.RedisURL, &s.RedisURLFile),
		ReadSecret("PLAZA_NATS_URL", &s.NATSURL, &s.NATSURLFile),
		ReadSecret("PLAZA_OPENSEARCH_URL", &s.OpenSearchURL, &s.OpenSearchURLFile),
		ReadSecret("PLAZA_S3_URL", &s.S3URL, &s.S3URLFile),
		ReadSecret("PLAZA_STRIPE_KEY", &s.StripeKey, &s.StripeKeyFile),
		ReadSecret("PLAZA_STRIPE_WEBHOOK_SECRET", &s.StripeWebhookSecret, &s.StripeWebhookSecretFile),
		ReadSecret("PLAZA_SMTP_URL", &s.SMTPURL, &s.SMTPURLFile),
		ReadSecret("PLAZA_SMS_URL", &s.SMSURL, &s.SMSURLFile),
		ReadSecret("PLAZA_SECRET_KEY", &s.SecretKey, &s.SecretKeyFile),
		ReadSecret("PLAZA_PREVIOUS_SECRET_KEY", &s.PreviousSecretKey, &s.PreviousSecretKeyFile),
	)
	if err == nil && s.SecretKey != "" && utf8.RuneCountInString(s.SecretKey) < minSecretKey {
		err = fmt.Errorf("PLAZA_SECRET_KEY needs at least %d characters", minSecretKey)
	}
	return s, err
}

// ReadSecret fills a setting or a flag from its file, if one is named.
func ReadSecret(name string, value, file *string) error {
	suffix := "_FILE"
	if strings.HasPrefix(name, "--") {
		suffix = "-file"
	}
	if *file == "" {
		return nil
	}
	if *value != "" {
		return fmt.Errorf("set %s or %s, not both", name, name+suffix)
	}
	content, err := os.ReadFile(*file)
	if err != nil {
		return fmt.Errorf("%s: %w", name+suffix, err)
	}
	*value = strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	if *value == "" {
		return fmt.Errorf("%s: %s is empty", name+suffix, *file)
	}
	*file = ""
	return nil
}

// Logger returns the log that the settings describe.
func (s Settings) Logger(w io.Writer) *slog.Logger {
	levels := map[string]slog.Level{"debug": slog.LevelDebug, "warn": slog.LevelWarn, "error": slog.LevelError}
	opts := &slog.HandlerOptions{Level: levels[s.LogLevel]}
	if s.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, opts))
	}
	return slog.New(slog.NewTextHandler(w, opts))
}

// Embedded reports whether both the database and the uploads are in the data folder.
func (s Settings) Embedded() bool { return !s.OnPostgres() && !s.onS3() }

// RequireSite fails if the database is to be in the data folder, and is not there.
func (s Settings) RequireSite() error {
	if s.OnPostgres() {
		return nil
	}
	return datadir.RequireSite(s.Data)
}

// VerifyDatabase fails if a site's SQLite database is missing or damaged. It does nothing on PostgreSQL.
func (s Settings) VerifyDatabase(ctx context.Context) error {
	if s.OnPostgres() {
		return nil
	}
	return datadir.Verify(ctx, s.Data)
}
