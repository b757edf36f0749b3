package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

// The probe is a small file that shows whether the bucket can be read without a signature.
const (
	probeKey     = "private"
	probeContent = "Plaza checks with this file that the bucket is private.\n"
	probeTimeout = 3 * time.Second
)

// checkPrivate refuses a bucket that serves the probe without a signature, at its own address or its public one.
func (s *Store) checkPrivate(ctx context.Context, key string) error {
	own, err := s.client.PresignedGetObject(ctx, s.bucket, key, time.Minute, nil)
	if err != nil {
		return err
	}
	served, err := servesProbe(ctx, *own)
	if err != nil {
		return fmt.Errorf("check that bucket %s is private: %w", s.bucket, err)
	}
	if served {
		return fmt.Errorf("anyone can read the bucket %s, and so the files of private posts; make it private", s.bucket)
	}

	public, err := s.signer.PresignedGetObject(ctx, s.bucket, key, time.Minute, nil)
	if err != nil || public.Host == own.Host {
		return err
	}
	// A bucket's own domain leaves its name out of the path.
	for _, address := range []url.URL{*public, {Scheme: public.Scheme, Host: public.Host, Path: "/" + key}} {
		served, unreachable := servesProbe(ctx, address)
		if unreachable != nil { // it is for browsers, and may lead nowhere from inside a container
			break
		}
		if served {
			return fmt.Errorf("anyone can read the bucket %s at %s, and so the files of private posts; "+
				"make that address pass on only signed requests", s.bucket, s.origin)
		}
	}
	return ctx.Err()
}

// writeProbe also finds out whether the bucket keeps versions.
func (s *Store) writeProbe(ctx context.Context) error {
	content := strings.NewReader(probeContent)
	info, err := s.client.PutObject(ctx, s.bucket, s.prefix+probeKey, content, content.Size(), putOptions(""))
	if err != nil {
		return fmt.Errorf("write to bucket %s: %w", s.bucket, err)
	}
	_, err = s.versions(ctx, probeKey)
	status := minio.ToErrorResponse(err).StatusCode
	unsupported := status == http.StatusNotImplemented || status >= 400 && status < 500
	if err != nil && (!unsupported || info.VersionID != "" && info.VersionID != "null") {
		return fmt.Errorf("list the versions in bucket %s, without which deleted files would stay: %w", s.bucket, err)
	}
	s.listsVersions = err == nil
	return nil
}

func servesProbe(ctx context.Context, address url.URL) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	address.RawQuery = ""
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return false, err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, 4096))
	return string(body) == probeContent, errors.Join(err, response.Body.Close())
}
