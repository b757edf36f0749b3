// Package fetch is the one client for addresses that an operator or an admin gives. It bounds time, size and
// redirects, and connects to no private address that a setting does not allow.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"code.dny.dev/ssrf"
)

// The limits on one download.
const (
	MaxRedirects = 5
	MaxTime      = 2 * time.Minute
	answerTime   = 15 * time.Second // to connect, and again to get the headers
)

var (
	// ErrPrivate refuses an address on this machine or its network.
	ErrPrivate = errors.New("its host has a private address, which PLAZA_FETCH_ALLOW does not list")
	// ErrNoAnswer says that the host could not be reached.
	ErrNoAnswer = errors.New("its host did not answer")
	// ErrTooLarge refuses a file beyond the size that was asked for.
	ErrTooLarge = errors.New("it is too large")

	errRedirects = fmt.Errorf("it redirects more than %d times", MaxRedirects)
)

// Client downloads files and posts webhooks.
type Client struct {
	http  *http.Client
	guard *ssrf.Guardian
}

// New returns a client that may also connect to the private ranges given. It checks the address that it dials, so
// neither a redirect nor a name can lead it elsewhere. It uses no proxy, which would dial in its place.
func New(allowed []netip.Prefix) *Client {
	var v4, v6 []netip.Prefix
	for _, prefix := range allowed {
		if prefix.Addr().Is4() {
			v4 = append(v4, prefix)
		} else {
			v6 = append(v6, prefix)
		}
	}
	guard := ssrf.New(ssrf.WithAnyPort(), ssrf.WithAllowedV4Prefixes(v4...), ssrf.WithAllowedV6Prefixes(v6...))
	dialer := &net.Dialer{Timeout: answerTime, Control: guard.Safe}
	return &Client{guard: guard, http: &http.Client{
		Timeout: MaxTime,
		Transport: &http.Transport{
			DialContext: dialer.DialContext, TLSHandshakeTimeout: answerTime, ResponseHeaderTimeout: answerTime,
			MaxResponseHeaderBytes: 64 << 10, IdleConnTimeout: answerTime, ForceAttemptHTTP2: true,
		},
		CheckRedirect: func(_ *http.Request, via []*http.Request) error {
			if len(via) > MaxRedirects {
				return errRedirects
			}
			return nil
		},
	}}
}

// Download copies the file at an address, which may have at most limit bytes.
func (c *Client) Download(ctx context.Context, address string, limit int64, to io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return fmt.Errorf("it is no web address: %w", err)
	}
	request.Header.Set("User-Agent", "Plaza")
	response, err := c.http.Do(request)
	if err != nil {
		return explain(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("its host answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	if response.ContentLength > limit {
		return ErrTooLarge
	}
	size, err := io.Copy(to, io.LimitReader(response.Body, limit+1))
	if err != nil {
		return fmt.Errorf("the download broke off: %w", err)
	}
	if size > limit {
		return ErrTooLarge
	}
	return nil
}

func explain(err error) error {
	switch {
	case errors.Is(err, ssrf.ErrProhibitedIP):
		return ErrPrivate
	case errors.Is(err, errRedirects):
		return errRedirects
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // without the address, which the caller has
	}
	return fmt.Errorf("%w: %w", ErrNoAnswer, err)
}

// Close closes the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }
