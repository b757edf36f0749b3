package fetch

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strings"
)

// maxDiscarded is how much of an answer to a POST is read, so that its connection can be used again.
const maxDiscarded = 64 << 10

// Post sends JSON to an address, and returns the status of the answer. It follows no redirect, and waits 15 s at most.
func (c *Client) Post(ctx context.Context, address string, header map[string]string, body []byte) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return 0, fmt.Errorf("it is no web address: %w", err)
	}
	request.Header.Set("User-Agent", "Plaza")
	request.Header.Set("Content-Type", "application/json")
	for name, value := range header {
		request.Header.Set(name, value)
	}
	response, err := c.http.Transport.RoundTrip(request)
	if err != nil {
		return 0, explain(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxDiscarded) // the status is the whole answer
	return response.StatusCode, nil
}

// Refuses reports whether a host is an IP address, or localhost, that the client would not connect to. It looks no name
// up, since what a name stands for is checked at each connection.
func (c *Client) Refuses(host string) bool {
	if strings.EqualFold(host, "localhost") {
		return c.Refuses("127.0.0.1") && c.Refuses("::1")
	}
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return false
	}
	network := "tcp6"
	if ip.Unmap().Is4() {
		network = "tcp4"
	}
	return c.guard.Safe(network, netip.AddrPortFrom(ip.Unmap(), 443).String(), nil) != nil
}
