package server

import (
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"
)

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
