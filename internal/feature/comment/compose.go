package comment

import (
	"context"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media"
)

// Content is what a comment says. Its body may be empty if it has a picture.
type Content struct {
	Body    string
	Picture id.ID // an image of its author's, or 0
}

// composed is Content that has been checked, rendered and screened.
type composed struct {
	Content

	html    string
	verdict access.Moderation
}

func (s *Service) compose(ctx context.Context, v access.Viewer, c Content) (composed, error) {
	body, err := text.Block("body", strings.TrimRight(c.Body, " \t\r\n"), MaxBody)
	if err != nil || text.IsBlank(body) && c.Picture == 0 {
		return composed{}, text.ErrBlank.On("body").Unless(err)
	}
	c.Body = body
	if c.Picture != 0 {
		_, err := s.media.Attachable(ctx, v.ID, c.Picture, "picture_id", media.Image)
		if err != nil {
			return composed{}, err
		}
	}
	rendered, err := s.posts.Render(ctx, body)
	if err != nil {
		return composed{}, err
	}
	verdict, err := s.filter.Screen(ctx, v, filter.Text{Field: "body", Value: body, HTML: rendered.HTML})
	return composed{Content: c, html: rendered.HTML, verdict: verdict}, err
}
