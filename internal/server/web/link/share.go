package link

import (
	"fmt"

	"plaza/internal/core/site"
	"plaza/internal/server/web/ui"
)

// findShared loads the post or the drop in the path, if the viewer may see it.
type findShared func(*ui.Request) (Shared, error)

func (a Area) sharedPost(r *ui.Request) (Shared, error) {
	p, err := a.Posts.Peek(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return Shared{}, err
	}
	return SharedPost(p), nil
}

func (a Area) sharedDrop(r *ui.Request) (Shared, error) {
	d, err := a.Drops.Peek(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return Shared{}, err
	}
	return Shared{Path: site.Drop(d.ID), Title: d.Title, Author: d.SellerID}, nil
}

func (a Area) shareDrop(r *ui.Request) error {
	shared, err := a.sharedDrop(r)
	if err != nil {
		return err
	}
	return r.Render(ShareLayout(r.View(), shared))
}

// ownLink gives a script the link to show in place, and leads a plain form to its page.
func (a Area) ownLink(find findShared) ui.Handler {
	return func(r *ui.Request) error {
		shared, err := find(r)
		if err != nil {
			return err
		}
		l, err := a.Links.Share(r.Ctx, r.Viewer, r.BaseURL+shared.Address(""), shared.Title)
		if err != nil {
			return fmt.Errorf("make the link: %w", err)
		}
		html, err := r.Fragment(ownLinkView(r.View(), l))
		if err != nil {
			return err
		}
		return r.Done(linkURL(l), ui.HTMLReply{HTML: html})
	}
}

func (a Area) sharers(find findShared) ui.Handler {
	return func(r *ui.Request) error {
		shared, err := find(r)
		if err != nil {
			return err
		}
		sharers, err := a.Links.Sharers(r.Ctx, r.Viewer, r.ID())
		if err != nil {
			return err
		}
		return r.Render(sharersPage(r.View(), shared, sharers))
	}
}
