package folder

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/infra/blob"
)

// Path is where on the site signed uploads go. Receive must be served below it.
const Path = "/media/upload/"

var (
	errSignature = fault.New(fault.Forbidden, "upload_not_signed",
		"This is not the request that was signed. Send the file to the upload's URL, with its headers.")
	errExpired = fault.New(fault.Forbidden, "upload_expired",
		"The time to start this upload is over. Ask for a new one.")
	errLonger = fault.New(fault.TooLarge, "upload_too_long",
		"The file is larger than the {size} bytes that were announced. Ask for a new upload.")
	errShorter = fault.New(fault.Malformed, "upload_incomplete",
		"Fewer than the announced {size} bytes arrived. Send the file again.")
)

// SignUpload implements blob.Store.
func (s *Store) SignUpload(
	_ context.Context, key, contentType string, size int64, valid time.Duration,
) (blob.SignedUpload, error) {
	expires := s.now().Add(valid).Unix()
	query := url.Values{
		"size": {strconv.FormatInt(size, 10)}, "expires": {strconv.FormatInt(expires, 10)},
		"signature": {s.sign(key, contentType, size, expires)},
	}
	address := url.URL{Path: Path + key, RawQuery: query.Encode()}
	return blob.SignedUpload{
		Method: http.MethodPut, URL: address.String(), Headers: map[string]string{"Content-Type": contentType},
	}, nil
}

func (s *Store) sign(key, contentType string, size, expires int64) string {
	mac := hmac.New(sha256.New, s.secret)
	mac.Write(fmt.Appendf(nil, "%q %q %d %d", key, contentType, size, expires))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// Receive stores the body of a signed upload.
func (s *Store) Receive(r *http.Request) error {
	key, query := strings.TrimPrefix(r.URL.Path, Path), r.URL.Query()
	size, sizeErr := strconv.ParseInt(query.Get("size"), 10, 64)
	expires, expiresErr := strconv.ParseInt(query.Get("expires"), 10, 64)
	signature := s.sign(key, r.Header.Get("Content-Type"), size, expires)
	switch {
	case sizeErr != nil || expiresErr != nil || !hmac.Equal([]byte(query.Get("signature")), []byte(signature)):
		return errSignature
	case s.now().Unix() > expires:
		return errExpired
	case r.ContentLength > size:
		return errLonger.With("size", size)
	case r.ContentLength >= 0 && r.ContentLength < size:
		return errShorter.With("size", size)
	}
	return s.writeAtomically(key, func(temp string) error {
		return write(temp, &sizedReader{body: r.Body, size: size})
	})
}

// sizedReader is a body that fails unless it has the announced size.
type sizedReader struct {
	body       io.Reader
	size, read int64
}

func (e *sizedReader) Read(p []byte) (int, error) {
	n, err := e.body.Read(p)
	e.read += int64(n)
	switch {
	case e.read > e.size:
		return 0, errLonger.With("size", e.size)
	case err != nil && (!errors.Is(err, io.EOF) || e.read < e.size):
		return 0, errShorter.With("size", e.size)
	}
	return n, err
}
