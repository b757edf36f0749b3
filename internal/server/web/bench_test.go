package web_test

import (
	"net/http"
	"testing"

	"plaza/internal/apptest"
)

// BenchmarkHomePage fetches the demo site's home page, which has 20 cards. The stylesheet is the
// yardstick: it costs a request and no rendering, so ratios to it hold on a busy machine.
func BenchmarkHomePage(b *testing.B) {
	site := apptest.Start(b, apptest.WithoutWorkers, func(c *apptest.Config) { c.Demo = true })
	member, visitor := site.Member("amy").Browser(), site.Visitor().Browser()
	site.Drain()
	for _, c := range []struct {
		name, path string
		client     *apptest.Client
	}{{"stylesheet", "/assets/any/site.css", visitor}, {"visitor", "/", visitor}, {"member", "/", member}} {
		client := c.client.WithHeader("Accept-Encoding", "identity").WithHeader("Accept-Language", "en-GB,en;q=0.9")
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				client.Get(c.path).Want(http.StatusOK)
			}
		})
	}
}
