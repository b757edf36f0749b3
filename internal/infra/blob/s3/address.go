package s3

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// address is a store's URL, taken apart.
type address struct {
	endpoint, public *url.URL
	bucket, prefix   string
	region           string
	lookup           minio.BucketLookupType
}

// errForm never quotes the URL, which holds the secret.
var errForm = errors.New(
	"it must be like https://KEY:SECRET@host/bucket, with any / or @ in the secret percent-encoded")

func parse(raw string) (address, error) {
	u, err := url.Parse(raw)
	if err != nil || !isEndpoint(u) || u.User == nil {
		return address{}, errForm
	}
	a := address{endpoint: u, public: u}
	a.bucket, a.prefix, _ = strings.Cut(strings.Trim(u.Path, "/"), "/")
	if a.bucket == "" {
		return address{}, errForm
	}
	if a.prefix != "" {
		a.prefix += "/"
	}
	for option, values := range u.Query() {
		switch value := values[0]; option {
		case "region":
			a.region = value
		case "addressing":
			var known bool
			a.lookup, known = map[string]minio.BucketLookupType{
				"path": minio.BucketLookupPath, "virtual": minio.BucketLookupDNS,
			}[value]
			if !known {
				return address{}, errors.New("its addressing must be path or virtual")
			}
		case "public":
			a.public, err = url.Parse(value)
			if err != nil || !isEndpoint(a.public) {
				return address{}, errors.New("its public option must be like https://files.example.com")
			}
		default:
			return address{}, fmt.Errorf("it has the option %q, but only region, addressing and public exist", option)
		}
	}
	return a, nil
}

func isEndpoint(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" }

func (a address) newClient(endpoint *url.URL, region string, transport http.RoundTripper) (*minio.Client, error) {
	secret, _ := a.endpoint.User.Password()
	return minio.New(endpoint.Host, &minio.Options{
		Creds: credentials.NewStaticV4(a.endpoint.User.Username(), secret, ""), Secure: endpoint.Scheme == "https",
		Region: cmp.Or(a.region, region), BucketLookup: a.lookup, MaxRetries: 3, Transport: transport,
	})
}
