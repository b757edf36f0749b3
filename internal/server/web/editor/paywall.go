package editor

import (
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

var errOpenPaywall = fault.New(fault.Invalid, "paywall_in_public_post",
	"The text has a paywall, but everyone would get all of a public post. "+
		"Choose “Payers only”, or take the paywall out.").On("visibility")

// canCharge reports whether readers have a way to pay the author: a tier, or a paid series, which a drop can sell.
func (e editorState) canCharge() bool {
	return len(e.Tiers) > 0 || slices.ContainsFunc(e.Series, func(s *post.Series) bool { return s.Paid })
}

// checkPaywall stops a post from first coming out whole when its author has marked a part of it as paid.
func (a Area) checkPaywall(r *ui.Request, c post.Content) error {
	if c.Draft || c.Visibility != string(access.Public) || r.Form.Has("published") && !r.Form.Has("scheduled") {
		return nil
	}
	marked, err := a.Posts.HasPaywall(r.Ctx, c.Body)
	if err != nil || !marked {
		return err
	}
	all, err := a.Posts.SeriesBy(r.Ctx, r.Viewer, r.Viewer.ID)
	if slices.ContainsFunc(all, func(s *post.Series) bool { return s.ID == c.SeriesID && s.Paid }) {
		return nil
	}
	return errOpenPaywall.Unless(err)
}

// followedSeries reports whether a post was to be public, and its series has made it paid.
func followedSeries(r *ui.Request, saved outcome) bool {
	return r.Form.Get("visibility") == string(access.Public) && saved.Chosen == access.Paid && saved.SeriesID != 0 &&
		!r.Form.Has("overwrite")
}
