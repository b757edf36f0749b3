package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"
)

func TestParseSummary(t *testing.T) {
	output := func(answered, refused, broken int) []byte {
		return fmt.Appendf(nil, "Running 2s test\nsummary "+
			`{"sent":1064,"answered":%d,"refused":%d,"broken":%d,"elapsed_us":2000000,"p50_us":1500,"p99_us":9000}`+
			"\n",
			answered, refused, broken)
	}
	got := parseSummary(output(1000, 0, 0), false).measurement()
	if want := (measurement{rate: 500, p50: 1.5, p99: 9}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}

	for name, output := range map[string][]byte{
		"an error status":   output(1000, 1, 0),
		"a lost connection": output(1000, 0, 1),
		"no reply":          output(0, 0, 0),
		"no summary":        []byte("wrk.lua: syntax error\n"),
	} {
		if err := catch(func() { parseSummary(output, false) }); err == nil {
			t.Errorf("a run with %s passed", name)
		}
	}
	for refused, ok := range map[int]bool{999: false, 1000: true} {
		if err := catch(func() { parseSummary(output(1000, refused, 0), true) }); (err == nil) != ok {
			t.Errorf("%d refusals of an expected 1000: %v", refused, err)
		}
	}
}

// The proof that no write is repeated rests on wrk.lua and plan.at numbering the requests alike.
func TestWrkSendsThePlanInOrder(t *testing.T) {
	if _, err := exec.LookPath("wrk"); err != nil {
		if os.Getenv("PLAZA_TEST_STRICT") != "" {
			t.Fatal(err)
		}
		t.Skip("wrk is not installed")
	}

	type call struct{ path, authorization, body string }
	var mu sync.Mutex
	var received []call
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var sent post
		if err := json.NewDecoder(r.Body).Decode(&sent); err != nil {
			t.Errorf("reading a request: %v", err)
		}
		mu.Lock()
		defer mu.Unlock()
		received = append(received, call{r.URL.Path, r.Header.Get("Authorization"), sent.Body})
	}))
	defer server.Close()

	const first = 4990 // just before a new lap
	p := planComment(sampleSite(5000, 300))
	got := connected(t, &site{}).wrk(server.Listener.Addr().String(), p)(first, time.Second)
	server.Close()

	planned := map[call]bool{}
	for n := range got.Sent {
		path, member := p.at(first + n)
		m := p.members[member]
		planned[call{p.paths[path], m.username, m.remark}] = true
	}
	for _, c := range received {
		if !planned[c] {
			t.Fatalf("%+v is repeated or not in the plan", c)
		}
		delete(planned, c)
	}
	if err := catch(func() { checkGrowth(len(received), got.Answered, got.Sent) }); err != nil {
		t.Error(err)
	}
	// wrk takes one request at the start only to check its form.
	if unanswered := got.Sent - got.Answered; unanswered > connections+1 {
		t.Errorf("%d requests went unanswered on %d connections", unanswered, connections)
	}
}
