package server

import (
	"io"
	"net/http"
)

// Table writes CSV of any length.
type Table = func(io.Writer) error

// SendTable answers with a CSV file to save. If writing fails half way, it breaks
// the connection, so that nobody takes a part for the whole.
func SendTable(w http.ResponseWriter, r *http.Request, name string, write Table) {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
	w.Header().Set("Cache-Control", "no-store")
	if err := write(w); err != nil {
		if r.Context().Err() == nil {
			exchangeOf(r.Context()).err = err
		}
		panic(http.ErrAbortHandler)
	}
}
