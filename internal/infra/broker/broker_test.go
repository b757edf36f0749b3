package broker

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"plaza/internal/infra/broker/brokertest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAURLNamesServersAndOptions(t *testing.T) {
	for raw, want := range map[string]address{
		"nats://a":                           {"nats://a", "plaza", 1},
		"nats://a:1/?prefix=my-site_2":       {"nats://a:1", "my-site_2", 1},
		"tls://u:p%2C@a, [::1]:2?replicas=3": {"tls://u:p%2C@a,tls://u:p%2C@[::1]:2", "plaza", 3},
		"nats://token@a,nats://b":            {"nats://token@a,nats://b", "plaza", 1},
	} {
		if got, err := parseAddress(raw); got != want || err != nil {
			t.Errorf("%s: %+v, %v", raw, got, err)
		}
	}
}

func TestABadURLIsRefusedWithoutBeingQuoted(t *testing.T) {
	for raw, want := range map[string]string{
		"a:4222":                              "must be like",
		"http://u:hunter2@a":                  "must be like",
		"nats://u:hunter2@":                   "must be like",
		"nats://u:hunter2@a,":                 "must be like",
		"nats://u:hunter2@a:70000":            "must be like",
		"nats://u:hunter2@a/plaza":            "must be like",
		"nats://u:hunter2%@a":                 "percent-encoded",
		"nats://u:hunter2,x@a":                "percent-encoded",
		"nats://u:1?hunter2@a":                "only options",
		"nats://a?prefix=%hunter2":            "options after",
		"nats://a?prefix=":                    "prefix must",
		"nats://a?prefix=a.b":                 "prefix must",
		"nats://a?prefix=a,nats://hunter2@b":  "prefix must",
		"nats://a?prefix=a&prefix=b":          "twice",
		"nats://a?replicas=0":                 "replicas must",
		"nats://u:hunter2@a?replicas=hunter2": "replicas must",
	} {
		_, err := parseAddress(raw)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", raw, err)
		}
	}
}

func TestAConnectionWorksOrTheLogSaysWhyNot(t *testing.T) {
	dead := brokertest.Start(t)
	host := strings.TrimPrefix(brokertest.Start(t, "--user", "plaza", "--pass", "hunter2,?").URL, "nats://")
	dead.Kill()
	const login = "nats://plaza:hunter2%2C%3F@"
	for raw, complaint := range map[string]string{
		login + strings.TrimPrefix(dead.URL, "nats://") + "," + host: "",
		login + strings.TrimPrefix(dead.URL, "nats://"):              "no servers",
		"nats://plaza:hunter2@" + host:                               "Authorization",
		login + host + "?prefix=other&replicas=3":                    "replicas",
	} {
		var log bytes.Buffer
		b, err := New(raw, slog.New(slog.NewTextHandler(&log, nil)))
		if err != nil {
			t.Fatal(err)
		}
		up := b.Up()
		b.Close()
		if up != (complaint == "") || !strings.Contains(log.String(), complaint) ||
			strings.Contains(log.String(), "hunter2") {
			t.Errorf("%s: up is %v, and the log has %s", raw, up, &log)
		}
	}
}
