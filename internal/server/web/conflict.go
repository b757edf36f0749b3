package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/view"
)

// comparedFields are what an author decides in the editor.
var comparedFields = []string{
	"title", "body", "summary", "tags", "section", "visibility", "comments_closed", "cover_id", "video_id", "media_ids",
}

// differences compares a form with what is saved, ignoring what saving would tidy up.
func differences(names []string, saved, mine url.Values) (found []view.Difference) {
	for _, name := range names {
		d := view.Difference{Field: name, Saved: tidy(name, saved.Get(name)), Mine: tidy(name, mine.Get(name))}
		if d.Saved != d.Mine {
			found = append(found, d)
		}
	}
	return found
}

func tidy(name, value string) string {
	if name == "tags" {
		tags, err := post.ParseTags([]string{value})
		if err == nil { // tags that cannot be saved are shown as typed
			value = strings.Join(tags, ", ")
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(value, "\r\n", "\n"))
}

// narrower returns the audience of a stale copy that replaces a saved one. It is the
// copy's only if that lets in nobody new.
func narrower(saved access.Visibility, mine string) string {
	if access.Visibility(mine).Within(saved) {
		return mine
	}
	return string(saved)
}

// showConflict tells the author of a stale copy what differs, and lets them replace the
// saved version knowingly. The general advice, to reload, would lose their text.
func (v *visit) showConflict() error {
	current, err := v.edited()
	if err != nil {
		return v.refuseEdit(err)
	}
	conflict := &view.Conflict{
		Current: current, Action: v.action(), Differences: differences(comparedFields, editorValues(current), v.form),
		Published: current.State != access.Draft && !v.form.Has("published"), AsNewDraft: v.wouldGoLive(current),
	}
	if mine := v.form.Get("visibility"); !conflict.AsNewDraft && narrower(current.Chosen, mine) != mine {
		conflict.KeptAudience = current.Chosen
	}
	message := v.language().T("editor.conflict")
	if conflict.AsNewDraft {
		message = v.language().T("conflict.not_saved")
	}
	if !v.scripted() {
		return v.refuse(fault.ErrStale, func(f *view.Frame, form view.Form) templ.Component {
			form.Problem = message
			return view.Editor(f, form, view.Editing{Conflict: conflict})
		})
	}
	html, err := v.fragment(func(f *view.Frame) templ.Component { return view.PostConflict(f, conflict) })
	if err != nil {
		return err
	}
	return v.tell(http.StatusConflict, reply{Code: fault.ErrStale.Code, Message: message, HTML: html})
}

// wouldGoLive reports whether the form saves a draft over a post that has been published meanwhile.
func (v *visit) wouldGoLive(current *post.Post) bool {
	return v.savesDraft() && current.State != access.Draft
}
