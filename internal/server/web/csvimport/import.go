// Package csvimport is the page on which another area takes a CSV file: its options, the question of its encoding, and
// the report.
package csvimport

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/charset"
	"plaza/internal/core/fault"
	"plaza/internal/core/sheet"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

const (
	importFields = 5 // the form's key, the time zone, the date order, the encoding and the file
	// importFieldBytes is the room for what the form sends besides its file.
	importFieldBytes = 16 << 10
	importFormBytes  = sheet.MaxImportBytes + importFieldBytes
)

var (
	errNoImport  = fault.New(fault.Invalid, "no_import_file", "Choose a CSV file to import.").On("file")
	errBigImport = fault.New(fault.TooLarge, "import_too_large", "A file may have at most {max} MB. Split it.").
			On("file").With("max", sheet.MaxImportBytes>>20)
)

// Importer is a service that takes CSV files.
type Importer interface {
	ReserveImport(context.Context, access.Viewer) (release func(), err error)
	Import(context.Context, access.Viewer, []byte, sheet.ImportOptions) (*sheet.Report, error)
}

// Page is one kind of import.
type Page struct {
	Importer

	Path, Back string // Back lists what has been imported
	// Strings is the prefix of the keys .title, .lead, .back, .see and .skipped.
	Strings string
	NoDates bool // its files have none, so the form does not ask how to read them
}

// Mount adds the page and its form, for members.
func (p Page) Mount(router *ui.Router) {
	MountEach(router, p.Path, func(*ui.Request) (Page, error) { return p, nil })
}

// MountEach is Mount for a path with a wildcard, whose page depends on the request.
func MountEach(router *ui.Router, pattern string, find func(*ui.Request) (Page, error)) {
	router.Handle("GET "+pattern, server.Members, func(r *ui.Request) error {
		p, err := find(r)
		if err != nil {
			return err
		}
		return p.show(r, nil, nil, nil)
	})
	router.HandleStream(importFormBytes, "POST "+pattern, func(r *ui.Request) error {
		p, err := find(r)
		if err != nil {
			return err
		}
		return p.receive(r)
	})
}

func (p Page) show(r *ui.Request, report *sheet.Report, question *encodingQuestion, refusal error) error {
	form := r.NewForm(refusal)
	form.Values = r.Form
	return r.RenderForm(form, importPage(r.View(), p, form, report, question))
}

func (p Page) receive(r *ui.Request) error {
	if r.HTTP.ContentLength > importFormBytes {
		return p.show(r, nil, nil, errBigImport)
	}
	r.HTTP.Body = http.MaxBytesReader(r.W, r.HTTP.Body, importFormBytes)
	file, err := readUpToFile(r)
	if err != nil {
		return p.show(r, nil, nil, err)
	}
	release, err := p.ReserveImport(r.Ctx, r.Viewer)
	if err != nil {
		return p.show(r, nil, nil, err)
	}
	defer release()
	content, err := readImport(file)
	if err != nil {
		return p.show(r, nil, nil, err)
	}
	opts := sheet.ImportOptions{
		TimeZone: strings.TrimSpace(r.Form.Get("time_zone")), DateOrder: r.Form.Get("date_order"),
		Encoding: r.Form.Get("encoding"),
	}
	report, refusal := p.Import(r.Ctx, r.Viewer, content, opts)
	if !charset.IsFault(refusal) {
		return p.show(r, report, nil, refusal)
	}
	return p.show(r, nil, askEncoding(content), refusal)
}

func readImport(file io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(file, sheet.MaxImportBytes+1))
	if _, over := errors.AsType[*http.MaxBytesError](err); over || len(content) > sheet.MaxImportBytes {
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
