package web

import (
	"errors"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature/message"
	"plaza/internal/feature/social"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// contactsShown is how many people the share page offers by name.
const contactsShown = 50

var errNoMember = fault.New(fault.Invalid, "no_such_member", "There is no member with that username.").On("to")

func (w *web) messageRoutes() {
	w.handle("GET /messages", server.Members, (*visit).inbox)
	w.handle("GET /messages/{name}", server.Members, func(v *visit) error { return v.chat(nil) })
	w.handle("POST /messages/{name}", server.Members, (*visit).sendMessage)
	w.handle("POST /messages/{name}/read", server.Members, (*visit).readChat)
	w.handle("POST /messages/{name}/clear", server.Members, (*visit).clearChat)
	w.handle("POST /m/{id}/delete", server.Members, (*visit).deleteMessage)
	w.handle("GET /p/{id}/share", server.Anyone, func(v *visit) error { return v.sharePage(nil) })
	w.handle("POST /p/{id}/share", server.Members, (*visit).share)
}

func (v *visit) conversations(req page.Request) (view.Inbox, error) {
	list, err := v.Messages.Inbox(v.ctx, v.viewer, req)
	inbox := view.Inbox{Items: list.Items}
	if list.Next != "" {
		inbox.More = "/messages?cursor=" + list.Next
	}
	return inbox, err
}

// inbox also takes the name that the form for a new conversation sends.
func (v *visit) inbox() error {
	form := view.Form{Values: v.r.URL.Query()}
	if to := recipient(form.Values); to != "" {
		person, err := v.Social.Find(v.ctx, v.viewer, to)
		if err == nil {
			return v.goTo(site.Chat(person.Username), "")
		} else if fault.From(err).Kind != fault.NotFound {
			return err
		}
		form.Problem = v.language().Explain(errNoMember)
	}
	inbox, err := v.conversations(v.paging())
	if err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component { return view.Messages(f, inbox, form, nil) })
}

func recipient(form url.Values) string {
	return strings.TrimPrefix(strings.TrimSpace(form.Get("to")), "@")
}

// chat shows a conversation, with the refusal of a message if there is one. It
// marks nothing as read, since browsers fetch pages ahead; the script does that.
func (v *visit) chat(refusal error) error {
	with, err := v.person()
	if err != nil {
		return err
	}
	inbox, err := v.conversations(page.Request{})
	if err != nil {
		return err
	}
	history, err := v.Messages.History(v.ctx, v.viewer, with, v.paging())
	if err != nil {
		return err
	}
	chat := &view.Chat{With: with, Items: history.Items, More: v.nextPage(history.Next)}
	if err := v.Messages.MayWrite(v.ctx, v.viewer, with); fault.From(err).Kind != fault.Internal {
		chat.Barred = v.language().Explain(fault.From(err))
	} else if err != nil {
		return err
	}
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component {
		chat.Form = form
		return view.Messages(f, inbox, view.Form{}, chat)
	})
}

func (v *visit) sendMessage() error {
	with, err := v.person()
	if err != nil {
		return err
	}
	send := v.Messages.Send
	if v.form.Has("notice") {
		send = v.Moderation.SendNotice
	}
	m, _, err := send(v.ctx, v.viewer, with.Username, message.Draft{Body: v.form.Get("body"), ClientKey: v.form.Get("client_key")})
	switch {
	case err != nil && v.scripted():
		return err
	case err != nil:
		return v.chat(err)
	case v.scripted():
		html, err := v.fragment(func(f *view.Frame) templ.Component { return view.Bubble(f, m) })
		if err != nil {
			return err
		}
		return v.finish(reply{HTML: html})
	}
	// Without the script, answering is the sign of having read.
	if err := v.Messages.MarkRead(v.ctx, v.viewer, m.With.Username, m.ID); err != nil {
		return err
	}
	return v.goTo(site.Chat(m.With.Username), "")
}

func (v *visit) readChat() error {
	with, err := v.person()
	if err == nil {
		err = v.Messages.MarkRead(v.ctx, v.viewer, with.Username, id.OrNone(v.form.Get("message_id")))
	}
	if err != nil {
		return err
	}
	return v.goTo(site.Chat(with.Username), "")
}

func (v *visit) clearChat() error {
	with, err := v.person()
	if err == nil {
		err = v.Messages.Clear(v.ctx, v.viewer, with.Username)
	}
	if err != nil {
		return err
	}
	return v.goTo("/messages", "deleted")
}

func (v *visit) deleteMessage() error {
	if err := v.Messages.Delete(v.ctx, v.viewer, v.id()); err != nil {
		return err
	}
	return v.goTo(v.back("/messages"), "")
}

func (v *visit) sharePage(refusal error) error {
	p, err := v.Posts.Peek(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	var contacts []*social.Person
	if v.viewer.SignedIn() {
		if contacts, err = v.Social.Contacts(v.ctx, v.viewer, contactsShown); err != nil {
			return err
		}
	}
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component {
		return view.Share(f, p, contacts, form)
	})
}

func (v *visit) share() error {
	to, err := v.username(recipient(v.form))
	if err == nil {
		_, err = v.Accounts.Find(v.ctx, to)
	}
	if errors.Is(err, fault.ErrNotFound) {
		return v.sharePage(errNoMember)
	} else if err != nil {
		return err
	}
	m, _, err := v.Messages.Send(v.ctx, v.viewer, to, message.Draft{Body: v.form.Get("body"), Post: v.id()})
	if err != nil {
		return v.sharePage(err)
	}
	return v.goTo(site.Chat(m.With.Username), "")
}
