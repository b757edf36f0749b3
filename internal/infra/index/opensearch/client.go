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

	"plaza/internal/core/text"
	"plaza/internal/infra/timer"
)

const (
	// requestTimeout is for callers without a shorter deadline of their own.
	requestTimeout = 30 * time.Second
	maxReply       = 16 << 20
)

// A prefix has no dot, so that a dot after it keeps one site's names from matching another's.
var validPrefix = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,99}$`)

// parseAddress splits off the prefix. Its errors never quote the address, which may hold a password.
func parseAddress(address string) (server *url.URL, prefix string, err error) {
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || u.Fragment != "" ||
		strings.Contains(u.Path, "@") {
		return nil, "", errors.New(
			"it must be like https://user:password@host:9200?prefix=plaza, with signs in the password percent-encoded")
	}
	query, err := url.ParseQuery(u.RawQuery)
	prefix = cmp.Or(query.Get("prefix"), "plaza")
	query.Del("prefix")
	if err != nil || len(query) > 0 {
		return nil, "", errors.New("its only parameter is prefix")
	}
	if !validPrefix.MatchString(prefix) {
		return nil, "", errors.New("the prefix takes up to 100 of a-z, 0-9, _ and -, and starts with a letter or digit")
	}
	return &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: strings.TrimSuffix(u.Path, "/")}, prefix, nil
}

type (
	object = map[string]any
	// lines is a body of one JSON value a line.
	lines []any
)

// serverError is why a request, or a part of one, failed.
type serverError struct{ Type, Reason string }

func (r *serverError) Error() string {
	return "OpenSearch: " + r.Type + ": " + text.Excerpt(r.Reason, 300)
}

// isMissing reports whether an index or an alias was not there.
func isMissing(err error) bool {
	r, ok := errors.AsType[*serverError](err)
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
	req, err := http.NewRequestWithContext(ctx, method, x.address+path, &encoded)
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", contentType)
	if x.user != nil {
		password, _ := x.user.Password()
		req.SetBasicAuth(x.user.Username(), password)
	}
	res, err := x.transport.RoundTrip(req)
	if err != nil {
		return fmt.Errorf("OpenSearch: %w", err)
	}
	defer res.Body.Close()
	content, err := io.ReadAll(io.LimitReader(res.Body, maxReply))
	if err != nil {
		return fmt.Errorf("OpenSearch: %w", err)
	}
	if res.StatusCode/100 != 2 {
		var failed struct{ Error *serverError }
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

// An index has its aliases a moment before its shard has started.
const (
	startPause = 50 * time.Millisecond
	startWait  = 10 * time.Second
)

// read asks the live index. within returns any error that is inside a reply. A
// missing index is asked twice, since a rebuild may just have moved the alias.
func read[Reply any](
	ctx context.Context, x *Index, action string, body any, within func(Reply) *serverError,
) (Reply, error) {
	missed := false
	for deadline := time.Now().Add(startWait); ; {
		var reply Reply
		err := x.call(ctx, http.MethodPost, "/"+x.live+action, body, &reply)
		if r := within(reply); r != nil {
			err = r
		}
		switch {
		case isMissing(err) && !missed:
			missed = true
		case isStarting(err) && time.Now().Before(deadline):
			if timer.Sleep(ctx, startPause) != nil {
				return reply, err
			}
		default:
			return reply, err
		}
	}
}

func isStarting(err error) bool {
	r, ok := errors.AsType[*serverError](err)
	return ok && (r.Type == "no_shard_available_action_exception" || r.Type == "illegal_index_shard_state_exception")
}
