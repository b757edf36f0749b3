package media

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
)

// MaxInline pictures can be in one text.
const MaxInline = 500

// ErrTooMany refuses more pictures than a field takes.
var ErrTooMany = fault.New(fault.Invalid, "too_many_media", "There may be at most {max} pictures here.")

// inlinePicture finds an upload in rendered Markdown. A member's own text cannot
// match, since its brackets are escaped there.
var inlinePicture = regexp.MustCompile(`<img src="/media/([0-9]+)"`)

// sizes is how wide the reading column shows a picture.
const sizes = "(max-width: 720px) 100vw, 680px"

// picturesIn returns the uploads that rendered Markdown shows, in order.
func picturesIn(html string) (ids []id.ID) {
	for _, match := range inlinePicture.FindAllStringSubmatch(html, -1) {
		ids = append(ids, id.OrNone(match[1]))
	}
	return ids
}

// OwnPictures returns the pictures in rendered Markdown that are its author's uploads.
// Those of others are left as they are, and show for as long as they are public.
func (s *Service) OwnPictures(ctx context.Context, author id.ID, field, html string) (own []id.ID, err error) {
	inline := picturesIn(html)
	if len(inline) > MaxInline {
		return nil, ErrTooMany.On(field).With("max", MaxInline)
	}
	views, err := s.Views(ctx, inline)
	if err != nil {
		return nil, err
	}
	for _, view := range views {
		if view.isPictureOf(author) {
			own = append(own, view.ID)
		}
	}
	return own, nil
}

// isPictureOf reports whether there is a view, and it is an image that the member uploaded.
func (v *View) isPictureOf(member id.ID) bool {
	return v != nil && v.Owner == member && v.Purpose == Image
}

// Expand gives an author's pictures in rendered Markdown their sizes, and addresses
// that work now. The result is only for someone who may see that text.
func (s *Service) Expand(ctx context.Context, author id.ID, html string) (string, error) {
	views, err := s.Views(ctx, picturesIn(html))
	if err != nil || !slices.ContainsFunc(views, func(v *View) bool { return v.isPictureOf(author) }) {
		return html, err
	}
	return inlinePicture.ReplaceAllStringFunc(html, func(tag string) string {
		view := views[0]
		views = views[1:]
		if !view.isPictureOf(author) || view.State != Ready {
			return tag
		}
		return fmt.Sprintf(`<img src="%s" srcset="%s" sizes="%s" width="%d" height="%d"`, view.URL, view.SrcSet, sizes,
			view.Width, view.Height)
	}), nil
}
