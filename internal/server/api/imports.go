package api

import (
	"context"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/charset"
	"plaza/internal/core/fault"
	"plaza/internal/core/sheet"
	"plaza/internal/server"
)

// ImportReport is what came of an import.
type ImportReport struct {
	Imported int           `json:"imported"`
	Skipped  int           `json:"skipped" doc:"Rows that add nothing, such as those that were imported before"`
	Failed   int           `json:"failed"`
	Errors   []ImportError `json:"errors" doc:"The first 1,000 rows that failed"`
}

// ImportError is why a row was left out.
type ImportError struct {
	Row     int    `json:"row" doc:"As a spreadsheet numbers it, with the header"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// importer is a service that takes CSV files.
type importer interface {
	ReserveImport(context.Context, access.Viewer) (release func(), err error)
	Import(context.Context, access.Viewer, []byte, sheet.ImportOptions) (*sheet.Report, error)
}

// importSheet adds a route whose body is a CSV file.
func (a *API) importSheet(op operation, into importer) {
	text := &huma.Schema{Type: huma.TypeString}
	params := []*huma.Param{
		{Name: "time_zone", In: "query", Schema: text, Description: "Of dates that name none; UTC by default"},
		{Name: "date_order", In: "query", Schema: text, Description: "dmy or mdy, for dates like 01/02/2024"},
	}
	a.sheetRoute(op, func(*http.Request) (importer, error) { return into, nil }, params...)
}

// sheetRoute is importSheet for an importer that depends on the request.
func (a *API) sheetRoute(op operation, find func(*http.Request) (importer, error), params ...*huma.Param) {
	described := op.describe()
	text, report := &huma.Schema{Type: huma.TypeString}, a.huma.OpenAPI().Components.Schemas.Schema(
		reflect.TypeFor[ImportReport](), true, "")
	a.huma.OpenAPI().AddOperation(&huma.Operation{
		OperationID: op.id, Method: described.Method, Path: described.Path, Tags: described.Tags,
		Security: described.Security, Summary: op.summary, Metadata: described.Metadata,
		Description: "If the file is not UTF-8 and has no byte order mark, name its encoding by a WHATWG label: " +
			"`Content-Type: text/csv; charset=gbk`.",
		Parameters:  params,
		RequestBody: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"text/csv": {Schema: text}}},
		Responses: map[string]*huma.Response{
			"200": {Description: "OK", Content: map[string]*huma.MediaType{"application/json": {Schema: report}}},
		},
	})
	route := server.Route{
		Pattern: "POST " + Prefix + described.Path, Who: op.who, Stream: true, MaxBody: sheet.MaxImportBytes,
	}
	a.serve(route, func(w http.ResponseWriter, r *http.Request) error {
		into, err := find(r)
		if err != nil {
			return err
		}
		return receiveSheet(w, r, into)
	})
}

var errNoCharset = fault.New(fault.Invalid, charset.ErrUnknown.Code,
	"Line {line} is not valid UTF-8. Save the file as UTF-8, or name its encoding, "+
		"as in Content-Type: text/csv; charset=gbk.")

func receiveSheet(w http.ResponseWriter, r *http.Request, into importer) error {
	release, err := into.ReserveImport(r.Context(), server.Viewer(r.Context()))
	if err != nil {
		return err
	}
	defer release()
	file, err := server.ReadBody(w, r, sheet.MaxImportBytes)
	if err != nil {
		return err
	}
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // one that is absent or malformed names nothing
	query := r.URL.Query()
	opts := sheet.ImportOptions{
		TimeZone: query.Get("time_zone"), DateOrder: query.Get("date_order"), Encoding: params["charset"],
	}
	report, err := into.Import(r.Context(), server.Viewer(r.Context()), file, opts)
	if errors.Is(err, charset.ErrUnknown) {
		return errNoCharset.With("line", fault.From(err).Args["line"])
	}
	if err != nil {
		return err
	}
	out := ImportReport{Imported: report.Imported, Skipped: report.Skipped, Failed: report.Failed}
	out.Errors = each(report.Problems, func(p sheet.Problem) ImportError {
		return ImportError{Row: p.Row, Code: fault.From(p.Err).Code, Message: p.Err.Error()}
	})
	body, err := json.Marshal(out)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	server.Send(w, http.StatusOK, body)
	return nil
}
