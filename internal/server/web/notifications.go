package web

import (
	"github.com/a-h/templ"

	"plaza/internal/core/id"
	"plaza/internal/feature/notify"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

func (w *web) notificationRoutes() {
	w.handle("GET /notifications", server.Members, (*visit).notifications)
	w.handle("POST /notifications/read", server.Members, (*visit).readNotifications)
	w.handle("POST /settings/contact", server.Members, (*visit).saveContactSettings)
}

func (v *visit) notifications() error {
	list, err := v.Notifications.List(v.ctx, v.viewer, v.paging())
	if err != nil {
		return err
	}
	waiting, err := v.Social.AnyUnapproved(v.ctx, v.viewer)
	if err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component {
		f.FollowersWait = waiting
		return view.Notifications(f, list.Items, v.nextPage(list.Next))
	})
}

func (v *visit) readNotifications() error {
	ids, err := id.ParseAll("ids", v.form["ids"])
	if err == nil {
		err = v.Notifications.MarkRead(v.ctx, v.viewer, ids)
	}
	if err != nil {
		return err
	}
	return v.goTo("/notifications", "")
}

func (v *visit) saveContactSettings() error {
	if err := v.Messages.SetAllows(v.ctx, v.viewer, v.form.Get("allow")); err != nil {
		return err
	}
	change := notify.Settings{}
	for _, kind := range notify.Kinds() {
		change[kind] = v.form.Has(kind)
	}
	if _, err := v.Notifications.ChangeSettings(v.ctx, v.viewer, change); err != nil {
		return err
	}
	return v.goTo("/settings#contact", "saved")
}
