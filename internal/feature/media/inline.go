package media

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
)

// MaxInline pictures and links to uploads can be in one text.
const MaxInline = 500

// ErrTooMany refuses more pictures than a field takes.
var ErrTooMany = fault.New(fault.Invalid, "too_many_media", "There may be at most {max} pictures and attachments here.")

// inlineUpload finds a picture or a link in rendered Markdown, up to the end of its address. A member's own text
// cannot match, since its brackets are escaped there.
var inlineUpload = regexp.MustCompile(`<(img|a)((?: [a-z-]+="[^"]*")*?) (?:src|href)="/media/([0-9]+)(#[^"]*)?"`)

// sizes is how wide the reading column shows a picture.
const sizes = "(max-width: 720px) 100vw, 680px"

// reference is a place in rendered Markdown that shows an upload or links to it.
type reference struct {
	start, end int
	isLink     bool
	attributes string // those before the address
	fragment   string
	sized      bool // its author gave it a width or a height
	upload     id.ID
	view       *View
}

func referencesIn(html string) (found []reference) {
	if !strings.Contains(html, `="/media/`) {
		return nil
	}
	for _, at := range inlineUpload.FindAllStringSubmatchIndex(html, -1) {
		r := reference{
			start: at[0], end: at[1], isLink: html[at[2]:at[3]] == "a", attributes: html[at[4]:at[5]],
			upload: id.OrNone(html[at[6]:at[7]]),
		}
		rest, _, _ := strings.Cut(html[r.end:], ">")
		r.sized = strings.Contains(rest, ` width="`) || strings.Contains(rest, ` height="`)
		if at[8] >= 0 {
			r.fragment = html[at[8]:at[9]]
		}
		found = append(found, r)
	}
	return found
}

// owns says whose uploads a text may show.
type owns func(*Media) bool

func ownedByAuthor(author id.ID) owns { return func(m *Media) bool { return m.Owner == author } }

func ownedBySite(admin id.ID) owns {
	return func(m *Media) bool { return m.audience == Site || m.Owner == admin }
}

// owned keeps the references that show a picture of the owner's, or link to a picture or attachment of theirs.
func (s *Service) owned(ctx context.Context, isOwn owns, all []reference) ([]reference, error) {
	ids := make([]id.ID, len(all))
	for i, r := range all {
		ids[i] = r.upload
	}
	views, err := s.Views(ctx, ids)
	if err != nil {
		return nil, err
	}
	var own []reference
	for i, r := range all {
		r.view = views[i]
		if r.view == nil || !isOwn(r.view.Media) {
			continue
		}
		if r.view.Purpose == Image || r.view.Purpose == Attachment && r.isLink {
			own = append(own, r)
		}
	}
	return own, nil
}

// OwnPictures returns the author's uploads that rendered Markdown shows or links to. Those that cannot be a cover
// come last. Uploads of others are left as they are, and work for as long as they are public.
func (s *Service) OwnPictures(ctx context.Context, author id.ID, field, html string) ([]id.ID, error) {
	return s.picturesIn(ctx, ownedByAuthor(author), field, html)
}

// SitePictures is OwnPictures for a text that admins share. See UseOnSite.
func (s *Service) SitePictures(ctx context.Context, admin id.ID, field, html string) ([]id.ID, error) {
	return s.picturesIn(ctx, ownedBySite(admin), field, html)
}

func (s *Service) picturesIn(ctx context.Context, isOwn owns, field, html string) ([]id.ID, error) {
	all := referencesIn(html)
	if len(all) > MaxInline {
		return nil, ErrTooMany.On(field).With("max", MaxInline)
	}
	own, err := s.owned(ctx, isOwn, all)
	if err != nil {
		return nil, err
	}
	var covers, others []id.ID
	for _, r := range own {
		if r.isLink || r.view.OnlyInText() {
			others = append(others, r.upload)
		} else {
			covers = append(covers, r.upload)
		}
	}
	return slices.Concat(covers, others), nil
}

// Expand gives an author's pictures and attachments in rendered Markdown their sizes, and addresses
// that work now. The result is only for someone who may see that text.
func (s *Service) Expand(ctx context.Context, author id.ID, html string) (string, error) {
	return s.expand(ctx, ownedByAuthor(author), html)
}

// ExpandOnSite is Expand for a text that admins share.
func (s *Service) ExpandOnSite(ctx context.Context, html string) (string, error) {
	return s.expand(ctx, ownedBySite(0), html)
}

func (s *Service) expand(ctx context.Context, isOwn owns, html string) (string, error) {
	own, err := s.owned(ctx, isOwn, referencesIn(html))
	if err != nil || len(own) == 0 {
		return html, err
	}
	var out strings.Builder
	copied := 0
	for _, r := range own {
		if r.view.State == Ready {
			out.WriteString(html[copied:r.start])
			out.WriteString(r.expanded())
			copied = r.end
		}
	}
	out.WriteString(html[copied:])
	return out.String(), nil
}

func (r reference) expanded() string {
	v, size := r.view, ""
	if !r.sized {
		size = fmt.Sprintf(` width="%d" height="%d"`, v.Width, v.Height)
	}
	switch {
	case r.isLink && v.Purpose == Image:
		return fmt.Sprintf(`<a%s href="%s%s"`, r.attributes, v.URL, r.fragment)
	case r.isLink:
		return fmt.Sprintf(`<a class="attachment" data-type="%s" data-size="%s"%s href="%s%s"`,
			attachmentLabels[v.Type], FormatSize(v.Size), r.attributes, v.URL, r.fragment)
	case v.isSVG():
		return fmt.Sprintf(`<img class="drawing"%s src="%s%s"%s`, r.attributes, v.URL, r.fragment, size)
	}
	return fmt.Sprintf(`<img%s src="%s" srcset="%s" sizes="%s"%s`, r.attributes, v.URL, v.SrcSet, sizes, size)
}
