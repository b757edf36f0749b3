package app_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/core/event"
	"plaza/internal/infra/broker/brokertest"
)

func TestTheManualListsTheRelayedSubjectsAndTheirFields(t *testing.T) {
	manual, err := os.ReadFile("../../docs/programmers/events.md")
	apptest.Equal(t, "reading", err, nil)
	var documented, relayed []string
	for _, row := range regexp.MustCompile("(?m)^\\| `plaza\\.([a-z_.]+)` \\| (.+?) \\|").
		FindAllStringSubmatch(string(manual), -1) {
		documented = append(documented, row[1]+" "+strings.ReplaceAll(row[2], "`", ""))
	}
	for _, e := range event.Relayed() {
		var fields []string
		for field := range reflect.TypeOf(e).Fields() {
			fields = append(fields, strings.TrimSuffix(field.Tag.Get("json"), ",omitempty"))
		}
		relayed = append(relayed, e.Topic()+" "+strings.Join(fields, ", "))
	}
	apptest.Are(t, "subjects", documented, relayed...)
	for _, e := range []event.Event{
		event.MailDue{}, event.CodeDue{}, event.HoldsDue{}, event.DropStarting{}, event.CachesStale{},
	} {
		apptest.Equal(t, e.Topic()+" is relayed",
			slices.ContainsFunc(event.Relayed(), func(r event.Event) bool { return r.Topic() == e.Topic() }), false)
	}
}

func TestAnOutsideProgramReadsEventsThatTheWorkersHaveHandled(t *testing.T) {
	t.Parallel()
	server := brokertest.Start(t)
	site := apptest.Start(t, apptest.WebNode(t), func(c *apptest.Config) {
		c.NATSURL, c.MetricsListen = server.URL+"?prefix=town", "127.0.0.1:0"
	})
	amy, bob := site.Member("amy"), site.Member("bob")
	p := amy.Publish("Hello")
	bob.Put(p.Path() + "/like")
	site.Click(amy.Shorten("https://example.com/"))
	site.Restart() // saves the click
	site.Drain()

	reader, err := server.Client().CreateOrUpdateConsumer(t.Context(), "town", jetstream.ConsumerConfig{
		Durable: "mine", AckPolicy: jetstream.AckExplicitPolicy,
	})
	if err != nil {
		t.Fatal(err)
	}
	var seen []string
	ids := map[string]bool{}
	for range reader.CachedInfo().NumPending {
		m, err := reader.Next()
		if err != nil {
			t.Fatal(err)
		}
		ids[m.Headers().Get("Plaza-Event-Id")] = true
		seen = append(seen, regexp.MustCompile(`\[\d+\]`).ReplaceAllString(m.Subject()+" "+string(m.Data()), "[N]"))
	}
	want := []string{
		`town.clicks.saved {"shards":[N]}`,
		fmt.Sprintf(`town.member.changed {"member":%q}`, amy.Me().ID),
		fmt.Sprintf(`town.member.changed {"member":%q}`, bob.Me().ID),
		fmt.Sprintf(`town.post.published {"post":%q}`, p.ID),
		fmt.Sprintf(`town.reaction.changed {"post":%q,"member":%q,"kind":"like"}`, p.ID, bob.Me().ID),
	}
	apptest.Are(t, "messages", slices.Sorted(slices.Values(seen)), slices.Sorted(slices.Values(want))...)
	apptest.Equal(t, "event ids", len(ids), len(want))

	resp, err := http.Get(site.MetricsURL)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	metrics, err := io.ReadAll(resp.Body)
	apptest.Equal(t, "reading", err, nil)
	apptest.Contains(t, string(metrics), "plaza_nats_up 1\n", true)
	apptest.Contains(t, string(metrics), `plaza_nats_messages_total{outcome="published"} 5`+"\n", true)
}

func TestABadNATSURLNamesItsSetting(t *testing.T) {
	settings := config.Settings{
		Data: t.TempDir(), ClusterSettings: config.ClusterSettings{NATSURL: "nats://127.0.0.1?prefix=A.B"},
	}
	_, err := app.Open(t.Context(), settings, app.Env{Log: slog.New(slog.DiscardHandler), Now: time.Now})
	apptest.Contains(t, fmt.Sprint(err), "PLAZA_NATS_URL: prefix must", true)
}
