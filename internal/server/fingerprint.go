package server

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"

	"plaza/internal/core/fault"
	"plaza/internal/infra/repeat"
)

var errOtherFile = fault.New(fault.Conflict, "other_file_sent",
	"Another file was sent from this page before, and it has arrived. This one has not: open the page and "+
		"send it again.")

// fingerprint hashes a body that is too large to keep. It leaves out a multipart form's
// boundaries, which differ each time that a browser sends it.
func fingerprint(contentType string, body io.Reader) ([]byte, error) {
	hash := sha256.New()
	_, params, _ := mime.ParseMediaType(contentType) // a type that cannot be read has no boundary
	if params["boundary"] == "" {
		_, err := io.Copy(hash, body)
		return hash.Sum(nil), err
	}
	parts := multipart.NewReader(body, params["boundary"])
	for {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			return hash.Sum(nil), nil
		}
		if err != nil {
			return nil, err
		}
		sum, err := fingerprint("", part)
		if err != nil {
			return nil, err
		}
		hash.Write(sum)
	}
}

// fingerprintBody hashes a request's body while the handler reads it. finish ends that, and returns the hash.
func fingerprintBody(r *http.Request) (finish func() []byte) {
	copied, copying := io.Pipe()
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.TeeReader(r.Body, copying), r.Body}
	contentType, result := r.Header.Get("Content-Type"), make(chan []byte, 1)
	go func() {
		sum, _ := fingerprint(contentType, copied) // a broken body is the handler's to report
		result <- sum
		_, _ = io.Copy(io.Discard, copied) // so that the handler never waits
	}()
	return func() []byte {
		_ = copying.Close() // it cannot fail
		return <-result
	}
}

// requireSameFile refuses a repeat that brings another file than the one which got the stored answer.
func (e *endpoint) requireSameFile(x *exchange, r *http.Request, s Submission, first answer) error {
	sum, err := fingerprint(r.Header.Get("Content-Type"), http.MaxBytesReader(x, r.Body, e.route.MaxBody))
	switch {
	case err != nil:
		return ErrUnreadable
	case bytes.Equal(sum, first.File):
		return nil
	case s.Receipt == nil:
		return repeat.ErrKeyReused
	}
	x.Header()["Set-Cookie"] = first.Header["Set-Cookie"] // its receipt gives the next page a new key
	return errOtherFile
}
