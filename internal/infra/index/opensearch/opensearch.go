// Package opensearch is the search index in OpenSearch. Both kinds of document
// share one index, in fields of their own, and a rebuild fills another behind
// an alias. Every write goes through an alias and demands it, because one that
// named a missing index would create it with a guessed mapping.
package opensearch

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"plaza/internal/infra/index"
)

// layout counts the changes to the mapping below.
const layout = 1

// Index implements index.Index.
type Index struct {
	transport *http.Transport
	address   string // without the credentials, so that no error quotes them
	user      *url.Userinfo
	prefix    string
	format    int
	// The aliases of the index that answers, and of the one being rebuilt. They
	// bear the layout and the format, so an index of another is never used.
	live, next string
}

// New returns the index at an address like https://user:password@host?prefix=plaza,
// without calling the server yet.
func New(address string, format int) (*Index, error) {
	server, prefix, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	live := fmt.Sprintf("%s.v%d-%d", prefix, layout, format)
	x := &Index{user: server.User, prefix: prefix, format: format, live: live, next: live + ".next"}
	server.User = nil
	x.address = server.String()
	x.transport = http.DefaultTransport.(*http.Transport).Clone()
	x.transport.MaxIdleConnsPerHost = 64
	return x, nil
}

// Close implements index.Index.
func (x *Index) Close() error {
	x.transport.CloseIdleConnections()
	return nil
}

// Ping reports whether the server answers, and lets this user see the site's indexes.
func (x *Index) Ping(ctx context.Context) error {
	_, err := x.catalogue(ctx)
	return err
}

func termsField(kind index.Kind) string  { return string(kind) + "_terms" }
func labelsField(kind index.Kind) string { return string(kind) + "_labels" }

func mapping() object {
	fields := object{"id": object{"type": "long", "index": false}}
	for _, kind := range []index.Kind{index.Posts, index.People} {
		fields[termsField(kind)] = object{"type": "text", "analyzer": "whitespace", "index_options": "freqs"}
		fields[labelsField(kind)] = object{
			"type": "text", "analyzer": "whitespace", "index_options": "docs", "norms": false,
		}
	}
	return object{
		"dynamic": false, "properties": fields, "_source": object{"excludes": []string{"*_terms", "*_labels"}},
	}
}

// create makes an index together with its aliases. An alias has one write
// index at most, so of two that race for it, one fails and leaves nothing.
func (x *Index) create(ctx context.Context, aliases ...string) (name string, err error) {
	name = x.live + "." + strings.ToLower(rand.Text()[:12])
	named := object{}
	for _, alias := range aliases {
		named[alias] = object{"is_write_index": true}
	}
	return name, x.call(ctx, http.MethodPut, "/"+name, object{
		"aliases": named, "mappings": mapping(), "settings": object{"auto_expand_replicas": "0-1"},
	}, nil)
}

// catalogue names the indexes behind the aliases, where there are any.
type catalogue struct {
	live, next string
	outdated   []string // of an older layout or format
}

func (x *Index) catalogue(ctx context.Context) (c catalogue, err error) {
	var indexes map[string]struct{ Aliases map[string]struct{} }
	if err := x.call(ctx, http.MethodGet, "/"+x.prefix+".v*/_alias", nil, &indexes); err != nil {
		return c, err
	}
	for name, each := range indexes {
		if _, ok := each.Aliases[x.live]; ok {
			c.live = name
		}
		if _, ok := each.Aliases[x.next]; ok {
			c.next = name
		}
		var itsLayout, itsFormat int
		_, err := fmt.Sscanf(strings.TrimPrefix(name, x.prefix), ".v%d-%d.", &itsLayout, &itsFormat)
		if err == nil && itsLayout <= layout && itsFormat <= x.format && (itsLayout < layout || itsFormat < x.format) {
			c.outdated = append(c.outdated, name)
		}
	}
	return c, nil
}
