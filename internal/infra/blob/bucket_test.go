package blob_test

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"plaza/internal/infra/blob/s3"
)

// ownBucket makes a bucket that the test may reconfigure, and returns its URL.
func ownBucket(t *testing.T) (client *minio.Client, bucket string, address *url.URL) {
	address, err := url.Parse(bucketURL(t))
	must(t, err)
	secret, _ := address.User.Password()
	client, err = minio.New(address.Host,
		&minio.Options{Creds: credentials.NewStaticV4(address.User.Username(), secret, "")})
	must(t, err)
	bucket = "test-" + strings.ToLower(rand.Text())
	must(t, client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}))
	address.Path = "/" + bucket
	return client, bucket, address
}

func TestAPublicAddressThatServesEveryoneIsRefused(t *testing.T) {
	client, bucket, address := ownBucket(t)
	// signing is a CDN that has the bucket's credentials, and so serves whatever it is asked for.
	signing := func(strip string) http.Handler {
		return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
			signed, err := client.PresignedGetObject(r.In.Context(), bucket,
				strings.TrimPrefix(r.In.URL.Path, strip), time.Minute, nil)
			must(t, err)
			r.Out.URL, r.Out.Host = signed, ""
		}}
	}
	for name, c := range map[string]struct {
		front   http.Handler
		refused bool
	}{
		"with the bucket in the path": {signing("/" + bucket + "/"), true},
		"as the bucket's own domain":  {signing("/"), true},
		"a plain proxy": {httputil.NewSingleHostReverseProxy(
			&url.URL{Scheme: "http", Host: address.Host}), false},
		"a page for every path": {http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), false},
	} {
		front := httptest.NewServer(c.front)
		address.RawQuery = "public=" + front.URL
		_, err := s3.Open(t.Context(), address.String())
		front.Close()
		if (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "anyone can read") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDeletingLeavesNoVersion(t *testing.T) {
	client, bucket, address := ownBucket(t)
	store, err := s3.Open(t.Context(), address.String())
	must(t, err)
	defer store.Close()
	s := subject{Store: store, t: t}
	s.put("media/a", "from before versions were kept")
	must(t, client.EnableVersioning(t.Context(), bucket))
	s.put("media/a", "sent again")
	s.put("media/ab", "another file")
	must(t, store.Delete(t.Context(), "media/a"))
	must(t, store.Delete(t.Context(), "media/never"))

	var left []string
	options := minio.ListObjectsOptions{Prefix: "media/", Recursive: true, WithVersions: true}
	for version := range client.ListObjectsIter(t.Context(), bucket, options) {
		must(t, version.Err)
		left = append(left, version.Key)
	}
	if len(left) != 1 || left[0] != "media/ab" {
		t.Errorf("the bucket still has %v", left)
	}
}
