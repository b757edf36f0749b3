package admin

import (
	"errors"
	"slices"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/moderation"
	"plaza/internal/server/web/ui"
)

// cases adds to each report its author's profile, which says whether they are muted or banned.
func (a Area) cases(r *ui.Request, reports ...*moderation.Report) ([]reportCase, error) {
	cases, authors := make([]reportCase, len(reports)), map[id.ID]*account.Profile{}
	for i, report := range reports {
		cases[i].Report = report
		if report.Author == nil || report.Author.Deleted {
			continue
		}
		if authors[report.Author.ID] == nil {
			author, err := a.Moderation.Member(r.Ctx, r.Viewer, report.Author.Username)
			if errors.Is(err, fault.ErrNotFound) { // renamed or deleted just now
				continue
			} else if err != nil {
				return nil, err
			}
			authors[report.Author.ID] = author
		}
		cases[i].AuthorProfile = authors[report.Author.ID]
	}
	return cases, nil
}

func (a Area) queue(r *ui.Request, handled bool) error {
	list, err := a.Moderation.Queue(r.Ctx, r.Viewer, handled, r.Paging())
	if err != nil {
		return err
	}
	cases, err := a.cases(r, list.Items...)
	if err != nil {
		return err
	}
	return a.Render(r, ui.Form{},
		queuePage(r.View(), handled, ui.List[reportCase]{Items: cases, More: r.NextPage(list.Next)}))
}

// showCase shows one thing to decide on, with the refusal of a decision if there is one. It loads the report
// with that id, which can outlive its target, or the content in the path if the id is 0.
func (a Area) showCase(r *ui.Request, reportID id.ID, refusal error) error {
	load, subject := a.Moderation.GetReport, reportID
	if reportID == 0 {
		load, subject = a.Moderation.Inspect, r.ID()
	}
	report, err := load(r.Ctx, r.Viewer, subject)
	if err != nil {
		return err
	}
	cases, err := a.cases(r, report)
	if err != nil {
		return err
	}
	form := r.NewForm(refusal)
	return a.Render(r, form, inspectPage(r.View(), cases[0], form))
}

func (a Area) decide(r *ui.Request) error {
	d := moderation.Decision{Action: r.Form.Get("action"), Reason: r.Form.Get("reason"), Version: r.Form.Get("version")}
	if err := a.Moderation.Decide(r.Ctx, r.Viewer, r.ID(), d); err != nil {
		// A report sets what was reported beside what is there now.
		return a.showCase(r, id.OrNone(r.Form.Get("report")), err)
	}
	return r.Redirect(r.Next("/admin"), "decided_"+d.Action)
}

// reportCase is a report with its author's profile, which is nil for a deleted one.
type reportCase struct {
	*moderation.Report

	AuthorProfile *account.Profile
}

// splitReason splits a report's reason into the common one that was chosen, if any, and the rest.
func splitReason(v *ui.View, reason string) (common, rest string) {
	if first, rest, _ := strings.Cut(reason, "\n"); slices.Contains(moderation.CommonReasons(), first) {
		return v.T("report_reason." + first), rest
	}
	return "", reason
}
