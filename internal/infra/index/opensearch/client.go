package opensearch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	sdk "github.com/opensearch-project/opensearch-go/v4"

	"plaza/internal/core/text"
)

const (
	// requestTimeout is for callers without a shorter deadline of their own.
	requestTimeout = 30 * time.Second
	maxReply       = 16 << 20
)

// A prefix has no dot, so that a dot after it keeps one site's names from matching another's.
var validPrefix = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,99}$`)

// connect makes no request. Its errors never quote the address, which may hold a password.
func connect(address string) (client *sdk.Client, prefix string, err error) {
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || u.Fragment != "" || strings.Contains(u.Path, "@") {
		return nil, "", errors.New("it must be like https://user:password@host:9200?prefix=plaza, with signs in the password percent-encoded")
	}
	query, err := url.ParseQuery(u.RawQuery)
	prefix = cmp.Or(query.Get("prefix"), "plaza")
	if query.Del("prefix"); err != nil || len(query) > 0 {
		return nil, "", errors.New("its only parameter is prefix")
	}
	if !validPrefix.MatchString(prefix) {
		return nil, "", errors.New("the prefix takes up to 100 of a-z, 0-9, _ and -, and starts with a letter or digit")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 64
	password, _ := u.User.Password()
	client, err = sdk.NewClient(sdk.Config{
		Addresses: []string{(&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()},
		Username:  u.User.Username(), Password: password, Transport: transport,
		DisableRetry: true, DiscoverNodesOnStart: new(false), HealthCheckMaxRetries: -1,
	})
	return client, prefix, err
}

type (
	object = map[string]any
	// lines is a body of one JSON value a line.
	lines []any
)

// refusal is the server's account of a request, or a part of one, that failed.
type refusal struct{ Type, Reason string }

func (r *refusal) Error() string { return "OpenSearch: " + r.Type + ": " + text.Excerpt(r.Reason, 300) }

// isMissing reports whether an index or an alias was not there.
func isMissing(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && (r.Type == "index_not_found_exception" || r.Type == "aliases_not_found_exception")
}

// call sends body and decodes the answer into reply. Either may be nil.
func (x *Index) call(ctx context.Context, method, path string, body, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	values, contentType := lines(nil), "application/json"
	if many, ok := body.(lines); ok {
		values, contentType = many, "application/x-ndjson"
	} else if body != nil {
		values = lines{body}
	}
	var encoded bytes.Buffer
	for _, value := range values {
		if err := json.NewEncoder(&encoded).Encode(value); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, path, &encoded)
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", contentType)
	res, err := x.client.Stream(req)
	if err != nil {
		return fmt.Errorf("OpenSearch: %w", err)
	}
	defer res.Body.Close()
	content, err := io.ReadAll(io.LimitReader(res.Body, maxReply))
	if err != nil {
		return fmt.Errorf("OpenSearch: %w", err)
	}
	if res.StatusCode/100 != 2 {
		var failed struct{ Error *refusal }
		if json.Unmarshal(content, &failed) == nil && failed.Error != nil {
			return failed.Error
		}
		return fmt.Errorf("OpenSearch answered %s", res.Status)
	}
	if reply != nil {
		if err := json.Unmarshal(content, reply); err != nil {
			return fmt.Errorf("read OpenSearch's answer: %w", err)
		}
	}
	return nil
}
