package newsletter

import (
	"errors"
	"io"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/newsletter"
	"plaza/internal/feature/post"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

// sending is all that a post's send page shows.
type sending struct {
	post        *post.Post
	subscribers int64
	asFiles     bool                // the mails are only saved
	byMail      bool                // the site sends mail
	mailing     *newsletter.Mailing // nil until there is one
	refusals    []newsletter.Refusal

	unusedPaywall bool // the post has the mark, but is public
}

// obstacle says why the post cannot be sent as it is, or is empty.
func (s sending) obstacle(v *ui.View) string {
	refusal := newsletter.Mailable(s.post.Visibility)
	switch {
	case !s.byMail:
		return v.T("mailing.no_server")
	case refusal != nil:
		return v.Explain(fault.From(refusal))
	case s.post.State == access.Draft:
		return v.T("mailing.draft")
	}
	return v.Barred
}

func (a Area) showSending(r *ui.Request, refusal error) (err error) {
	s := sending{byMail: a.Newsletters.SendsMail(), asFiles: a.Newsletters.SavesMail()}
	s.post, err = a.Posts.Get(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	if !s.post.ManagedBy(r.Viewer) {
		return fault.ErrForbidden
	}
	if s.post.Chosen == access.Public {
		s.unusedPaywall, err = a.Posts.HasPaywall(r.Ctx, s.post.Text.Body)
		if err != nil {
			return err
		}
	}
	s.mailing, err = a.Newsletters.Mailing(r.Ctx, r.Viewer, r.ID())
	if err == nil {
		s.refusals, err = a.Newsletters.Refusals(r.Ctx, s.mailing)
	}
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	summary, err := a.Newsletters.Summary(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	s.subscribers = summary.Subscribers
	form := r.NewForm(refusal)
	return r.RenderForm(form, sendPage(r.View(), s, form))
}

// send does what the pressed button says.
func (a Area) send(r *ui.Request) (err error) {
	var notice string
	switch r.Form.Get("action") {
	case "test":
		notice, err = "test_mail_sent", a.Newsletters.SendTest(r.Ctx, r.Viewer, r.ID())
	case "send":
		_, err = a.Newsletters.Send(r.Ctx, r.Viewer, r.ID(), new(r.Int("version")))
	case "stop":
		err = a.Newsletters.Stop(r.Ctx, r.Viewer, r.ID())
	case "resume":
		_, err = a.Newsletters.Resume(r.Ctx, r.Viewer, r.ID())
	default:
		err = fault.ErrChoice.On("action").With("choices", "test, send, stop, resume")
	}
	if err != nil {
		return a.showSending(r, err)
	}
	return r.Redirect(newsletter.SendPath(r.ID()), notice)
}

func (a Area) exportDeliveries(r *ui.Request) error {
	m, err := a.Newsletters.Mailing(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	server.SendDownload(r.W, r.HTTP, "deliveries.csv", func(out io.Writer) error {
		return a.Newsletters.ExportDeliveries(r.Ctx, m, out)
	})
	return nil
}
