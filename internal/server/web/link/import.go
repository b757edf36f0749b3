package link

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/feature/link"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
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

func showImport(r *ui.Request, report *link.Report, refusal error) error {
	form := r.NewForm(refusal)
	form.Values = r.Form
	return r.RenderForm(form, importLinksPage(r.View(), form, report))
}

func (a Area) importLinks(r *ui.Request) (*link.Report, error) {
	if r.HTTP.ContentLength > importFormBytes {
		return nil, errBigImport
	}
	r.HTTP.Body = http.MaxBytesReader(r.W, r.HTTP.Body, importFormBytes)
	file, err := readUpToFile(r)
	if err != nil {
		return nil, err
	}
	opts := link.ImportOptions{TimeZone: strings.TrimSpace(r.Form.Get("time_zone")), DateOrder: r.Form.Get("date_order")}
	return a.Links.Import(r.Ctx, r.Viewer, func() ([]byte, error) {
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
func readUpToFile(r *ui.Request) (*multipart.Part, error) {
	parts, err := r.HTTP.MultipartReader()
	if err != nil {
		return nil, server.ErrUnreadable
	}
	r.Form = url.Values{}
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
		r.Form.Set(part.FormName(), string(value))
	}
	return nil, errNoImport
}
