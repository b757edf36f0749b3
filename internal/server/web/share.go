package web

import (
	"github.com/a-h/templ"

	"plaza/internal/core/site"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// findShared loads the post or the drop in the path, if the viewer may see it.
type findShared func(*visit) (view.Shared, error)

func (w *web) shareRoutes() {
	w.handle("GET /drops/{id}/share", server.Anyone, (*visit).shareDrop)
	for root, find := range map[string]findShared{"/p/{id}": (*visit).sharedPost, "/drops/{id}": (*visit).sharedDrop} {
		w.handle("POST "+root+"/link", server.Members, find.ownLink)
		w.handle("GET "+root+"/shares", server.Members, find.sharers)
	}
}

func (v *visit) sharedPost() (view.Shared, error) {
	p, err := v.Posts.Peek(v.ctx, v.viewer, v.id())
	if err != nil {
		return view.Shared{}, err
	}
	return view.SharedPost(p), nil
}

func (v *visit) sharedDrop() (view.Shared, error) {
	d, err := v.Drops.Peek(v.ctx, v.viewer, v.id())
	if err != nil {
		return view.Shared{}, err
	}
	return view.Shared{Path: site.Drop(d.ID), Title: d.Title, Author: d.SellerID}, nil
}

func (v *visit) shareDrop() error {
	shared, err := v.sharedDrop()
	if err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component { return view.ShareDrop(f, shared) })
}

// ownLink gives a script the link to show in place, and leads a plain form to its page.
func (find findShared) ownLink(v *visit) error {
	shared, err := find(v)
	if err != nil {
		return err
	}
	l, err := v.Links.Share(v.ctx, v.viewer, v.BaseURL+shared.Address(""), shared.Title)
	if err != nil {
		return err
	}
	r := reply{URL: view.LinkURL(l)}
	if v.scripted() {
		if r.HTML, err = v.fragment(func(f *view.Frame) templ.Component { return view.OwnLink(f, l) }); err != nil {
			return err
		}
	}
	return v.finish(r)
}

func (find findShared) sharers(v *visit) error {
	shared, err := find(v)
	if err != nil {
		return err
	}
	sharers, err := v.Links.Sharers(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component { return view.Sharers(f, shared, sharers) })
}
