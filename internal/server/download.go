package server

import (
	"io"
	"net/http"
	"strings"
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
	if err := write(w); err != nil {
		if r.Context().Err() == nil {
			exchangeOf(r.Context()).err = err
		}
		panic(http.ErrAbortHandler)
	}
}
