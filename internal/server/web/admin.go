package web

import (
	"errors"
	"net/url"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/moderation"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

func (w *web) adminRoutes() {
	w.handle("GET /admin", server.Staff, func(v *visit) error { return v.queue(false) })
	w.handle("GET /admin/handled", server.Staff, func(v *visit) error { return v.queue(true) })
	w.handle("GET /admin/content/{id}", server.Staff, func(v *visit) error { return v.inspect(nil) })
	w.handle("GET /admin/reports/{id}", server.Staff, func(v *visit) error { return v.showReport(v.id(), nil) })
	w.handle("POST /admin/content/{id}", server.Staff, (*visit).decide)
	w.handle("GET /admin/log", server.Staff, (*visit).staffLog)
	w.handle("GET /admin/activity", server.Staff, (*visit).activity)
	w.rosterRoutes()
	w.gateRoutes()
	w.optionRoutes()
}

// showAdmin is showForm for the staff's pages, which alone count what is waiting.
// A form that was not refused starts with the values given.
func (v *visit) showAdmin(refusal error, values url.Values, content func(*view.Frame, view.Form) templ.Component) error {
	reports, applicants, err := v.Moderation.Waiting(v.ctx, v.viewer)
	if err != nil {
		return err
	}
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component {
		if f.Reports, f.Applicants = reports, applicants; refusal == nil {
			form.Values = values
		}
		return content(f, form)
	})
}

// cases adds to each report how its author stands.
func (v *visit) cases(reports ...*moderation.Report) ([]view.Case, error) {
	cases, authors := make([]view.Case, len(reports)), map[id.ID]*account.Profile{}
	for i, r := range reports {
		if cases[i].Report = r; r.Author == nil || r.Author.Deleted {
			continue
		}
		if authors[r.Author.ID] == nil {
			author, err := v.Moderation.Member(v.ctx, v.viewer, r.Author.Username)
			if errors.Is(err, fault.ErrNotFound) { // renamed or deleted just now
				continue
			} else if err != nil {
				return nil, err
			}
			authors[r.Author.ID] = author
		}
		cases[i].Standing = authors[r.Author.ID]
	}
	return cases, nil
}

func (v *visit) queue(handled bool) error {
	list, err := v.Moderation.Queue(v.ctx, v.viewer, handled, v.paging())
	if err != nil {
		return err
	}
	cases, err := v.cases(list.Items...)
	if err != nil {
		return err
	}
	return v.showAdmin(nil, nil, func(f *view.Frame, _ view.Form) templ.Component {
		return view.Queue(f, handled, cases, v.nextPage(list.Next))
	})
}

// inspect shows one thing to decide on, with the refusal of a decision if there is one.
func (v *visit) inspect(refusal error) error {
	r, err := v.Moderation.Inspect(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	return v.showCase(r, refusal)
}

// showReport is inspect for a report, which can outlive its target.
func (v *visit) showReport(report id.ID, refusal error) error {
	r, err := v.Moderation.Whole(v.ctx, v.viewer, report)
	if err != nil {
		return err
	}
	return v.showCase(r, refusal)
}

func (v *visit) showCase(r *moderation.Report, refusal error) error {
	cases, err := v.cases(r)
	if err != nil {
		return err
	}
	return v.showAdmin(refusal, nil, func(f *view.Frame, form view.Form) templ.Component {
		return view.Inspect(f, cases[0], form)
	})
}

func (v *visit) decide() error {
	d := moderation.Decision{Action: v.form.Get("action"), Reason: v.form.Get("reason"), Version: v.form.Get("version")}
	err := v.Moderation.Decide(v.ctx, v.viewer, v.id(), d)
	report := id.OrNone(v.form.Get("report"))
	switch {
	case err == nil:
		return v.goTo(v.onward("/admin"), "decided_"+d.Action)
	case report != 0:
		return v.showReport(report, err) // it sets what was reported beside what is there now
	}
	return v.inspect(err)
}

func (v *visit) staffLog() error {
	list, err := v.Moderation.Log(v.ctx, v.viewer, v.paging())
	if err != nil {
		return err
	}
	return v.showAdmin(nil, nil, func(f *view.Frame, _ view.Form) templ.Component {
		return view.StaffLog(f, list.Items, v.nextPage(list.Next))
	})
}

func (v *visit) activity() error {
	days, err := v.Moderation.Activity(v.ctx, v.viewer)
	if err != nil {
		return err
	}
	return v.showAdmin(nil, nil, func(f *view.Frame, _ view.Form) templ.Component { return view.Activity(f, days) })
}
