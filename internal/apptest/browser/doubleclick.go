//go:build e2e

package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"

	"github.com/chromedp/chromedp"
)

// SlowLine is a proxy to the site that can hold back an answer, as a slow network does.
type SlowLine struct {
	tab  *Tab
	site *httputil.ReverseProxy

	mu       sync.Mutex
	clicks   int           // that are still to come
	answered chan struct{} // closed when the site has answered the first of them
	cut      bool
}

// GoSlowly opens a page of the site through a proxy. The tab stays behind the proxy until the next Go.
func (b *Tab) GoSlowly(path string) *SlowLine {
	b.t.Helper()
	site := &url.URL{Scheme: "http", Host: b.site.Address}
	line := &SlowLine{tab: b, site: httputil.NewSingleHostReverseProxy(site)}
	proxy := httptest.NewServer(http.HandlerFunc(line.serve))
	b.t.Cleanup(proxy.Close)
	b.Do("open "+path, chromedp.Navigate(proxy.URL+path))
	return line
}

// DoubleClick submits a form, and again once the site has answered. The browser never gets the first answer.
func (l *SlowLine) DoubleClick(button string) {
	l.tab.t.Helper()
	l.mu.Lock()
	l.clicks, l.answered = 2, make(chan struct{})
	l.mu.Unlock()

	l.tab.Leave(fmt.Sprintf(`{
		const button = document.querySelector(%q);
		fetch("/first-answer").then(() => button.click());
		button.click();
	}`, button))

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.clicks != 0 {
		l.tab.t.Fatalf("%s did not send its form twice", button)
	}
}

// Cut breaks the line or mends it. Unlike the browser's own offline mode, this reaches the service worker too.
func (l *SlowLine) Cut(cut bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cut = cut
}

func (l *SlowLine) serve(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	answered, cut, first := l.answered, l.cut, false
	if r.Header.Get("Sec-Fetch-Mode") == "navigate" && r.Method == http.MethodPost && l.clicks > 0 {
		l.clicks--
		first = l.clicks == 1
	}
	l.mu.Unlock()

	switch {
	case cut:
		panic(http.ErrAbortHandler)
	case first:
		l.site.ServeHTTP(httptest.NewRecorder(), r)
		close(answered)
		<-r.Context().Done() // the second click cancels it
	case r.URL.Path == "/first-answer":
		select {
		case <-answered:
		case <-r.Context().Done():
		}
	default:
		l.site.ServeHTTP(w, r)
	}
}
