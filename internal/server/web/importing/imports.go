package importing

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/importer"
	"plaza/internal/importer/job"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

func pathOf(j id.ID) string { return importsPath + "/" + j.String() }

func (a Area) list(r *ui.Request, refusal error) error {
	jobs, err := a.Jobs.List(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	form := r.NewForm(refusal)
	return r.RenderForm(form, importsPage(r.View(), form, jobs))
}

func (a Area) upload(r *ui.Request) error {
	if r.HTTP.ContentLength > job.MaxBytes+formBytes {
		return a.list(r, job.ErrTooLarge)
	}
	r.HTTP.Body = http.MaxBytesReader(r.W, r.HTTP.Body, job.MaxBytes+formBytes)
	parts, err := r.HTTP.MultipartReader()
	if err != nil {
		return a.list(r, server.ErrUnreadable)
	}
	for range 2 { // the form's key, and the file
		part, err := parts.NextPart()
		if err != nil {
			break
		}
		if part.FileName() == "" {
			continue
		}
		made, err := a.Jobs.Upload(r.Ctx, r.Viewer, part.FileName(), part)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = server.ErrUnreadable
		}
		if err != nil {
			return a.list(r, err)
		}
		return r.Redirect(pathOf(made), "")
	}
	return a.list(r, job.ErrNoFile)
}

// report is a job with one page of its report.
type report struct {
	*job.Job

	counts map[importer.Kind]int64
	kind   importer.Kind
	notes  []importer.Note
	more   string
}

func (a Area) show(r *ui.Request, refusal error) error {
	j, err := a.Jobs.Get(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	shown := report{Job: j}
	if !j.Active() {
		err = a.loadReport(r, &shown)
		if err != nil {
			return err
		}
	}
	form := r.NewForm(refusal)
	if !r.Form.Has("author") {
		form.Values = url.Values{
			"author": {j.Author}, "old_url": {j.OldURL}, "time_zone": {j.TimeZone}, "date_order": {j.DateOrder},
			"encoding": {j.Encoding},
		}
	}
	return r.RenderForm(form, importPage(r.View(), form, shown))
}

func (a Area) loadReport(r *ui.Request, shown *report) (err error) {
	shown.counts, err = a.Jobs.Counts(r.Ctx, shown.Job)
	if err != nil || len(shown.counts) == 0 {
		return err
	}
	shown.kind = importer.Kind(r.Query("kind"))
	if shown.counts[shown.kind] == 0 {
		first := slices.IndexFunc(importer.Kinds, func(kind importer.Kind) bool { return shown.counts[kind] > 0 })
		shown.kind = importer.Kinds[first]
	}
	var more id.ID
	shown.notes, more, err = a.Jobs.Notes(r.Ctx, shown.Job, shown.kind, id.OrNone(r.Query("after")))
	if more != 0 {
		shown.more = pathOf(shown.ID) + "?kind=" + string(shown.kind) + "&after=" + more.String() + "#report"
	}
	return err
}

func (a Area) download(r *ui.Request) error {
	j, err := a.Jobs.Get(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	server.SendDownload(r.W, r.HTTP, "import-report.csv", func(out io.Writer) error {
		return a.Jobs.WriteReport(r.Ctx, j, out)
	})
	return nil
}

// onJob shows a job again after a change to it, or with the refusal.
func (a Area) onJob(change ui.Handler) ui.Handler {
	return func(r *ui.Request) error {
		err := change(r)
		if errors.Is(err, fault.ErrNotFound) {
			return err
		}
		if err != nil {
			return a.show(r, err)
		}
		return r.Redirect(pathOf(r.ID()), "")
	}
}

func (a Area) preview(r *ui.Request) error {
	typed := func(name string) string { return strings.TrimSpace(r.Form.Get(name)) }
	return a.Jobs.Preview(r.Ctx, r.Viewer, r.ID(), job.Options{
		Author: typed("author"), OldURL: typed("old_url"), TimeZone: typed("time_zone"), DateOrder: typed("date_order"),
		Encoding: typed("encoding"),
	})
}
