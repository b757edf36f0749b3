package server

import (
	"bytes"
	"io"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// minCompressed bytes and their headers fill a packet, below which there is no time to gain.
const minCompressed = 1200

// Send writes a whole response, and compresses text for a client that asks.
func Send(w http.ResponseWriter, status int, body []byte) {
	header := w.Header()
	x, is := w.(*exchange)
	if is && len(body) >= minCompressed && isText(header.Get("Content-Type")) && header["Content-Encoding"] == nil {
		header["Vary"] = append(header["Vary"], "Accept-Encoding")
		// Another site could guess a member's page from the sizes that its own words give it.
		crossSite := x.viewer.SignedIn() && strings.HasSuffix(x.header.Get("Sec-Fetch-Site"), "-site")
		if AcceptsGzip(x.header) && !crossSite {
			header["Content-Encoding"] = []string{"gzip"}
			x.uncompressed, body = len(body), Compress(body)
		}
	}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only when the client has left, and then nobody can receive an error
}

func isText(contentType string) bool {
	kind, _, _ := strings.Cut(contentType, ";")
	return strings.HasPrefix(kind, "text/") || strings.HasSuffix(kind, "json") || strings.HasSuffix(kind, "xml")
}

// AcceptsGzip reports whether a request asks for that coding.
func AcceptsGzip(request http.Header) bool {
	for coding := range strings.SplitSeq(request.Get("Accept-Encoding"), ",") {
		if name, weight, weighed := strings.Cut(coding, ";"); strings.EqualFold(strings.TrimSpace(name), "gzip") {
			return !weighed || strings.ContainsAny(weight, "123456789")
		}
	}
	return false
}

var (
	// A compressor holds a megabyte, so only as many are in use as can run at once.
	compressing = make(chan struct{}, runtime.GOMAXPROCS(0))
	compressors = sync.Pool{New: func() any {
		z, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
		return z
	}}
)

// Compress returns the gzip of a text.
func Compress(text []byte) []byte {
	compressing <- struct{}{}
	defer func() { <-compressing }()
	z, out := compressors.Get().(*gzip.Writer), bytes.NewBuffer(make([]byte, 0, len(text)/3))
	defer compressors.Put(z)
	z.Reset(out)
	_, _ = z.Write(text) // a buffer takes everything
	_ = z.Close()
	return out.Bytes()
}

// Download writes a CSV file, or a zip, of any length.
type Download = func(io.Writer) error

// DownloadType is the media type of a Download with a name.
func DownloadType(name string) string {
	if strings.HasSuffix(name, ".zip") {
		return "application/zip"
	}
	return "text/csv; charset=utf-8"
}

// SendDownload answers with a file to save. If writing fails half way, it breaks
// the connection, so that nobody takes a part for the whole.
func SendDownload(w http.ResponseWriter, r *http.Request, name string, write Download) {
	w.Header().Set("Content-Type", DownloadType(name))
	w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
	w.Header().Set("Cache-Control", "no-store")
	if isText(DownloadType(name)) && AcceptsGzip(r.Header) {
		w.Header().Set("Content-Encoding", "gzip")
		write = compressed(write)
	}
	if err := write(w); err != nil {
		if r.Context().Err() == nil {
			exchangeOf(r.Context()).err = err
		}
		panic(http.ErrAbortHandler)
	}
}

// compressed keeps no compressor between writes, since a slow client would hold its megabyte.
func compressed(write Download) Download {
	return func(w io.Writer) error {
		z, _ := gzip.NewWriterLevel(w, gzip.StatelessCompression) // the level is valid
		if err := write(z); err != nil {
			return err
		}
		return z.Close()
	}
}
