package message

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature/message"
	"plaza/internal/feature/social"
	"plaza/internal/server/web/ui"
)

var errNoMember = fault.New(fault.Invalid, "no_such_member", "There is no member with that username.").On("to")

func (a Area) conversations(r *ui.Request, req page.Request) (ui.List[*message.Conversation], error) {
	list, err := a.Messages.Inbox(r.Ctx, r.Viewer, req)
	if err != nil {
		return ui.List[*message.Conversation]{}, err
	}
	inbox := ui.List[*message.Conversation]{Items: list.Items}
	if list.Next != "" {
		inbox.More = "/messages?cursor=" + list.Next
	}
	return inbox, nil
}

// inbox also takes the name that the form for a new conversation sends.
func (a Area) inbox(r *ui.Request) error {
	form := ui.Form{Values: r.HTTP.URL.Query()}
	if to := recipient(form.Values); to != "" {
		person, err := a.Social.Find(r.Ctx, r.Viewer, to)
		if err == nil {
			return r.Redirect(site.Chat(person.Username), "")
		} else if fault.From(err).Kind != fault.NotFound {
			return err
		}
		form.Problem = r.Language().Explain(errNoMember)
	}
	inbox, err := a.conversations(r, r.Paging())
	if err != nil {
		return err
	}
	return r.Render(messagesPage(r.View(), inbox, form, nil))
}

func recipient(form url.Values) string {
	return strings.TrimPrefix(strings.TrimSpace(form.Get("to")), "@")
}

// chat shows a conversation, with the refusal of a message if there is one. It
// marks nothing as read, since browsers fetch pages ahead; the script does that.
func (a Area) chat(r *ui.Request, refusal error) error {
	with, err := r.Person()
	if err != nil {
		return err
	}
	inbox, err := a.conversations(r, page.Request{})
	if err != nil {
		return err
	}
	history, err := a.Messages.History(r.Ctx, r.Viewer, with, r.Paging())
	if err != nil {
		return err
	}
	chat := &chatState{With: with, Items: history.Items, More: r.NextPage(history.Next)}
	if err := a.Messages.MayWrite(r.Ctx, r.Viewer, with); fault.From(err).Kind != fault.Internal {
		chat.Barred = r.Language().Explain(fault.From(err))
	} else if err != nil {
		return err
	}
	chat.Form = r.NewForm(refusal)
	return r.RenderForm(chat.Form, messagesPage(r.View(), inbox, ui.Form{}, chat))
}

func (a Area) sendMessage(r *ui.Request) error {
	with, err := r.Person()
	if err != nil {
		return err
	}
	picture, err := id.ParseOptional("picture_id", r.Form.Get("picture_id"))
	if err != nil {
		return err
	}
	send := a.Messages.Send
	if r.Form.Has("notice") {
		send = a.Admin.SendNotice
	}
	m, _, err := send(r.Ctx, r.Viewer, with.Username, message.Draft{
		Body: r.Form.Get("body"), Picture: picture, ClientKey: r.Form.Get("client_key"),
	})
	switch {
	case err != nil && r.WantsJSON():
		return err
	case err != nil:
		return a.chat(r, err)
	case r.WantsJSON():
		html, err := r.Fragment(bubble(r.View(), m))
		if err != nil {
			return err
		}
		return r.JSON(http.StatusOK, ui.HTMLReply{HTML: html})
	}
	// Without the script, answering is the sign of having read.
	if err := a.Messages.MarkRead(r.Ctx, r.Viewer, m.With.Username, m.ID); err != nil {
		return err
	}
	return r.Redirect(site.Chat(m.With.Username), "")
}

func (a Area) readChat(r *ui.Request) error {
	with, err := r.Person()
	if err != nil {
		return err
	}
	err = a.Messages.MarkRead(r.Ctx, r.Viewer, with.Username, id.OrNone(r.Form.Get("message_id")))
	if err != nil {
		return err
	}
	return r.Redirect(site.Chat(with.Username), "")
}

func (a Area) clearChat(r *ui.Request) error {
	with, err := r.Person()
	if err != nil {
		return err
	}
	if err := a.Messages.Clear(r.Ctx, r.Viewer, with.Username); err != nil {
		return err
	}
	return r.Redirect("/messages", "deleted")
}

func (a Area) block(r *ui.Request) error {
	with, err := r.Person()
	if err != nil {
		return err
	}
	if err := a.Social.SetBlock(r.Ctx, r.Viewer, with.Username, r.On()); err != nil {
		return err
	}
	if r.On() {
		return r.Redirect(site.Chat(with.Username), "blocked")
	}
	return r.Redirect(site.Chat(with.Username), "unblocked")
}

func (a Area) deleteMessage(r *ui.Request) error {
	if err := a.Messages.Delete(r.Ctx, r.Viewer, r.ID()); err != nil {
		return err
	}
	return r.Redirect(r.Referer("/messages"), "")
}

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
