//go:build e2e

package browser

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// NewTab opens another tab of the same browser, with the same cookies and local storage.
func (b *Tab) NewTab() *Tab {
	b.t.Helper()
	tab := &Tab{t: b.t, site: b.site, expected: b.expected}
	ctx, closeTab := chromedp.NewContext(b.ctx, chromedp.WithListener(tab.listen))
	tab.ctx, tab.close = ctx, closeTab
	b.t.Cleanup(func() {
		closeTab()
		tab.report()
	})
	if err := chromedp.Do(ctx); err != nil {
		b.t.Fatal(err)
	}
	tab.prepare()
	return tab
}

// Close closes a tab that NewTab opened.
func (b *Tab) Close() { b.close() }

// Front brings the tab before the others, as a person does before they use it.
func (b *Tab) Front() {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, page.BringToFront, cdp.Empty{}); err != nil {
		b.t.Fatal(err)
	}
}

// Reload loads the page again.
func (b *Tab) Reload() {
	b.t.Helper()
	b.Leave("location.reload()")
}

// Back presses the browser's Back button.
func (b *Tab) Back() {
	b.t.Helper()
	b.Leave("history.back()")
}

// Leave runs a script that leads to another page, and waits for that page. A page that comes from the back/forward
// cache can arrive before the script's reply, which Chromium then answers with an error although the script has run.
func (b *Tab) Leave(script string) {
	b.t.Helper()
	b.Run(`window.left = true; addEventListener("pageshow", () => { window.left = false })`)
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	_, err := chromedp.Run(ctx, chromedp.Evaluate[chromedp.Void](script))
	if err != nil && !strings.Contains(err.Error(), "navigated or closed") {
		b.t.Fatalf("%s: %v", script, err)
	}
	b.Until(`!window.left && document.readyState === "complete"`)
}

// DropReply lets the page's next write reach the server, and then fails it as a broken connection does.
// With hold, the failure waits until the page's release() is called.
func (b *Tab) DropReply(hold bool) {
	b.t.Helper()
	b.Run(`{
		const real = fetch, released = new Promise((resolve) => (window.release = resolve));
		window.dropped = false;
		window.fetch = async (url, request) => {
			if (request?.method !== "POST" || /\/read|\/preview/.test(url)) return real(url, request);
			window.fetch = real;
			await real(url, request);
			window.dropped = true;
			await released;
			throw new TypeError("Failed to fetch");
		};
	}`)
	if !hold {
		b.Run("release()")
	}
}

// Screenshot saves a picture of the window, if PLAZA_TEST_SCREENSHOTS names a folder.
func (b *Tab) Screenshot(name string) {
	b.t.Helper()
	folder := os.Getenv("PLAZA_TEST_SCREENSHOTS")
	if folder == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err != nil {
		b.t.Fatal(err)
	}
	path := filepath.Join(folder, regexp.MustCompile(`\W+`).ReplaceAllString(name, "-")+".png")
	if err := os.WriteFile(path, picture, 0o600); err != nil {
		b.t.Fatal(err)
	}
}
