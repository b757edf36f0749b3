// Package pebble runs Pebble, Let's Encrypt's ACME authority for tests, with a DNS server of its own on loopback.
// It really validates each challenge.
package pebble

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"plaza/internal/apptest/testenv"
)

// Authority is a running Pebble.
type Authority struct {
	Directory string
	// HTTP and HTTPS are the addresses at which it validates, in place of ports 80 and 443.
	HTTP, HTTPS string
	// Client trusts the directory, and CertFile is that trust as a file for SSL_CERT_FILE.
	Client   *http.Client
	CertFile string
	// Roots verifies what it issues.
	Roots *x509.CertPool

	t        testing.TB
	log, dns string
}

// Start runs an authority until the test ends. Its DNS knows no name yet.
func Start(t testing.TB) *Authority {
	t.Helper()
	_, err := exec.LookPath("pebble-challtestsrv")
	testenv.Need(t, err == nil, "pebble and pebble-challtestsrv on the PATH; see scripts/services")
	folder, free := t.TempDir(), freeAddresses(t, 6)
	listen, management, resolver := free[0], free[1], free[2]
	a := &Authority{
		Directory: "https://" + listen + "/dir", HTTP: free[3], HTTPS: free[4], Roots: x509.NewCertPool(),
		CertFile: filepath.Join(folder, "cert.pem"), t: t, log: filepath.Join(folder, "log"), dns: free[5],
	}
	keyFile, configFile := filepath.Join(folder, "key.pem"), filepath.Join(folder, "config.json")
	a.writeCertificate(keyFile)
	config, err := json.Marshal(map[string]any{"pebble": map[string]any{
		"listenAddress": listen, "managementListenAddress": management, "certificate": a.CertFile,
		"privateKey": keyFile, "httpPort": a.port(a.HTTP), "tlsPort": a.port(a.HTTPS),
	}})
	a.must(err)
	a.must(os.WriteFile(configFile, config, 0o600))

	a.run(a.log+"-dns", "pebble-challtestsrv", "-dns01", resolver, "-management", a.dns, "-http01=", "-https01=",
		"-tlsalpn01=", "-defaultIPv4=", "-defaultIPv6=")
	a.run(a.log, "pebble", "-config", configFile, "-dnsserver", resolver)
	a.await("http://" + a.dns)
	a.await(a.Directory)
	a.Roots.AppendCertsFromPEM(a.await("https://" + management + "/roots/0"))
	return a
}

// writeCertificate borrows the one that net/http/httptest has for loopback.
func (a *Authority) writeCertificate(keyFile string) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	own := server.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(own.PrivateKey)
	a.must(err)
	a.must(os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate[0]})
	a.must(os.WriteFile(a.CertFile, certificate, 0o600))
	trusted := x509.NewCertPool()
	trusted.AddCert(server.Certificate())
	a.Client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}
	a.t.Cleanup(a.Client.CloseIdleConnections)
}

// AddName gives a name the loopback address.
func (a *Authority) AddName(name string) {
	body := strings.NewReader(`{"host": "` + name + `.", "addresses": ["127.0.0.1"]}`)
	response, err := a.Client.Post("http://"+a.dns+"/add-a", "application/json", body)
	a.must(err)
	a.must(response.Body.Close())
}

// Orders counts the orders that it has taken.
func (a *Authority) Orders() int {
	log, err := os.ReadFile(a.log)
	a.must(err)
	return strings.Count(string(log), "Added order ")
}

func (a *Authority) run(logFile, program string, args ...string) {
	log, err := os.Create(logFile)
	a.must(err)
	defer log.Close()
	command := exec.CommandContext(a.t.Context(), program, args...)
	command.Env = []string{"PEBBLE_VA_NOSLEEP=1", "PEBBLE_AUTHZREUSE=0", "PEBBLE_WFE_NONCEREJECT=0"}
	command.Stdout, command.Stderr = log, log
	a.must(command.Start())
	a.t.Cleanup(func() { _ = command.Wait() }) // it reports the kill
}

// await returns the body of the first answer.
func (a *Authority) await(address string) []byte {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		response, err := a.Client.Get(address)
		if err == nil {
			body, err := io.ReadAll(response.Body)
			a.must(err)
			a.must(response.Body.Close())
			return body
		}
		if time.Now().After(deadline) {
			a.t.Fatalf("Pebble did not start: %v", err)
		}
	}
}

func (a *Authority) port(address string) int {
	port, err := strconv.Atoi(strings.TrimPrefix(address, "127.0.0.1:"))
	a.must(err)
	return port
}

func (a *Authority) must(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}

// freeAddresses picks from below the ports that the system gives to outgoing connections and to other tests.
func freeAddresses(t testing.TB, n int) (free []string) {
	for len(free) < n {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(10_000+rand.N(10_000)))
		if errors.Is(err, syscall.EADDRINUSE) {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		free = append(free, listener.Addr().String())
	}
	return free
}
