package https

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"strings"
	"time"

	"golang.org/x/crypto/acme"

	"plaza/internal/core/text"
)

// Cause says what kept a certificate from being issued. Its name is stored.
type Cause string

// The causes.
const (
	NoDNS       Cause = "dns"
	Unreachable Cause = "unreachable"
	OtherServer Cause = "other_server"
	CAA         Cause = "caa"
	RateLimited Cause = "rate_limited"
	NoAuthority Cause = "no_authority"
	Untrusted   Cause = "untrusted"
	Storage     Cause = "storage"
	Refused     Cause = "refused"
)

var advice = map[Cause]string{
	NoDNS: "The authority finds no DNS record for NAME. Add an A or AAAA record with this server's public address.",
	Unreachable: "The authority cannot connect to NAME. Open ports 80 and 443 in the firewall, and check that " +
		"every A and AAAA record in its DNS has this server's public address.",
	OtherServer: "Another server answers for NAME. Point its DNS records at this one. Behind a proxy or a CDN, set " +
		"PLAZA_BASE_URL instead of PLAZA_DOMAIN.",
	CAA:         "A CAA record in the DNS of NAME forbids this authority. Add one that allows it.",
	RateLimited: "NAME has reached a rate limit at the authority. Wait; restarting does not help.",
	NoAuthority: "The authority does not answer. Check PLAZA_ACME_URL, and that this server can reach it.",
	Untrusted: "This machine does not trust the authority's own certificate. Install ca-certificates, or name a " +
		"private authority's root in SSL_CERT_FILE.",
	Storage: "The certificate cannot be stored. Check the data folder's owner and its free room.",
	Refused: "The authority has refused NAME. Check PLAZA_DOMAIN, PLAZA_SHORT_URL and PLAZA_ACME_URL.",
}

// maxLimitWait bounds what an authority can ask for. Its longest limits are by the week.
const maxLimitWait = 7 * 24 * time.Hour

// Problem is why an attempt failed.
type Problem struct {
	Cause   Cause     `json:"cause"`
	Detail  string    `json:"detail"` // the authority's or the system's own words
	RetryAt time.Time `json:"retry_at"`
}

// Explain says what is wrong with a name, and what to do.
func (p *Problem) Explain(name string) string {
	return fmt.Sprintf("%s The next try is at %s. (%s)", strings.ReplaceAll(advice[p.Cause], "NAME", name),
		p.RetryAt.UTC().Format("2006-01-02 15:04 MST"), p.Detail)
}

// aboutDNS is for authorities that report a name without an address as another kind of error.
var aboutDNS = regexp.MustCompile(`(?i)could not resolve|no such host|NXDOMAIN|no (valid )?(IP )?addresses`)

func explain(err error, now time.Time) *Problem {
	p := &Problem{Cause: Refused, Detail: text.Excerpt(strings.ToValidUTF8(err.Error(), "?"), 500)}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unanswered := errors.AsType[*url.Error](err)
	_, onDisk := errors.AsType[*fs.PathError](err)
	refusal, refused := errors.AsType[*acme.Error](err)
	switch {
	case untrusted:
		p.Cause = Untrusted
	case unanswered:
		p.Cause = NoAuthority
	case onDisk:
		p.Cause = Storage
	case refused:
		p.Cause = causeOf(refusal)
		if wait, limited := acme.RateLimit(refusal); limited {
			if wait <= 0 {
				wait = time.Hour
			}
			p.RetryAt = now.Add(min(wait, maxLimitWait))
		}
	}
	return p
}

func causeOf(refusal *acme.Error) Cause {
	kind := strings.TrimPrefix(refusal.ProblemType, "urn:ietf:params:acme:error:")
	switch {
	case kind == "rateLimited":
		return RateLimited
	case kind == "caa":
		return CAA
	case kind == "dns", aboutDNS.MatchString(refusal.Detail):
		return NoDNS
	case kind == "connection", strings.HasPrefix(refusal.Detail, "Failed to connect"):
		return Unreachable
	case kind == "unauthorized", kind == "incorrectResponse", kind == "tls":
		return OtherServer
	case kind == "", kind == "serverInternal":
		return NoAuthority
	}
	return Refused
}
