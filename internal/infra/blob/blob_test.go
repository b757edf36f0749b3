package blob_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"plaza/internal/infra/blob"
	"plaza/internal/infra/blob/folder"
	"plaza/internal/infra/blob/s3"
	"plaza/internal/infra/blob/s3/s3test"
)

// subject is a store, with the site that its invitations may point to.
type subject struct {
	blob.Store

	t    *testing.T
	site string
}

// each runs a test against every store. S3 needs PLAZA_S3_URL, which `make test-cluster` sets.
func each(t *testing.T, test func(s subject)) {
	t.Helper()
	t.Run("folder", func(t *testing.T) {
		t.Parallel()
		root := t.TempDir()
		store := folder.New(root, filepath.Join(root, "tmp"), []byte("secret"), time.Now)
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if err := store.Receive(r); err != nil {
				http.Error(w, err.Error(), http.StatusForbidden)
			}
		}))
		defer site.Close()
		test(subject{store, t, site.URL})
		if left, err := store.List(t.Context(), "tmp/"); len(left) > 0 || err != nil {
			t.Errorf("left behind: %v, %v", left, err)
		}
	})
	t.Run("s3", func(t *testing.T) {
		t.Parallel()
		store, err := s3.Open(t.Context(), bucketURL(t))
		must(t, err)
		test(subject{store, t, ""})
	})
}

func bucketURL(t *testing.T) string {
	t.Helper()
	address := s3test.URL()
	if address == "" {
		t.Skip("this test needs PLAZA_S3_URL")
	}
	return address
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s subject) put(key, content string) {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "file")
	must(s.t, os.WriteFile(path, []byte(content), 0o600))
	must(s.t, s.Put(s.t.Context(), key, path, "text/plain"))
}

// want checks a key's content; none means that it is absent.
func (s subject) want(key, content string) {
	s.t.Helper()
	file, err := s.Open(s.t.Context(), key)
	if content == "" {
		if !errors.Is(err, blob.ErrAbsent) {
			s.t.Errorf("%s should be absent: %v", key, err)
		}
		return
	}
	must(s.t, err)
	defer file.Close()
	if got, err := io.ReadAll(file); string(got) != content || err != nil {
		s.t.Errorf("%s holds %q, %v; want %q", key, got, err, content)
	}
}

func (s subject) invite(key string, size int64, valid time.Duration) blob.SignedUpload {
	s.t.Helper()
	invitation, err := s.SignUpload(s.t.Context(), key, "image/png", size, valid)
	must(s.t, err)
	if !strings.HasPrefix(invitation.URL, s.Origin()+"/") {
		s.t.Errorf("%s is not at %q", invitation.URL, s.Origin())
	}
	return invitation
}

func (s subject) accepts(invitation blob.SignedUpload, body io.Reader) bool {
	s.t.Helper()
	request, err := http.NewRequest(invitation.Method, s.site+invitation.URL, body)
	must(s.t, err)
	request.Close = true
	for name, value := range invitation.Headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func TestAFileCanBeReadFromAnyPlaceFetchedListedAndDeleted(t *testing.T) {
	t.Parallel()
	each(t, func(s subject) {
		t, ctx := s.t, s.t.Context()
		s.put("a/1/x", "0123456789")
		s.put("a/12/y", "other")

		file, err := s.Open(ctx, "a/1/x")
		must(t, err)
		defer file.Close()
		size, err := file.Seek(0, io.SeekEnd)
		must(t, err)
		_, err = file.Seek(6, io.SeekStart)
		must(t, err)
		if tail, err := io.ReadAll(file); size != 10 || string(tail) != "6789" {
			t.Errorf("size %d, tail %q, %v", size, tail, err)
		}

		local := filepath.Join(t.TempDir(), "fetched")
		must(t, s.Fetch(ctx, "a/1/x", local))
		if files, err := s.List(ctx, "a/1/"); !slices.Equal(files, []blob.File{{Key: "a/1/x", Size: 10}}) {
			t.Errorf("listed %v, %v", files, err)
		}
		must(t, s.Delete(ctx, "a/1/x"))
		must(t, s.Delete(ctx, "a/1/x"))
		s.want("a/1/x", "")
		s.want("a/12/y", "other")
		if files, err := s.List(ctx, "a/1/"); len(files) > 0 || err != nil {
			t.Errorf("listed %v, %v", files, err)
		}
		if fetched, err := os.ReadFile(local); string(fetched) != "0123456789" {
			t.Errorf("fetched %q, %v", fetched, err)
		}
	})
}

func TestWhatIsAbsentSaysSo(t *testing.T) {
	t.Parallel()
	each(t, func(s subject) {
		for _, err := range []error{
			s.Copy(s.t.Context(), "a/none", "a/copy"),
			s.Fetch(s.t.Context(), "a/none", filepath.Join(s.t.TempDir(), "x")),
		} {
			if !errors.Is(err, blob.ErrAbsent) {
				s.t.Errorf("got %v", err)
			}
		}
		s.want("a/copy", "")
	})
}

func TestSendingAgainDoesNotChangeACopy(t *testing.T) {
	t.Parallel()
	each(t, func(s subject) {
		invitation := s.invite("a/staged", 5, time.Minute)
		first := s.accepts(invitation, strings.NewReader("first"))
		must(s.t, s.Copy(s.t.Context(), "a/staged", "a/kept"))
		if !first || !s.accepts(invitation, strings.NewReader("again")) {
			s.t.Error("an invited request was refused")
		}
		s.want("a/staged", "again")
		s.want("a/kept", "first")
	})
}

func TestAnInvitationBindsKeyTypeAndSize(t *testing.T) {
	t.Parallel()
	each(t, func(s subject) {
		good := s.invite("a/mine", 5, time.Minute)
		otherKey, otherType, unsigned := good, good, good
		otherKey.URL = strings.Replace(good.URL, "a/mine", "a/yours", 1)
		otherType.Headers = map[string]string{"Content-Type": "text/html"}
		unsigned.URL, _, _ = strings.Cut(good.URL, "?")
		for name, accepted := range map[string]bool{
			"another key":          s.accepts(otherKey, strings.NewReader("12345")),
			"another type":         s.accepts(otherType, strings.NewReader("12345")),
			"no signature":         s.accepts(unsigned, strings.NewReader("12345")),
			"more bytes":           s.accepts(good, strings.NewReader("123456")),
			"fewer bytes":          s.accepts(good, strings.NewReader("1234")),
			"more bytes, chunked":  s.accepts(good, io.MultiReader(bytes.NewReader(make([]byte, 6)))),
			"fewer bytes, chunked": s.accepts(good, io.MultiReader(bytes.NewReader(make([]byte, 4)))),
		} {
			if accepted {
				s.t.Errorf("accepted %s", name)
			}
		}
		s.want("a/mine", "")
		s.want("a/yours", "")
	})
}

func TestAnInvitationExpires(t *testing.T) {
	t.Parallel()
	each(t, func(s subject) {
		invitation := s.invite("a/late", 4, time.Second)
		time.Sleep(2100 * time.Millisecond) // a server's clock cannot be moved
		if s.accepts(invitation, strings.NewReader("late")) {
			s.t.Error("accepted")
		}
		s.want("a/late", "")
	})
}

func TestAPublicBucketIsRefused(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(bucketURL(t))
	must(t, err)
	address.Path = "/plaza-public"
	secret, _ := address.User.Password()
	client, err := minio.New(address.Host, &minio.Options{
		Creds: credentials.NewStaticV4(address.User.Username(), secret, ""),
	})
	must(t, err)
	_, err = s3.Open(t.Context(), address.String())
	must(t, err)

	must(t, client.SetBucketPolicy(t.Context(), "plaza-public",
		`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", `+
			`"Resource": "arn:aws:s3:::plaza-public/*"}]}`))
	_, err = s3.Open(t.Context(), address.String())
	if err == nil || !strings.Contains(err.Error(), "make it private") {
		t.Errorf("got %v", err)
	}
	must(t, client.SetBucketPolicy(t.Context(), "plaza-public", ""))
}

func TestABadS3URLIsExplainedWithoutItsSecret(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"https://key:hunter2@127.0.0.1":                  "must be like",
		"https://key:hunter2/x@127.0.0.1/b":              "percent-encoded",
		"ftp://key:hunter2@127.0.0.1/b":                  "must be like",
		"https://key:hunter2@127.0.0.1/b?regoin=x":       `"regoin"`,
		"https://key:hunter2@127.0.0.1/b?addressing=dns": "path or virtual",
		"https://key:hunter2@127.0.0.1/b?public=files":   "public option",
	} {
		_, err := s3.Open(t.Context(), address)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", address, err, want)
		}
	}
}
