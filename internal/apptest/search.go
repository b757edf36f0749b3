package apptest

import (
	"context"
	"testing"

	"plaza/internal/infra/index/opensearch/opensearchtest"
)

// Searching has a site search with OpenSearch, if the suite has that and
// PostgreSQL. It is for tests that search, since an index is slow to make.
func Searching(t testing.TB) Option {
	return func(c *Config) {
		if c.DatabaseURL != "" {
			c.OpenSearchURL = opensearchtest.URL(t)
		}
	}
}

// drainSearch waits for OpenSearch, which the outbox does not.
func (s *Site) drainSearch() {
	s.t.Helper()
	if s.Mirror == nil {
		return
	}
	if err := s.Search.CatchUp(context.Background()); err != nil {
		s.t.Errorf("bring OpenSearch up to date: %v", err)
	}
}
