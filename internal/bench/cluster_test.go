package bench

import (
	"slices"
	"strings"
	"testing"
)

func TestARoomNeverUsesTheGivenPrefix(t *testing.T) {
	r := Cluster{
		Redis: "redis://a:1?addr=b:2&prefix=town", NATS: "nats://a:1,b:2?prefix=town&replicas=3",
		OpenSearch: "http://a:1", S3: "http://key:secret@a:1/bucket/?region=eu",
	}.newRoom()
	got := strings.Fields(strings.ReplaceAll(strings.Join(r.settings(), " "), r.prefix, "OWN"))
	if want := []string{
		"PLAZA_REDIS_URL=redis://a:1?prefix=OWN&addr=b:2", "PLAZA_NATS_URL=nats://a:1,b:2?prefix=OWN&replicas=3",
		"PLAZA_OPENSEARCH_URL=http://a:1?prefix=OWN", "PLAZA_S3_URL=http://key:secret@a:1/bucket/OWN?region=eu",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
