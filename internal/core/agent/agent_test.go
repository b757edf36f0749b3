package agent_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plaza/internal/core/agent"
)

func TestPeopleAreKnownByTheirSoftware(t *testing.T) {
	t.Parallel()
	const (
		iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) " +
			"Mobile/15E148"
		android = "Mozilla/5.0 (Linux; Android 13; CUBOT P80) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0"
		windows = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/124.0.0.0 " +
			"Safari/537.36"
	)
	bot := agent.Agent{Bot: true}
	for header, want := range map[string]agent.Agent{
		iPhone + " MicroMessenger/8.0.49 NetType/WIFI":                  {Device: "mobile", Browser: "WeChat"},
		iPhone + " Safari/604.1":                                        {Device: "mobile", Browser: "Safari"},
		android + " MQQBrowser/6.2 Mobile Safari/537.36 QQ/9.0.8.14755": {Device: "mobile", Browser: "QQ"},
		android + " Safari/537.36":                                      {Device: "tablet", Browser: "Chrome"},
		windows + " Edg/124.0.0.0":                                      {Device: "desktop", Browser: "Edge"},
		"Mozilla/5.0 (X11; Linux x86_64; rv:125.0) Gecko/20100101 Firefox/125.0": {
			Device: "desktop", Browser: "Firefox",
		},

		"": bot, "curl/8.5.0": bot, "WhatsApp/2.23.20.0 A": bot, "Mozilla/5.0": bot, "NeverSeen/1.0": bot,
		windows + " (compatible; NeverSeen/1.0)":                bot,
		windows + " NeverSeen (+https://neverseen.example/)":    bot,
		strings.Replace(windows, "Chrome", "HeadlessChrome", 1): bot,
	} {
		if got := agent.Parse(header); got != want {
			t.Errorf("%q: got %+v, want %+v", header, got, want)
		}
	}
}

func TestRealAgentsAreJudgedWellEnough(t *testing.T) {
	t.Parallel()
	lines, err := os.ReadFile(filepath.Join(os.Getenv("PLAZA_TEST_DATA"), "agents.jsonl"))
	if err != nil {
		t.Skip("this test needs agents.jsonl in the folder that PLAZA_TEST_DATA names")
	}
	right, all := map[string]int{}, map[string]int{}
	for line := range strings.Lines(string(lines)) {
		var sample struct {
			UA, Kind string
			Bot      bool
		}
		if err := json.Unmarshal([]byte(line), &sample); err != nil {
			t.Fatal(err)
		}
		for group, member := range map[string]bool{
			"bots": sample.Bot, "link previews": sample.Kind == "link-preview", "people": !sample.Bot,
		} {
			if member {
				if all[group]++; agent.Parse(sample.UA).Bot == sample.Bot {
					right[group]++
				}
			}
		}
	}
	for group, percent := range map[string]int{"bots": 93, "link previews": 97, "people": 98} {
		t.Logf("%s: %d of %d", group, right[group], all[group])
		if all[group] == 0 || 100*right[group] < percent*all[group] {
			t.Errorf("fewer than %d%% of %s are recognised", percent, group)
		}
	}
}
