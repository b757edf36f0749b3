// Package doctor tries a site's settings and the servers that they name, and says what to do about each fault.
//
// It does not open the site, so it works when that cannot start, and while it runs. It makes, migrates and repairs
// nothing. To see that a folder or a bucket takes files, it writes a small one and deletes it again.
package doctor

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"plaza/internal/config"
	"plaza/internal/core/text"
	"plaza/internal/feature/upkeep"
)

const (
	// checkTimeout is for each check, and they run side by side.
	checkTimeout = 8 * time.Second
	maxDetail    = 600
)

type finding = upkeep.Finding

// Doctor implements upkeep.Doctor.
type Doctor struct {
	site    config.Settings
	serving config.ServerSettings
	now     func() time.Time

	inServer  bool
	url       string
	backups   *config.Backups // nil if their settings are wrong
	backupsTo string
	unread    error // why some secret could not be read
}

// New returns the doctor of a command, or with serverURL that of the server which is running there.
func New(site config.Settings, serving config.ServerSettings, now func() time.Time, serverURL string) *Doctor {
	d := &Doctor{serving: serving, now: now, inServer: serverURL != "", url: serverURL}
	d.site, d.unread = site.WithSecrets()
	if !d.inServer {
		d.url, _ = serving.PublicURL() // checkSettings reports the error
	}
	if backups, err := serving.Backups(d.site); err == nil { // likewise
		d.backups, d.backupsTo = &backups, backups.BucketURL
	}
	return d
}

// check is one topic. setting is what its findings concern, unless they say otherwise.
type check struct {
	topic, setting string
	run            func(context.Context) []finding
}

// Examine returns the findings of all checks, in a fixed order.
func (d *Doctor) Examine(ctx context.Context) []upkeep.Finding {
	checks := []check{{"settings", "", d.checkSettings}}
	if d.unread == nil { // or the others would take a server for one that is not set
		checks = append(checks, []check{
			{"address", d.addressSetting(), d.checkAddress},
			{"certificate", "PLAZA_DOMAIN", d.checkCertificates},
			{"database", d.databaseSetting(), d.checkDatabase},
			{"standby", "PLAZA_DATABASE_REPLICA_URL", d.checkStandbys},
			{"mail", "PLAZA_SMTP_URL", d.checkMail},
			{"storage", "PLAZA_DATA", d.checkStorage},
			{"ffmpeg", "PLAZA_FFMPEG", d.checkFFmpeg},
			{"stripe", "PLAZA_STRIPE_KEY", d.checkStripe},
			{"signin", "PLAZA_OIDC_URL", d.checkOIDC},
			{"signin", "PLAZA_SMS_URL", d.checkSMS},
			{"redis", "PLAZA_REDIS_URL", d.checkRedis},
			{"nats", "PLAZA_NATS_URL", d.checkNATS},
			{"opensearch", "PLAZA_OPENSEARCH_URL", d.checkOpenSearch},
			{"disk", "PLAZA_DATA", d.checkDisk},
			{"backups", "PLAZA_BACKUP_TO", d.checkBackupPlace},
			{"backups", "PLAZA_BACKUP_TO", d.checkBackupRuns},
		}...)
	}
	results := make([][]finding, len(checks))
	var running sync.WaitGroup
	for i, c := range checks {
		running.Go(func() { results[i] = d.run(ctx, c, problem("timeout", seconds(checkTimeout), nil), checkTimeout) })
	}
	running.Wait()
	return slices.Concat(results...)
}

// run does not wait for a check that outlasts its context, as one on a hanging network disk would.
func (d *Doctor) run(ctx context.Context, c check, late []finding, limit time.Duration) (found []finding) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	done := make(chan []finding, 1)
	go func() { done <- c.run(ctx) }()
	select {
	case found = <-done:
	case <-ctx.Done():
		found = late
	}
	for i := range found {
		f := &found[i]
		f.Topic = c.topic
		if f.Setting == "" {
			f.Setting = c.setting
		}
		f.Detail = text.Excerpt(d.site.Redact(strings.ToValidUTF8(f.Detail, "?"), d.backupsTo), maxDetail)
	}
	return found
}

func seconds(d time.Duration) string { return strconv.Itoa(int(d.Seconds())) }

func fine(key, value string) []finding { return report(upkeep.OK, key, value, nil) }

func advice(key, value string) []finding { return report(upkeep.Advice, key, value, nil) }

func problem(key, value string, cause error) []finding {
	return report(upkeep.Problem, key, value, cause)
}

func report(level upkeep.Level, key, value string, cause error) []finding {
	f := finding{Level: level, Key: key, Value: value}
	if cause != nil {
		f.Detail = cause.Error()
	}
	return []finding{f}
}

// about has findings concern another setting than their check's.
func about(setting string, found []finding) []finding {
	for i := range found {
		found[i].Setting = setting
	}
	return found
}

var settingName = regexp.MustCompile(`PLAZA_\w+`)

// checkSettings makes the checks with which a server starts, and reports all that fail.
func (d *Doctor) checkSettings(context.Context) (found []finding) {
	var refusals []error
	note := func(_ any, err error) { refusals = append(refusals, split(err)...) }
	note(nil, d.unread)
	note(nil, d.site.CheckRole(d.serving.Role))
	note(nil, d.site.CheckAssetURL(d.url))
	note(nil, d.site.CheckLinks(d.url))
	note(d.serving.ProxyRanges())
	note(d.serving.ListenAddress())
	note(d.serving.PublicURL())
	note(d.serving.Certificates(d.site))
	note(d.serving.Backups(d.site))
	note(d.site.FetchRanges())
	note(d.site.MediaLimits())
	note(d.site.Providers())
	note(d.site.Stripe())
	note(d.site.Mailers(d.url))
	note(nil, d.site.CheckStandbys())
	note(nil, d.site.CheckOpenSearch())
	for _, refusal := range refusals {
		setting := settingName.FindString(refusal.Error())
		found = append(found, about(setting, problem("setting_bad", "", refusal))...)
	}
	for _, m := range config.Misspelt(os.Environ()) {
		found = append(found, about(m.Name, advice("setting_misspelt", m.Nearest))...)
	}
	return slices.Compact(found)
}

// split undoes errors.Join, so that each bad setting has a finding of its own.
func split(err error) (each []error) {
	if joined, is := err.(interface{ Unwrap() []error }); is {
		for _, part := range joined.Unwrap() {
			each = append(each, split(part)...)
		}
	} else if err != nil {
		each = []error{err}
	}
	return each
}
