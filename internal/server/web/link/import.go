package link

import (
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"plaza/internal/core/charset"
	"plaza/internal/core/fault"
	"plaza/internal/feature/link"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

const (
	importFields = 5 // the form's key, the time zone, the date order, the encoding and the file
	// importFieldBytes is the room for what the form sends besides its file.
	importFieldBytes = 16 << 10
	importFormBytes  = link.MaxImportBytes + importFieldBytes
)

var (
	errNoImport  = fault.New(fault.Invalid, "no_import_file", "Choose a CSV file to import.").On("file")
	errBigImport = fault.New(fault.TooLarge, "import_too_large", "A file may have at most {max} MB. Split it.").
			On("file").With("max", link.MaxImportBytes>>20)
)

func showImport(r *ui.Request, report *link.Report, question *encodingQuestion, refusal error) error {
	form := r.NewForm(refusal)
	form.Values = r.Form
	return r.RenderForm(form, importLinksPage(r.View(), form, report, question))
}

func (a Area) importLinks(r *ui.Request) error {
	if r.HTTP.ContentLength > importFormBytes {
		return showImport(r, nil, nil, errBigImport)
	}
	r.HTTP.Body = http.MaxBytesReader(r.W, r.HTTP.Body, importFormBytes)
	file, err := readUpToFile(r)
	if err != nil {
		return showImport(r, nil, nil, err)
	}
	release, err := a.Links.ReserveImport(r.Viewer)
	if err != nil {
		return showImport(r, nil, nil, err)
	}
	defer release()
	content, err := readImport(file)
	if err != nil {
		return showImport(r, nil, nil, err)
	}
	opts := link.ImportOptions{
		TimeZone: strings.TrimSpace(r.Form.Get("time_zone")), DateOrder: r.Form.Get("date_order"),
		Encoding: r.Form.Get("encoding"),
	}
	report, refusal := a.Links.Import(r.Ctx, r.Viewer, content, opts)
	if !charset.IsFault(refusal) {
		return showImport(r, report, nil, refusal)
	}
	return showImport(r, nil, askEncoding(content), refusal)
}

func readImport(file io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(file, link.MaxImportBytes+1))
	if _, over := errors.AsType[*http.MaxBytesError](err); over || len(content) > link.MaxImportBytes {
		return nil, errBigImport
	}
	if err != nil {
		return nil, server.ErrUnreadable
	}
	return content, nil
}

// readUpToFile reads the options, which the form has first so that the file can stay
// unread until the service has room for it.
func readUpToFile(r *ui.Request) (io.Reader, error) {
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
		case part.FormName() == "packed_file":
			return unpack(part)
		}
		value, err := io.ReadAll(io.LimitReader(part, importFieldBytes))
		if err != nil {
			return nil, server.ErrUnreadable
		}
		r.Form.Set(part.FormName(), string(value))
	}
	return nil, errNoImport
}

// maxPacked is the most that a page carries of a file. A sheet of the largest size usually packs into less.
const maxPacked = 6 << 20

// encodingQuestion asks in which encoding a file is.
type encodingQuestion struct {
	Previews []charset.Preview
	// Packed is the file itself, which comes back with the answer: so no node has to store it, and no script is needed.
	// It is empty if the file is too large.
	Packed string
}

// askEncoding returns nil if the file is valid in none of the usual encodings.
func askEncoding(file []byte) *encodingQuestion {
	question := encodingQuestion{Previews: charset.Previews(file)}
	if len(question.Previews) == 0 {
		return nil
	}
	if packed := ui.Gzip(file); base64.StdEncoding.EncodedLen(len(packed)) <= maxPacked {
		question.Packed = base64.StdEncoding.EncodeToString(packed)
	}
	return &question
}

func unpack(packed io.Reader) (io.Reader, error) {
	file, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, packed))
	if err != nil {
		return nil, server.ErrUnreadable
	}
	return file, nil
}
