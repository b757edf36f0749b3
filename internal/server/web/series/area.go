// Package series is the pages of an author's series: their list, each one's posts, and arranging them.
package series

import (
	"fmt"
	"slices"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/feature/tier"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Posts  *post.Service
	Social *social.Service
	Tiers  *tier.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /u/{name}/series", server.Anyone, a.list)
	router.Handle("GET /series/{id}", server.Anyone, a.show)
	router.Handle("GET /series/{id}/edit", server.Members, func(r *ui.Request) error { return a.edit(r, nil) })
	router.Handle("POST /series/{id}/edit", server.Members, a.save)
	router.Handle("POST /series/{id}/charge", server.Members, a.charge)
	router.Handle("POST /series/{id}/move", server.Members, a.move)
	router.Handle("GET /series/{id}/delete", server.Members, a.confirmDelete)
	router.Handle("POST /series/{id}/delete", server.Members, a.deleteSeries)
}

func (a Area) list(r *ui.Request) error {
	person, err := r.Person()
	if err != nil {
		return err
	}
	all, err := a.Posts.SeriesBy(r.Ctx, r.Viewer, person.ID)
	if err != nil {
		return fmt.Errorf("list the member's series: %w", err)
	}
	return r.Render(listPage(r.View(), person, all))
}

func (a Area) show(r *ui.Request) error {
	series, cards, err := a.Posts.Series(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	authors, err := a.Social.Visible(r.Ctx, r.Viewer, []id.ID{series.Author})
	if err != nil || authors[0] == nil {
		return fault.ErrNotFound.Unless(err)
	}
	sale, err := a.saleOf(r, series)
	if err != nil {
		return err
	}
	return r.Render(seriesPage(r.View(), series, authors[0], cards, sale))
}

// sale is how the viewer has paid for a series, or could.
type sale struct {
	bought bool
	drop   id.ID // that sells it now, or 0
	byTier bool  // a tier that takes new payers opens it
}

func (a Area) saleOf(r *ui.Request, series *post.Series) (s sale, err error) {
	s.bought, err = a.Tiers.HasSeries(r.Ctx, r.Viewer.ID, series.ID)
	if err != nil || s.bought {
		return s, err
	}
	s.drop, err = a.Posts.SeriesOffer(r.Ctx, r.Viewer, series.ID)
	if err != nil || !series.Paid {
		return s, err
	}
	tiers, err := a.Tiers.By(r.Ctx, series.Author)
	if err != nil {
		return s, fmt.Errorf("list the tiers that open the series: %w", err)
	}
	s.byTier = slices.ContainsFunc(tiers, func(t *tier.Tier) bool { return !t.Closed && t.Opens(series.TierID) })
	return s, nil
}

// edit shows the form, with the refusal of a change if there is one.
func (a Area) edit(r *ui.Request, refusal error) error {
	series, cards, err := a.Posts.OwnSeries(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	form := r.NewForm(refusal)
	if !form.Has("title") {
		form.Values = map[string][]string{
			"title": {series.Title}, "description": {series.Description},
			"was_title": {series.Title}, "was_description": {series.Description},
		}
	}
	tiers, err := a.Tiers.By(r.Ctx, r.Viewer.ID)
	if err != nil {
		return err
	}
	return r.RenderForm(form, editPage(r.View(), series, cards, tiers, form))
}

// save changes only what was edited, so that an old tab undoes nothing.
func (a Area) save(r *ui.Request) error {
	edited := func(name string) *string {
		if ui.TidyField(name, r.Form.Get(name)) == ui.TidyField(name, r.Form.Get("was_"+name)) {
			return nil
		}
		return new(r.Form.Get(name))
	}
	change := post.SeriesChange{Title: edited("title"), Description: edited("description")}
	series, err := a.Posts.EditSeries(r.Ctx, r.Viewer, r.ID(), change)
	if err != nil {
		return a.edit(r, err)
	}
	return r.Redirect(series.Path(), "saved")
}

// The values of the field "readers" that name no tier.
const (
	free    = "free"
	anyTier = "paid"
)

// charge says whom the series is for.
func (a Area) charge(r *ui.Request) error {
	readers := r.Form.Get("readers")
	change := post.SeriesChange{Paid: new(readers != free), TierID: new(id.OrNone(readers))}
	series, err := a.Posts.EditSeries(r.Ctx, r.Viewer, r.ID(), change)
	if err != nil {
		return a.edit(r, err)
	}
	return r.Redirect(series.Path()+"/edit", "saved")
}

// move puts a post in another place of the order that was on the screen.
func (a Area) move(r *ui.Request) error {
	seen, err := id.ParseAll("post_ids", strings.Fields(r.Form.Get("order")))
	if err != nil {
		return a.edit(r, err)
	}
	order := slices.Clone(seen)
	moved, by := id.OrNone(r.Form.Get("up")), -1
	if r.Form.Has("down") {
		moved, by = id.OrNone(r.Form.Get("down")), 1
	}
	if from := slices.Index(order, moved); from >= 0 && from+by >= 0 && from+by < len(order) {
		order[from], order[from+by] = order[from+by], order[from]
	}
	series, err := a.Posts.EditSeries(r.Ctx, r.Viewer, r.ID(), post.SeriesChange{Order: &order, Seen: &seen})
	if err != nil {
		return a.edit(r, err)
	}
	return r.Redirect(series.Path()+"/edit#p"+moved.String(), "")
}

func (a Area) confirmDelete(r *ui.Request) error {
	series, _, err := a.Posts.OwnSeries(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	v := r.View()
	return r.Render(ui.ConfirmPage(v, ui.Confirmation{
		Action: series.Path() + "/delete", Back: series.Path(), Symbol: "trash", Title: v.T("series.delete_title"),
		Lead: v.T("series.delete_lead", series.Title), Yes: v.T("series.delete"),
	}))
}

func (a Area) deleteSeries(r *ui.Request) error {
	me, err := r.Me()
	if err != nil {
		return err
	}
	err = a.Posts.DeleteSeries(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	return r.Redirect(site.Profile(me.Username)+"/series", "deleted")
}
