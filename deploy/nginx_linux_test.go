//go:build e2e

package deploy_test

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

// proxyAddress is where nginx calls from, so that it is trusted and its clients are not.
const proxyAddress = "127.0.0.2"

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// startNginx runs nginx.conf with only its addresses replaced, and waits until it listens at front.
func startNginx(t *testing.T, front string, replacements ...string) {
	t.Helper()
	folder := t.TempDir()
	servers := strings.NewReplacer(append(replacements, "listen 8080", "listen "+front, "/var/log/nginx/", "")...).
		Replace(string(apptest.File(t, "nginx.conf")))
	config := fmt.Sprintf(`daemon off; master_process off; pid pid; events {}
		http {
			client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp;
				scgi_temp_path temp;
			access_log off; proxy_bind %s;
			%s
		}`, proxyAddress, servers)
	apptest.Equal(t, "write", os.WriteFile(filepath.Join(folder, "nginx.conf"), []byte(config), 0o600), nil)

	path, args := program(t, "nginx"), []string{"-p", folder, "-c", "nginx.conf", "-e", "stderr"}
	if out, err := exec.CommandContext(t.Context(), path, append(args, "-t")...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	nginx := exec.CommandContext(t.Context(), path, args...)
	nginx.Stderr = t.Output()
	if err := nginx.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = nginx.Wait() }) // it reports that the end of the test killed it
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", front); err == nil {
			apptest.Equal(t, "close", conn.Close(), nil)
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func TestASiteWorksBehindNginx(t *testing.T) {
	front, uploads := freeAddress(t), freeAddress(t)
	var bucket string
	site := apptest.Start(t, func(c *apptest.Config) {
		c.BaseURL, c.TrustedProxies = "http://"+front, []string{proxyAddress}
		if address, err := url.Parse(c.S3URL); err == nil && c.S3URL != "" {
			bucket, c.S3URL = address.Host, c.S3URL+"&public=http://"+uploads
		}
	})
	var atDrops atomic.Int64
	drops := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		atDrops.Add(1)
		r.SetURL(&url.URL{Scheme: "http", Host: site.Address})
	}})
	defer drops.Close()
	startNginx(t, front, "listen 9000", "listen "+uploads, "s3:9000", cmp.Or(bucket, site.Address),
		"web1:8080", site.Address, "web2:8080", site.Address, "drops:8080", drops.Listener.Addr().String())
	amy, bob := site.Seller("amy").Via(front), site.Member("bob").Via(front)

	amy.WithHeader("X-Forwarded-For", "203.0.113.9").SignIn()
	apptest.Equal(t, "logins from elsewhere than the client", site.Rows("logins WHERE address <> '127.0.0.1'"), 0)

	socket := bob.Browser().WithHeader("Origin", site.URL).Listen()
	amy.Say(bob, "Hello")
	apptest.Equal(t, "pushed", apptest.Next[apptest.Message](socket, "message").Body, "Hello")

	large := amy.Upload("image", append(picturetest.JPEG(t, 60, 40, 1), make([]byte, 5<<20)...))
	amy.WithHeader("Range", "bytes=0-9").At("GET", large.URL, nil).Want(http.StatusPartialContent)
	apptest.Equal(t, "a tag with a slash", amy.Publish("Pipelines", apptest.JSON{"tags": []string{"CI/CD"}}).Tags,
		[]string{"CI/CD"})
	apptest.Contains(t, amy.Browser().Get("/tags/ci%2Fcd").Want(http.StatusOK).Body, "Pipelines", true)
	apptest.Equal(t, "other requests at the drops' node", atDrops.Load(), 0)

	long := strings.Repeat("a", 8000)
	link, visitor := amy.Shorten("https://example.com/"+long), site.Visitor().Via(front).Browser()
	for range 3 {
		apptest.Equal(t, "a long target",
			visitor.Get("/s/"+link.Code).Want(http.StatusFound).Header.Get("Location"), link.URL)
		visitor.Get("/settings?a=" + long).Want(http.StatusSeeOther)
		// Whatever becomes of a redirect that no buffer holds, the nodes must stay in use.
		signIn := url.Values{"login": {"bob"}, "password": {apptest.Password}, "next": {"/" + strings.Repeat(long, 25)}}
		site.Visitor().Via(front).Browser().Do("POST", "/signin", signIn)
		visitor.Get("/readyz").Want(http.StatusOK)
	}

	sale := amy.Sell(1)
	order := bob.Buy(sale)
	apptest.Equal(t, "the drop, the pass and the order at the drops' node", atDrops.Load(), 3)
	drops.Close()
	apptest.Equal(t, "the order, without that node", bob.Order(order).State, "held")
}
