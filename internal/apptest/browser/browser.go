//go:build e2e

// Package browser drives a real Chromium through a site, as a person would.
package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"plaza/internal/apptest"
	"plaza/internal/apptest/testenv"
)

// patience is how long a step may wait for the page. It bounds a failure, and
// says nothing about speed.
const patience = 30 * time.Second

// Tab is one tab of a browser. Any error in its console fails the test.
type Tab struct {
	t     *testing.T
	ctx   context.Context
	site  *apptest.Site
	close func()

	mu       sync.Mutex
	problems []string
	expected []string
}

// Open starts Chromium: PLAZA_TEST_BROWSER, or else one on the PATH.
func Open(t *testing.T, site *apptest.Site, more ...chromedp.ExecAllocatorOption) *Tab {
	t.Helper()
	path := os.Getenv("PLAZA_TEST_BROWSER")
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if found, err := exec.LookPath(name); path == "" && err == nil {
			path = found
		}
	}
	testenv.Need(t, path != "", "Chromium on the PATH or in PLAZA_TEST_BROWSER")

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("accept-lang", "en"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")) // the site needs no other host
	options = append(options, more...)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	tab := &Tab{t: t, site: site}
	// The test's own context ends before clean-up, which still needs the browser.
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(tab.listen))
	tab.ctx = ctx
	t.Cleanup(func() {
		closeTab()
		stop()
		tab.report()
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	tab.prepare()
	return tab
}

// prepare gives a new tab a desktop's size, and delays its requests by PLAZA_TEST_LATENCY.
func (b *Tab) prepare() {
	b.t.Helper()
	b.Resize(1280, 900)
	setting := os.Getenv("PLAZA_TEST_LATENCY")
	if setting == "" {
		return
	}
	latency, err := time.ParseDuration(setting)
	if err != nil {
		b.t.Fatalf("PLAZA_TEST_LATENCY: %v", err)
	}
	slow := network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: []*network.Conditions{
		{Latency: float64(latency.Milliseconds()), DownloadThroughput: -1, UploadThroughput: -1},
	}}
	_, err = chromedp.Call(b.ctx, network.EmulateNetworkConditionsByRule, slow)
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *Tab) listen(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.problems = append(b.problems, (&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}).Error())
	case *runtime.EventConsoleAPICalled:
		b.problems = append(b.problems, fmt.Sprintf("console.%s: %s", e.Type, e.Args[0].Value))
	case *cdplog.EventEntryAdded:
		if e.Entry.Level == "error" {
			b.problems = append(b.problems, e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

// Expect allows console errors that contain part, for a test that provokes them.
func (b *Tab) Expect(part string) { b.expected = append(b.expected, part) }

// ExpectLostConnection allows what Chromium logs when the server goes away, which
// depends on how far each request had come. It first lets the page fetch its scripts.
func (b *Tab) ExpectLostConnection() {
	b.t.Helper()
	b.Run(`void Promise.all([...document.querySelectorAll("script[type=module]")].map((s) => import(s.src))).` +
		`then(() => { window.scriptsRan = true; })`)
	b.Until(`window.scriptsRan === true`)
	b.expected = append(b.expected, "WebSocket connection", "net::ERR_CONNECTION_", "net::ERR_SOCKET_NOT_CONNECTED",
		"net::ERR_EMPTY_RESPONSE",
		"net::ERR_INCOMPLETE_CHUNKED_ENCODING", "net::ERR_CONTENT_LENGTH_MISMATCH")
}

func (b *Tab) report() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, problem := range b.problems {
		if !slices.ContainsFunc(b.expected, func(part string) bool { return strings.Contains(problem, part) }) {
			b.t.Errorf("in the console: %s", problem)
		}
	}
}

// Do runs steps, and stops the test if they fail.
func (b *Tab) Do(what string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
}

// Resize sets the size of the window.
func (b *Tab) Resize(width, height int64) {
	b.t.Helper()
	b.Do("resize", chromedp.EmulateViewport(width, height))
}

// SetTextSize sets the browser's size of text, which is 16 pixels unless its reader has changed that.
func (b *Tab) SetTextSize(pixels int64) {
	b.t.Helper()
	sizes := page.SetFontSizesParams{FontSizes: &page.FontSizes{Standard: pixels}}
	if _, err := chromedp.Call(b.ctx, page.SetFontSizes, sizes); err != nil {
		b.t.Fatal(err)
	}
}

// ShowAsPrinted lays the page out as for A4 paper with margins of 1 cm.
func (b *Tab) ShowAsPrinted() {
	b.t.Helper()
	b.Run(`dispatchEvent(new Event("beforeprint"))`)
	b.Resize(718, 1047)
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	if err != nil {
		b.t.Fatal(err)
	}
}

// InZone sets the browser's time zone.
func (b *Tab) InZone(zone string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	if err != nil {
		b.t.Fatal(err)
	}
}

// CallsItself sets the User-Agent, since a headless browser's own is a bot's.
func (b *Tab) CallsItself(agent string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetUserAgentOverride,
		emulation.SetUserAgentOverrideParams{UserAgent: agent})
	if err != nil {
		b.t.Fatal(err)
	}
}

// Go opens a page of the site.
func (b *Tab) Go(path string) {
	b.t.Helper()
	b.Do("open "+path, chromedp.Navigate(b.site.URL+path))
}

// SignIn signs in through the form.
func (b *Tab) SignIn(username string) {
	b.t.Helper()
	b.Go("/signin")
	b.Type("#login", username)
	b.Type("#password", apptest.Password)
	b.Follow("form.stack .primary")
}

// Click presses what a CSS selector finds, with the mouse.
func (b *Tab) Click(selector string) {
	b.t.Helper()
	b.Run(fmt.Sprintf(`document.querySelector(%q)?.scrollIntoView({block: "center"})`, selector))
	// A sheet that is still sliding in would move the element from under the mouse.
	b.Until(fmt.Sprintf(`!document.querySelector(%q)?.closest("dialog")?.getAnimations().length`, selector))
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	for {
		err := chromedp.Do(ctx, chromedp.Click(chromedp.CSS(selector)))
		if err == nil {
			return
		}
		// A live update may replace the element after it was found, and before the mouse was pressed.
		if !strings.Contains(err.Error(), "Could not find node with given id") {
			b.t.Fatalf("click %s: %v", selector, err)
		}
	}
}

// Follow clicks something that leads to another page, and waits for that page.
func (b *Tab) Follow(selector string) {
	b.t.Helper()
	b.Run("window.left = true")
	b.Click(selector)
	b.Until(`!window.left && document.readyState === "complete"`)
}

// Type types into a field.
func (b *Tab) Type(selector, text string) {
	b.t.Helper()
	b.Do("type into "+selector, chromedp.SendKeys(chromedp.CSS(selector), text))
}

// Value returns what a field holds.
func (b *Tab) Value(selector string) string {
	b.t.Helper()
	return b.property(selector, "value")
}

// Text returns what an element shows.
func (b *Tab) Text(selector string) string {
	b.t.Helper()
	return b.property(selector, "innerText")
}

func (b *Tab) property(selector, name string) string {
	b.t.Helper()
	b.Counts(selector, 1)
	script := fmt.Sprintf("document.querySelector(%q).%s", selector, name)
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// Run evaluates JavaScript.
func (b *Tab) Run(script string) {
	b.t.Helper()
	b.Do(script, chromedp.Evaluate[chromedp.Void](script))
}

// Until waits for a JavaScript condition, also across a change of page.
func (b *Tab) Until(condition string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	for tick := time.Tick(20 * time.Millisecond); ; <-tick {
		holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if holds {
			return
		}
		if ctx.Err() != nil {
			shown, textErr := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText.slice(0, 2000)"))
			b.t.Fatalf("never true: %s (%v)\nthe page shows:\n%s", condition, errors.Join(err, textErr), shown)
		}
	}
}

// Shows waits until an element that a selector finds shows text.
func (b *Tab) Shows(selector, text string) {
	b.t.Helper()
	b.Until(fmt.Sprintf(`[...document.querySelectorAll(%q)].some((e) => e.checkVisibility() && `+
		`e.innerText.includes(%q))`, selector, text))
}

// Counts waits until a selector finds n elements.
func (b *Tab) Counts(selector string, n int) {
	b.t.Helper()
	b.Until(fmt.Sprintf(`document.querySelectorAll(%q).length === %d`, selector, n))
}

// Eventually waits for something that the page does behind the scenes.
func (b *Tab) Eventually(what string, holds func() bool) {
	b.t.Helper()
	deadline := time.Now().Add(patience)
	for tick := time.Tick(20 * time.Millisecond); !holds(); <-tick {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s", what)
		}
	}
}
