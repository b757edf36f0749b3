package newsletter

import (
	"plaza/internal/feature/newsletter"
	"plaza/internal/server/web/ui"
)

// audience is all that the page of subscribers shows.
type audience struct {
	newsletter.Summary

	list         ui.List[newsletter.Subscriber]
	search, span string
	byMail       bool // the site sends mail
	mayImport    bool
}

func (a audience) timeline(v *ui.View) ui.Timeline {
	t := ui.Timeline{
		Address: subscribersPath, Span: a.span, Unit: "subscribers.gained", UnitInSpan: "subscribers.gained_in_span",
		Columns: []string{v.T("subscribers.came"), v.T("subscribers.went")},
	}
	for _, d := range a.Days {
		t.Days = append(t.Days, ui.Period{Start: d.Date, Figures: []int64{d.Gained, d.Lost}})
	}
	return t
}

func (a Area) subscribers(r *ui.Request) error {
	summary, err := a.Newsletters.Summary(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	list, err := a.Newsletters.Subscribers(r.Ctx, r.Viewer, r.Query("q"), r.Paging())
	if err != nil {
		return err
	}
	return r.Render(subscribersPage(r.View(), audience{
		Summary: summary, list: ui.Paged(r, list), search: r.Query("q"), span: r.Query("span"),
		byMail: a.Newsletters.SendsMail(), mayImport: newsletter.MayImport(r.Viewer) == nil,
	}))
}

func (a Area) remove(r *ui.Request) error {
	err := a.Newsletters.Remove(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	return r.Redirect(r.Referer(subscribersPath), "subscriber_removed")
}

func (a Area) mailings(r *ui.Request) error {
	list, err := a.Newsletters.Mailings(r.Ctx, r.Viewer, r.Paging())
	if err != nil {
		return err
	}
	return r.Render(mailingsPage(r.View(), ui.Paged(r, list), a.Newsletters.SendsMail()))
}

func (a Area) suppressions(r *ui.Request) error {
	list, refusal := a.Newsletters.Suppressions(r.Ctx, r.Viewer, r.Query("email"), r.Paging())
	form := r.NewForm(refusal)
	form.Values = r.HTTP.URL.Query()
	return a.RenderForStaff(r, form, suppressionsPage(r.View(), form, ui.Paged(r, list)))
}

func (a Area) lift(r *ui.Request) error {
	err := a.Newsletters.LiftSuppression(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	return r.Redirect(suppressionsPath, "suppression_lifted")
}
