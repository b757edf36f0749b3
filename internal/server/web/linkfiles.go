package web

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/feature/link"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

const (
	importFields = 4 // the form's key, the time zone, the date order and the file
	// importFieldBytes is the room for what the form sends besides its file.
	importFieldBytes = 16 << 10
	importFormBytes  = link.MaxImportBytes + importFieldBytes
)

var (
	errNoImport  = fault.New(fault.Invalid, "no_import_file", "Choose a CSV file to import.").On("file")
	errBigImport = fault.New(fault.TooLarge, "import_too_large", "A file may have at most {max} MB. Split it.").On("file").With("max", link.MaxImportBytes>>20)
)

func (w *web) linkFileRoutes() {
	w.handle("GET /links/import", server.Members, func(v *visit) error { return v.showImport(nil, nil) })
	w.handleStream(importFormBytes, "POST /links/import", func(v *visit) error { return v.showImport(v.importLinks()) })
	w.handleDownload("GET /links/export", func(v *visit) error {
		server.SendDownload(v.w, v.r, "links.csv", func(out io.Writer) error { return v.Links.Export(v.ctx, v.viewer, out) })
		return nil
	})
}

func (v *visit) showImport(report *link.Report, refusal error) error {
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component {
		form.Values = v.form
		return view.ImportLinks(f, form, report)
	})
}

func (v *visit) importLinks() (*link.Report, error) {
	if v.r.ContentLength > importFormBytes {
		return nil, errBigImport
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, importFormBytes)
	file, err := v.readUpToFile()
	if err != nil {
		return nil, err
	}
	opts := link.ImportOptions{TimeZone: strings.TrimSpace(v.form.Get("time_zone")), DateOrder: v.form.Get("date_order")}
	return v.Links.Import(v.ctx, v.viewer, func() ([]byte, error) {
		content, err := io.ReadAll(file)
		if _, over := errors.AsType[*http.MaxBytesError](err); over || len(content) > link.MaxImportBytes {
			return nil, errBigImport
		} else if err != nil {
			return nil, server.ErrUnreadable
		}
		return content, nil
	}, opts)
}

// readUpToFile reads the options, which the form has first so that the file can stay
// unread until the service has room for it.
func (v *visit) readUpToFile() (*multipart.Part, error) {
	parts, err := v.r.MultipartReader()
	if err != nil {
		return nil, server.ErrUnreadable
	}
	v.form = url.Values{}
	for range importFields {
		part, err := parts.NextPart()
		switch {
		case errors.Is(err, io.EOF):
			return nil, errNoImport
		case err != nil:
			return nil, server.ErrUnreadable
		case part.FileName() != "":
			return part, nil
		}
		value, err := io.ReadAll(io.LimitReader(part, importFieldBytes))
		if err != nil {
			return nil, server.ErrUnreadable
		}
		v.form.Set(part.FormName(), string(value))
	}
	return nil, errNoImport
}
