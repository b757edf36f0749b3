package media

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"plaza/internal/core/id"
)

// inlinePicture finds an upload in rendered Markdown. A member's own text cannot
// match, since its brackets are escaped there.
var inlinePicture = regexp.MustCompile(`<img src="/media/([0-9]+)"`)

// sizes is how wide the reading column shows a picture.
const sizes = "(max-width: 720px) 100vw, 680px"

// PicturesIn returns the uploads that rendered Markdown shows, in order.
func PicturesIn(html string) (ids []id.ID) {
	for _, match := range inlinePicture.FindAllStringSubmatch(html, -1) {
		ids = append(ids, id.OrNone(match[1]))
	}
	return ids
}

// IsPictureOf reports whether there is a view, and it is an image that the member uploaded.
func (v *View) IsPictureOf(member id.ID) bool {
	return v != nil && v.Owner == member && v.Purpose == Image
}

// Expand gives an author's pictures in rendered Markdown their sizes, and addresses
// that work now. The result is only for someone who may see that text.
func (s *Service) Expand(ctx context.Context, author id.ID, html string) (string, error) {
	views, err := s.Views(ctx, PicturesIn(html))
	if err != nil || !slices.ContainsFunc(views, func(v *View) bool { return v.IsPictureOf(author) }) {
		return html, err
	}
	return inlinePicture.ReplaceAllStringFunc(html, func(tag string) string {
		view := views[0]
		if views = views[1:]; !view.IsPictureOf(author) || view.State != Ready {
			return tag
		}
		return fmt.Sprintf(`<img src="%s" srcset="%s" sizes="%s" width="%d" height="%d"`, view.URL, view.SrcSet, sizes, view.Width, view.Height)
	}), nil
}
