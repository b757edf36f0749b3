package https

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/crypto/acme"
)

// The challenges by which the authority sees that this server has a name: on port 80, and within TLS on port 443.
const (
	httpChallenge = "http-01"
	tlsChallenge  = "tls-alpn-01"
)

// obtain tries port 80 first, and then port 443 if that cannot be reached, as with many home connections.
func (m *Manager) obtain(ctx context.Context, d *domain) error {
	client, err := m.register(ctx)
	if err != nil {
		return err
	}
	if !m.opts.ServesHTTP {
		return m.order(ctx, client, d, tlsChallenge)
	}
	first := m.order(ctx, client, d, httpChallenge)
	now := m.opts.Now()
	if first == nil || explain(first, now).Cause != Unreachable || d.history.nextOrder(now).After(now) {
		return first
	}
	return m.order(ctx, client, d, tlsChallenge)
}

// register makes the account, or finds it by its key.
func (m *Manager) register(ctx context.Context) (*acme.Client, error) {
	key, err := m.store.accountKey()
	if err != nil {
		return nil, err
	}
	client := &acme.Client{
		Key: key, DirectoryURL: m.opts.Directory, HTTPClient: m.opts.Client, UserAgent: "plaza", RetryBackoff: backoff,
	}
	_, err = client.Register(ctx, new(acme.Account), acme.AcceptTOS)
	if err != nil && !errors.Is(err, acme.ErrAccountAlreadyExists) {
		return nil, fmt.Errorf("register with the authority: %w", err)
	}
	return client, nil
}

// backoff repeats a request after a stale nonce or a hiccup, but not after a limit, which may last for days.
func backoff(tries int, _ *http.Request, response *http.Response) time.Duration {
	if tries > 5 || response.StatusCode == http.StatusTooManyRequests {
		return 0
	}
	return 50 * time.Millisecond << tries
}

func (m *Manager) order(ctx context.Context, client *acme.Client, d *domain, challenge string) error {
	// Recorded first, so that it counts after a crash, and nothing is ordered that could not be stored.
	d.history.Orders = append(d.history.Orders, m.opts.Now())
	d.history.Orders = d.history.Orders[max(0, len(d.history.Orders)-ordersPerHour):]
	if err := m.store.saveHistory(d); err != nil {
		return err
	}
	order, err := client.AuthorizeOrder(ctx, acme.DomainIDs(d.name))
	if err != nil {
		return fmt.Errorf("order: %w", err)
	}
	for _, address := range order.AuthzURLs {
		if err := m.authorize(ctx, client, address, challenge); err != nil {
			return err
		}
	}
	order, err = client.WaitOrder(ctx, order.URI)
	if err != nil {
		return fmt.Errorf("wait for the order: %w", err)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return fmt.Errorf("make a key: %w", err)
	}
	wanted := &x509.CertificateRequest{DNSNames: []string{d.name}}
	request, err := x509.CreateCertificateRequest(rand.Reader, wanted, key)
	if err != nil {
		return fmt.Errorf("make the request: %w", err)
	}
	chain, _, err := client.CreateCertFromOrder(ctx, order, request, true)
	if err != nil {
		return fmt.Errorf("fetch the certificate: %w", err)
	}
	certificate, err := m.store.saveCertificate(d.name, key, chain)
	if err != nil {
		return err
	}
	d.certificate.Store(certificate)
	return nil
}

func (m *Manager) authorize(ctx context.Context, client *acme.Client, address, kind string) error {
	authorization, err := client.GetAuthorization(ctx, address)
	if err != nil {
		return fmt.Errorf("read the challenges: %w", err)
	}
	if authorization.Status == acme.StatusValid {
		return nil
	}
	i := slices.IndexFunc(authorization.Challenges, func(c *acme.Challenge) bool { return c.Type == kind })
	if i < 0 {
		return fmt.Errorf("the authority does not offer the challenge %s", kind)
	}
	challenge, name := authorization.Challenges[i], authorization.Identifier.Value
	if kind == httpChallenge {
		answer, err := client.HTTP01ChallengeResponse(challenge.Token)
		if err != nil {
			return fmt.Errorf("answer the challenge: %w", err)
		}
		m.httpAnswers.Store(client.HTTP01ChallengePath(challenge.Token), answer)
		defer m.httpAnswers.Clear()
	} else {
		answer, err := client.TLSALPN01ChallengeCert(challenge.Token, name)
		if err != nil {
			return fmt.Errorf("answer the challenge: %w", err)
		}
		m.tlsAnswers.Store(name, &answer)
		defer m.tlsAnswers.Clear()
	}
	_, err = client.Accept(ctx, challenge)
	if err != nil {
		return fmt.Errorf("accept the challenge: %w", err)
	}
	_, err = client.WaitAuthorization(ctx, address)
	if refusal, is := errors.AsType[*acme.AuthorizationError](err); is && len(refusal.Errors) > 0 {
		return refusal.Errors[0] // which says why, and is not wrapped
	}
	return err
}
