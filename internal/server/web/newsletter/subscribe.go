package newsletter

import (
	"net/http"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/newsletter"
	"plaza/internal/feature/social"
	"plaza/internal/server/web/ui"
)

// offer is what a reader can do to hear of a creator's posts.
type offer struct {
	newsletter.Choice

	creator *social.Person
	asFiles bool // the mail is only saved
	byMail  bool // the site sends mail
}

func (o offer) path(rest string) string { return site.Profile(o.creator.Username) + rest }

func (a Area) loadOffer(r *ui.Request, creator *social.Person) (offer, error) {
	choice, err := a.Newsletters.Choice(r.Ctx, r.Viewer, creator.ID)
	return offer{
		Choice: choice, creator: creator, byMail: a.Newsletters.SendsMail(), asFiles: a.Newsletters.SavesMail(),
	}, err
}

// Box is the subscribe box, for another area's page. It is empty for the creator, and across a block.
func (a Area) Box(r *ui.Request, creator *social.Person) (templ.Component, error) {
	if creator.ID == r.Viewer.ID || !creator.Relation.InTouch() {
		return templ.NopComponent, nil
	}
	o, err := a.loadOffer(r, creator)
	if err != nil {
		return nil, err
	}
	return box(r.View(), o), nil
}

// offer is the box as a page, which has room for a refusal and a captcha.
func (a Area) offer(r *ui.Request, refusal error) error {
	creator, err := r.Person()
	if err != nil {
		return err
	}
	if !creator.Relation.InTouch() {
		return fault.ErrNotFound
	}
	o, err := a.loadOffer(r, creator)
	if err != nil {
		return err
	}
	if r.Query("sent") != "" && refusal == nil {
		return r.Render(requestedPage(r.View(), o))
	}
	form := r.NewCaptchaForm(refusal, a.Accounts.NeedsCaptcha(r.Viewer, account.SubscribeAction))
	return r.RenderForm(form, offerPage(r.View(), o, form))
}

func (a Area) request(r *ui.Request) error {
	name := r.PathValue("name")
	err := a.Newsletters.Request(r.Ctx, r.Client(), name, r.Form.Get("email"), r.Language().Code)
	if err != nil {
		return a.offer(r, err)
	}
	return r.Redirect(site.Profile(name)+"/subscribe?sent=1", "")
}

func (a Area) choose(r *ui.Request) error {
	name, via := r.PathValue("name"), newsletter.Via(r.Form.Get("via"))
	err := a.Newsletters.Choose(r.Ctx, r.Viewer, name, via)
	if err != nil {
		return err
	}
	return r.Redirect(r.Referer(site.Profile(name))+"#post-subscribe", "newsletter_"+string(via))
}

func (a Area) offerConfirmation(r *ui.Request) error {
	creator, err := a.Newsletters.Requested(r.Ctx, r.Query("token"))
	if err != nil {
		return err
	}
	return r.RenderBare(http.StatusOK, confirmPage(r.View(), creator, r.HTTP.URL.RequestURI()))
}

func (a Area) confirm(r *ui.Request) error {
	creator, err := a.Newsletters.Confirm(r.Ctx, r.Query("token"))
	if err != nil {
		return err
	}
	return r.RenderBare(http.StatusOK, confirmedPage(r.View(), creator))
}

func (a Area) offerUnsubscribe(r *ui.Request) error {
	creator, done, err := a.Newsletters.Unsubscribing(r.Ctx, r.Query("token"))
	if err != nil {
		return err
	}
	if done {
		return r.RenderBare(http.StatusOK, unsubscribedPage(r.View(), creator))
	}
	return r.RenderBare(http.StatusOK, unsubscribePage(r.View(), creator, r.HTTP.URL.RequestURI()))
}

// unsubscribe answers with the page itself, since RFC 8058 forbids a redirect.
func (a Area) unsubscribe(r *ui.Request) error {
	creator, err := a.Newsletters.Unsubscribe(r.Ctx, r.Query("token"))
	if err != nil {
		return err
	}
	return r.RenderBare(http.StatusOK, unsubscribedPage(r.View(), creator))
}
