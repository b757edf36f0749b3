package app_test

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/doctor"
	"plaza/internal/feature/upkeep"
	"plaza/internal/infra/payment/paymenttest"
)

// examine returns the settings that have problems, and all that the doctor says.
func examine(t *testing.T, site config.Settings, serving config.ServerSettings) (failed []string, said string) {
	t.Helper()
	catalog, err := apptest.Strings()
	apptest.Equal(t, "loading strings", err, nil)
	for _, f := range doctor.New(site, serving, time.Now, "").Examine(t.Context()) {
		for _, language := range catalog.All {
			apptest.Equal(t, language.Code+" words "+f.Key,
				language.Translates("doctor."+f.Key) && language.Translates("doctor_topic."+f.Topic), true)
		}
		said += fmt.Sprintln(f.Topic, f.Text(catalog.All[0]), f.Detail)
		if f.Level == upkeep.Problem {
			failed = append(failed, f.Setting)
		}
	}
	return failed, said
}

func TestTheDoctorFindsNoProblemWithARunningSitesServers(t *testing.T) {
	t.Parallel()
	var c *apptest.Config
	inbox := apptest.NewInbox(t)
	site := apptest.Start(t, inbox.Receive, apptest.WithStripe(paymenttest.Start(t)), apptest.Searching(t),
		func(own *apptest.Config) { own.FFmpeg, c = "off", own })
	serving := c.ServerSettings
	serving.Listen = site.Address
	failed, said := examine(t, c.Settings, serving)
	apptest.Are(t, said, failed)
	apptest.Contains(t, said, "answers at "+site.URL, true)
	apptest.Contains(t, said, "The mail server takes mail from", true)
	servers := map[string]string{"redis": c.RedisURL, "nats": c.NATSURL, "opensearch": c.OpenSearchURL}
	for topic, address := range servers {
		apptest.Contains(t, said, topic+" It answers.", address != "")
	}
	apptest.Are(t, "mail that it sent", inbox.Empty())

	wrong := c.Settings
	wrong.StripeKey = "sk_test_hunter2"
	failed, said = examine(t, wrong, serving)
	apptest.Are(t, said, failed, "PLAZA_STRIPE_KEY")
}

func TestTheDoctorNamesEachDeadServerAndNoSecret(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	apptest.Equal(t, "listening", err, nil)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close() // it only hangs up
		}
	}()
	dead := "://amy:hunter2@" + listener.Addr().String()
	site := config.Settings{Data: filepath.Join(t.TempDir(), "data"), DatabaseURL: "postgres" + dead + "/plaza"}
	site.DatabaseReplicaURL = site.DatabaseURL
	site.RedisURL, site.NATSURL, site.OpenSearchURL = "redis"+dead, "nats"+dead, "http"+dead
	site.S3URL, site.SMTPURL, site.FFmpeg = "http"+dead+"/plaza", "smtp"+dead, filepath.Join(site.Data, "ffmpeg")
	site.StripeKey, site.StripeWebhookSecret, site.StripeURL = "sk_hunter2", "whsec", "http://"+listener.Addr().String()
	site.MediaQuota = "plenty"

	failed, said := examine(t, site, config.ServerSettings{})
	apptest.Are(t, said, failed, "PLAZA_MEDIA_QUOTA", "PLAZA_DATABASE_URL", "PLAZA_DATABASE_REPLICA_URL",
		"PLAZA_SMTP_URL", "PLAZA_S3_URL", "PLAZA_FFMPEG", "PLAZA_STRIPE_KEY", "PLAZA_REDIS_URL", "PLAZA_NATS_URL",
		"PLAZA_OPENSEARCH_URL")
	apptest.Contains(t, said, "hunter2", false)
	left, err := os.ReadDir(filepath.Dir(site.Data))
	apptest.Equal(t, "files that it made", len(left), 0)
	apptest.Equal(t, "listing", err, nil)
}

func TestTheDoctorNamesEveryBadBackupSetting(t *testing.T) {
	t.Parallel()
	site, serving := config.Settings{Data: t.TempDir()}, config.ServerSettings{}
	site.FFmpeg, site.SMTPURL = "off", "smtp://127.0.0.1:1/hunter2@127.0.0.1"
	serving.BackupTo, serving.BackupEvery, serving.BackupRecipients = t.TempDir(), "1d", []string{"age1"}
	failed, said := examine(t, site, serving)
	apptest.Are(t, said, failed, "PLAZA_BACKUP_EVERY", "PLAZA_BACKUP_RECIPIENTS", "PLAZA_SMTP_URL")
	apptest.Contains(t, said, "write 24h", true)
	apptest.Contains(t, said, "percent-encoded", true)
}

func TestTheDoctorSeesWhatKeepsASiteFromStartingAndChangesNothing(t *testing.T) {
	s := startLocal(t, func(c *apptest.Config) {
		c.SecretKey, c.FFmpeg, c.NATSURL = "a secret of some length", "off", ""
	})
	s.publishPhotos(1)
	wrong := s.settings
	wrong.SecretKey = ""
	media := filepath.Join(wrong.Data, "media")
	s.must(os.Rename(media, media+"-unmounted"))
	serving := config.ServerSettings{Listen: s.Address}
	failed, said := examine(t, wrong, serving)
	apptest.Are(t, said, failed, "PLAZA_SECRET_KEY", "PLAZA_DATA")
	s.must(os.Rename(media+"-unmounted", media))

	s.Exec("DELETE FROM migrations WHERE version_id = (SELECT max(version_id) FROM migrations)")
	before := s.Rows("migrations")
	_, said = examine(t, s.settings, serving)
	apptest.Contains(t, said, "of an earlier version", true)
	apptest.Equal(t, "migrations", s.Rows("migrations"), before)
}

func TestTheDoctorsPageJudgesTheRequestAndSendsATest(t *testing.T) {
	t.Parallel()
	inbox := apptest.NewInbox(t)
	site := apptest.Start(t, inbox.Receive, func(c *apptest.Config) {
		c.FFmpeg, c.TrustedProxies = "off", []string{"10.0.0.1"}
	})
	root := site.Admin("root")
	site.Verify(root)
	browser := root.Browser()
	site.Moderator("mod").Browser().Get("/admin/doctor").Want(http.StatusForbidden)
	apptest.Contains(t, browser.Get("/admin/doctor").Want(http.StatusOK).Body, "No problems found.", true)

	proxied := browser.WithHeader("X-Forwarded-For", "203.0.113.9").WithHeader("X-Forwarded-Proto", "https")
	body := proxied.WithHeader("Accept-Language", "zh").Get("/admin/doctor").Body
	for _, part := range []string{"有 2 个问题", "位于 127.0.0.1 的代理不受信任", "代理通过 https 收到请求"} {
		apptest.Contains(t, body, part, true)
	}

	browser.Do("POST", "/admin/doctor/mail", url.Values{}).Want(http.StatusSeeOther)
	apptest.Equal(t, "the test", inbox.One("root@example.com").Subject, "A test from your Plaza site")
	inbox.Reply(func(string) string { return "550 5.7.1 Relaying denied" })
	body = browser.Do("POST", "/admin/doctor/mail", url.Values{"again": {"1"}}).Body
	apptest.Equal(t, "the refusal is shown", strings.Contains(body, "Relaying denied"), true)
}
