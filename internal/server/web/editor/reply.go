package editor

import (
	"plaza/internal/core/access"
	"plaza/internal/core/site"
	"plaza/internal/feature/newsletter"
	"plaza/internal/server/web/ui"
)

// inPlaceReply tells editor.js where the post now is, and what was left out.
type inPlaceReply struct {
	URL       string `json:"url"`
	ID        string `json:"id"`
	Version   int64  `json:"version"`
	Draft     bool   `json:"draft"`
	Scheduled string `json:"scheduled,omitempty"` // the form's field of that name
	Notice    string `json:"notice,omitempty"`
	Notes     []note `json:"notes,omitempty"`
}

// note explains an omission. It has a field if the value there is refused.
type note struct {
	Message string `json:"message"`
	Field   string `json:"field,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

func finishInPlace(r *ui.Request, saved outcome) error {
	reply := inPlaceReply{
		URL: site.Post(saved.ID) + "/edit", ID: saved.ID.String(), Version: saved.Version,
		Draft: saved.State == access.Draft, Scheduled: scheduledValue(saved.Card),
	}
	notice := ""
	switch {
	case saved.asNew:
		notice = "saved_as_new"
	case saved.wasOut && asksForTime(r):
		notice = "saved_but_out"
	case reply.Draft && r.Form.Has("published"):
		notice = "saved_as_draft"
	case saved.Scheduled():
		notice = "saved_scheduled"
	case !reply.Draft:
		notice = "saved"
	}
	if r.Form.Has("overwrite") { // the editor loads again, so the notices belong on the next page
		return r.Redirect(reply.URL, saved.notices(notice))
	}
	if notice != "" {
		reply.Notice = r.Language().T("notice." + notice)
	}
	for _, o := range saved.omitted {
		reply.Notes = append(reply.Notes, noteOn(r, o))
	}
	return r.Done(reply.URL, reply)
}

func noteOn(r *ui.Request, o omission) note {
	l := r.Language()
	if o.refusal == nil {
		return note{Message: l.T("notice." + o.notice)}
	}
	reason := l.Explain(o.refusal)
	return note{Message: l.T("omitted."+o.field) + reason, Field: o.refusal.Field, Reason: reason}
}

// destination is the page that follows a button, with the notice that it shows.
func destination(r *ui.Request, saved outcome) (address, notice string) {
	switch {
	case saved.asNew && saved.State == access.Draft:
		return "/me/drafts", "saved_as_new"
	case pressedButton(r) == "unschedule":
		return site.Post(saved.ID) + "/edit", "unscheduled"
	case savesDraft(r):
		return "/me/drafts", "saved"
	case saved.Scheduled():
		return saved.Path(""), "scheduled"
	case saved.State == access.Waiting:
		return saved.Path(""), "waiting"
	case saved.mailed:
		return newsletter.SendPath(saved.ID), "published"
	case saved.wasOut && asksForTime(r):
		return saved.Path(""), "saved_but_out"
	case saved.wasOut, r.Form.Has("published") && !r.Form.Has("scheduled"):
		return saved.Path(""), "saved"
	case saved.Moderation != "": // its page says why others do not see it
		return saved.Path(""), "saved"
	}
	return saved.Path(""), "published"
}

// notices adds what was left out to a page's notice.
func (saved outcome) notices(first string) string {
	all := []string{first}
	for _, o := range saved.omitted {
		if o.refusal != nil {
			all = append(all, "setting_kept")
		} else {
			all = append(all, o.notice)
		}
	}
	return ui.Notices(all...)
}
