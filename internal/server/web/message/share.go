package message

import (
	"errors"

	"plaza/internal/core/fault"
	"plaza/internal/core/site"
	"plaza/internal/feature/message"
	"plaza/internal/feature/social"
	"plaza/internal/server/web/ui"
)

// contactsShown is how many people the share page offers by name.
const contactsShown = 50

func (a Area) sharePage(r *ui.Request, refusal error) error {
	p, err := a.Posts.Peek(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	var contacts []*social.Person
	if r.Viewer.SignedIn() {
		contacts, err = a.Social.Contacts(r.Ctx, r.Viewer, contactsShown)
		if err != nil {
			return err
		}
	}
	form := r.NewForm(refusal)
	return r.RenderForm(form, postSharePage(r.View(), p, contacts, form))
}

func (a Area) findRecipient(r *ui.Request) (username string, err error) {
	username, err = r.Username(recipient(r.Form))
	if err != nil {
		return "", err
	}
	_, err = a.Accounts.Find(r.Ctx, username)
	return username, err
}

func (a Area) sharePost(r *ui.Request) error {
	to, err := a.findRecipient(r)
	if errors.Is(err, fault.ErrNotFound) {
		return a.sharePage(r, errNoMember)
	} else if err != nil {
		return err
	}
	m, _, err := a.Messages.Send(r.Ctx, r.Viewer, to, message.Draft{Body: r.Form.Get("body"), Post: r.ID()})
	if err != nil {
		return a.sharePage(r, err)
	}
	return r.Redirect(site.Chat(m.With.Username), "")
}
