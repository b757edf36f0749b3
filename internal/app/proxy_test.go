package app_test

import (
	"strings"
	"testing"

	"plaza/internal/apptest"
)

func TestAProxyOnLoopbackIsTrustedAndAMistakeIsLogged(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	amy.WithHeader("X-Forwarded-For", "198.51.100.1, 203.0.113.9").SignIn()
	apptest.Equal(t, "logins from the visitor's address", site.Rows("logins WHERE address = '203.0.113.9'"), 1)
	apptest.Contains(t, site.Log(), "share one allowance", false)

	site.Restart(func(c *apptest.Config) { c.BaseURL = "https://plaza.example" })
	amy.At("GET", "/readyz", nil)
	apptest.Contains(t, site.Log(), "share one allowance", false)
	amy.Me()
	apptest.Contains(t, site.Log(), "the proxy sends no X-Forwarded-For", true)

	site.Restart(func(c *apptest.Config) { c.TrustedProxies = []string{"10.0.0.1"} })
	for range 2 {
		amy.WithHeader("X-Forwarded-For", "203.0.113.10").SignIn()
	}
	apptest.Equal(t, "logins from a claimed address", site.Rows("logins WHERE address = '203.0.113.10'"), 0)
	apptest.Equal(t, "warnings", strings.Count(site.Log(), "add it to PLAZA_TRUSTED_PROXIES"), 1)
}
