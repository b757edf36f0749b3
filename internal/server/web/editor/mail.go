package editor

import (
	"errors"
	"net/url"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/newsletter"
	"plaza/internal/server/web/ui"
)

// mailChoice is the drawer's offer to mail a post when it comes out.
type mailChoice struct {
	Offered, Planned, Chosen bool
	Subscribers              int64
}

// loadMailChoice offers it until the post is out or its mailing has begun. From then on there is the send page.
func (a Area) loadMailChoice(r *ui.Request, form ui.Form) (choice mailChoice, err error) {
	if !a.Newsletters.SendsMail() || form.Has("published") && !form.Has("scheduled") {
		return choice, nil
	}
	m, err := a.Newsletters.Mailing(r.Ctx, r.Viewer, id.OrNone(form.Get("id")))
	if err != nil && !errors.Is(err, fault.ErrNotFound) || m != nil && m.State != newsletter.Planned {
		return choice, err
	}
	summary, err := a.Newsletters.Summary(r.Ctx, r.Viewer)
	choice = mailChoice{
		Offered: summary.Subscribers > 0 || m != nil, Planned: m != nil, Chosen: m != nil,
		Subscribers: summary.Subscribers,
	}
	if changesMail(form.Values) { // the form has come back
		choice.Chosen = form.Has("mail")
	}
	return choice, err
}

// changesMail reports whether the author has changed the tick. One that they left alone may be out of date, and must
// not undo what they chose on another page since.
func changesMail(form url.Values) bool {
	return form.Has("mail_planned") && form.Has("mail") != (form.Get("mail_planned") == "true")
}

// storeWithMail is store with the choice to mail the post. A plan is dropped before the post can come out, and made
// only once the post exists.
func (a Area) storeWithMail(r *ui.Request) (outcome, error) {
	wanted, changed := r.Form.Has("mail"), changesMail(r.Form)
	if wanted && !savesDraft(r) && !savesInPlace(r) {
		section, err := a.Posts.Section(r.Ctx, r.Form.Get("section"))
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return outcome{}, err
		}
		refusal := newsletter.Mailable(section.Audience(access.Visibility(r.Form.Get("visibility"))))
		if refusal != nil {
			return outcome{}, fault.From(refusal).On("mail")
		}
	}
	if !wanted && changed && r.Form.Get("id") != "" {
		err := a.Newsletters.Unplan(r.Ctx, r.Viewer, id.OrNone(r.Form.Get("id")))
		if err != nil {
			return outcome{}, err
		}
	}
	saved, err := a.store(r)
	if err != nil || !wanted {
		return saved, err
	}
	if changed || saved.asNew {
		err = a.Newsletters.Plan(r.Ctx, r.Viewer, saved.ID)
		r.LogError(err) // the post is saved all the same
	} else {
		_, err = a.Newsletters.Mailing(r.Ctx, r.Viewer, saved.ID)
	}
	switch {
	case err != nil:
		saved.omitted = append(saved.omitted, omission{notice: "not_mailed"})
	case saved.State == access.Published && saved.Moderation == "" && !savesInPlace(r):
		saved.mailed = true
	}
	return saved, nil
}
