package app

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"unicode/utf8"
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

	ClusterSettings `embed:""`
	MediaSettings   `embed:""`
	StripeSettings  `embed:""`
	SignInSettings  `embed:""`
	LinkSettings    `embed:""`
}

// ServerSettings are what only the server needs.
type ServerSettings struct {
	Listen         string   `env:"PLAZA_LISTEN" default:"127.0.0.1:8080" help:"The address to listen on."`
	BaseURL        string   `env:"PLAZA_BASE_URL" placeholder:"URL" help:"The public address (default: from the listen address)."`
	TrustedProxies []string `env:"PLAZA_TRUSTED_PROXIES" placeholder:"RANGE" help:"Addresses or ranges whose X-Forwarded-For counts (default: loopback, when listening there)."`
	RateLimits     string   `env:"PLAZA_RATE_LIMITS" enum:"on,off" default:"on" help:"Turn off only for load tests."`
	MetricsListen  string   `env:"PLAZA_METRICS_LISTEN" placeholder:"ADDRESS" help:"Serve Prometheus metrics and profiles on this private address."`
	AccessLog      bool     `env:"PLAZA_ACCESS_LOG" help:"Log every request, not only those that fail or are slow."`
	Role           string   `env:"PLAZA_ROLE" enum:"all,web,worker" default:"all" help:"One of ${enum}."`
	Demo           bool     `env:"PLAZA_DEMO" help:"Fill an empty site with sample content. Only on a loopback address."`
}

const minSecretKey = 16

func (s Settings) onPostgres() bool { return s.DatabaseURL != "" || s.DatabaseURLFile != "" }

// WithSecrets returns the settings with the secrets read from their files.
func (s Settings) WithSecrets() (Settings, error) {
	err := errors.Join(
		ReadSecret("PLAZA_DATABASE_URL", &s.DatabaseURL, &s.DatabaseURLFile),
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

// listenAddress returns where to listen, with any name resolved, so that the
// address that was judged is the one that is opened.
func (s ServerSettings) listenAddress() (string, error) {
	if _, _, err := net.SplitHostPort(s.Listen); err != nil {
		return "", fmt.Errorf("PLAZA_LISTEN: %q is not a host and a port like 127.0.0.1:8080", s.Listen)
	}
	address, err := net.ResolveTCPAddr("tcp", s.Listen)
	if err != nil {
		return "", fmt.Errorf("PLAZA_LISTEN: %w", err)
	}
	if s.Demo && !address.IP.IsLoopback() {
		return "", fmt.Errorf("--demo works only on a loopback address such as 127.0.0.1, not on %s", s.Listen)
	}
	return address.String(), nil
}

// baseURL returns the public address, without a trailing slash.
func (s ServerSettings) baseURL(listening *net.TCPAddr) (string, error) {
	if s.BaseURL == "" {
		if listening.IP.IsUnspecified() {
			return fmt.Sprintf("http://localhost:%d", listening.Port), nil
		}
		return "http://" + listening.String(), nil
	}
	u, err := url.Parse(strings.TrimRight(s.BaseURL, "/"))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" ||
		*u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
		return "", errors.New("PLAZA_BASE_URL must be like https://example.com, without a path")
	}
	return strings.ToLower(u.String()), nil
}

// loopback is trusted by a server that listens only there, since every visitor then comes through a local proxy.
var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128")}

func (s ServerSettings) trustedProxies() ([]netip.Prefix, error) {
	var ranges []netip.Prefix
	for entry := range strings.FieldsSeq(strings.Join(s.TrustedProxies, " ")) {
		prefix, err := netip.ParsePrefix(entry)
		if addr, addrErr := netip.ParseAddr(entry); addrErr == nil {
			prefix, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("PLAZA_TRUSTED_PROXIES: %q is neither an address nor a range like 10.0.0.0/8", entry)
		}
		ranges = append(ranges, prefix)
	}
	return ranges, nil
}

// Embedded reports whether both the database and the uploads are in the data folder.
func (s Settings) Embedded() bool { return !s.onPostgres() && s.S3URL == "" && s.S3URLFile == "" }
