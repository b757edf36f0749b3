package doctor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"plaza/internal/feature/upkeep"
	"plaza/internal/infra/datadir"
	"plaza/internal/infra/https"
)

// fetchTimeout ends before the check's own, since a site that does not answer itself may still answer others.
const fetchTimeout = 5 * time.Second

func (d *Doctor) addressSetting() string {
	if d.serving.Domain == "" && d.serving.BaseURL != "" {
		return "PLAZA_BASE_URL"
	}
	return "PLAZA_DOMAIN"
}

func (d *Doctor) checkAddress(ctx context.Context) (found []finding) {
	base, err := url.Parse(d.url)
	if err != nil || d.url == "" {
		return nil // checkSettings has said why
	}
	switch {
	case base.Scheme == "https":
		found = fine("address_ok", d.url)
	case isLoopback(base.Hostname()):
		found = advice("address_local", d.url)
	default:
		found = advice("address_plain", d.url)
	}
	listening, _, _ := net.SplitHostPort(d.serving.Listen) // which is loopback if it is not set
	if base.Scheme == "https" && d.serving.Domain == "" && len(d.serving.TrustedProxies) == 0 &&
		d.serving.Listen != "" && !isLoopback(listening) {
		found = append(found, about("PLAZA_TRUSTED_PROXIES", advice("proxy_unnamed", ""))...)
	}
	if d.inServer {
		return found // the admin's own request shows more
	}
	running, err := datadir.ServerRuns(d.site.Data)
	switch {
	case err != nil:
		return found // checkStorage says why
	case !running:
		return append(append(found, advice("address_stopped", d.url)...), d.checkPorts(ctx)...)
	case base.Port() == "0":
		return found
	}
	return append(found, tryAddress(ctx, d.url)...)
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// checkPorts opens the ports of HTTPS for a moment.
func (d *Doctor) checkPorts(ctx context.Context) (found []finding) {
	ports := [][2]string{{"PLAZA_HTTPS_LISTEN", d.serving.HTTPSListen}, {"PLAZA_HTTP_LISTEN", d.serving.HTTPListen}}
	for _, each := range ports {
		setting, address := each[0], each[1]
		if d.serving.Domain == "" || address == "off" {
			continue
		}
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err == nil {
			err = listener.Close()
		}
		_, refused := errors.AsType[*os.SyscallError](err)
		switch {
		case errors.Is(err, os.ErrPermission):
			found = append(found, about(setting, advice("port_forbidden", address))...)
		case refused:
			found = append(found, about(setting, problem("port_taken", address, err))...)
		case err != nil:
			found = append(found, about(setting, problem("setting_bad", "", err))...)
		}
	}
	return found
}

// tryAddress takes silence for advice, since many networks do not lead a machine's public address back to it.
func tryAddress(ctx context.Context, address string) []finding {
	status, body, err := fetch(ctx, address+"/healthz")
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		return problem("address_untrusted", address, err)
	case err != nil:
		return report(upkeep.Advice, "address_silent", address, err)
	case status != http.StatusOK || strings.TrimSpace(string(body)) != "ok":
		return problem("address_other", address, fmt.Errorf("/healthz answered %d", status))
	}
	return fine("address_answers", address)
}

func fetch(ctx context.Context, address string) (status int, body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, 256<<10))
	return response.StatusCode, body, errors.Join(err, response.Body.Close())
}

// checkCertificates reads what the server has stored, and sees that the authority answers. It orders nothing.
func (d *Doctor) checkCertificates(ctx context.Context) (found []finding) {
	wanted, _ := d.serving.Certificates(d.site) // checkSettings reports the error
	if wanted == nil {
		return nil
	}
	stored, err := https.New(wanted.Options)
	if err != nil {
		return problem("certificate_storage", wanted.Names[0], err)
	}
	for i, status := range stored.Statuses() {
		setting := "PLAZA_DOMAIN"
		if i > 0 {
			setting = "PLAZA_SHORT_URL"
		}
		found = append(found, about(setting, d.judgeCertificate(status))...)
	}
	status, _, err := fetch(ctx, wanted.Directory)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("its directory answered %d", status)
	}
	if err != nil {
		key := "certificate_no_authority"
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
			key = "certificate_untrusted"
		}
		found = append(found, about("PLAZA_ACME_URL", problem(key, wanted.Names[0], err))...)
	}
	return found
}

func (d *Doctor) judgeCertificate(status https.Status) []finding {
	const layout = "2006-01-02 15:04 MST"
	expires := status.Expires.UTC().Format(layout)
	switch p := status.Problem; {
	case p != nil:
		detail := fmt.Sprintf("%s. The next try is at %s.", p.Detail, p.RetryAt.UTC().Format(layout))
		if !status.Expires.IsZero() {
			detail += " The present certificate ends at " + expires + "."
		}
		return problem("certificate_"+string(p.Cause), status.Name, errors.New(detail))
	case status.Expires.IsZero():
		return advice("certificate_none", status.Name)
	case status.Expires.Before(d.now()):
		return problem("certificate_expired", status.Name, nil)
	}
	return fine("certificate_ok", status.Name+" → "+expires)
}
