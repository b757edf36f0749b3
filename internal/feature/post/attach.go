package post

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media"
)

// MaxMedia uploads can be attached to a post, besides the pictures in its body.
const MaxMedia = 50

var (
	errTwoVideos    = fault.New(fault.Invalid, "too_many_videos", "A post may have only one video.").On("media_ids")
	errVideoUnready = fault.New(fault.Conflict, "video_not_ready",
		"The new video is still being processed. Save again when it is ready.").On("media_ids")
)

// attach checks a post's uploads, and decides what follows from them: its kind,
// what its card shows, and whether it must wait for its video. old is nil for a new post.
func (s *Service) attach(ctx context.Context, author id.ID, p *composed, old *Card) error {
	if len(p.MediaIDs) > MaxMedia {
		return media.ErrTooMany.On("media_ids").With("max", MaxMedia)
	}
	p.MediaIDs = distinct(p.MediaIDs)
	for _, each := range p.MediaIDs {
		m, err := s.media.Attachable(ctx, author, each, "media_ids", media.Image, media.Video)
		kept := m != nil && old != nil && slices.Contains(old.MediaIDs, each) // also if it has failed since
		switch {
		case err != nil && !kept:
			return err
		case m.Purpose != media.Video:
			continue
		case p.video != 0:
			return errTwoVideos
		}
		p.video = each
		switch published := old != nil && old.State == access.Published; {
		case m.State == media.Ready || p.Draft || published && kept:
		case published:
			return errVideoUnready
		default:
			p.state = access.Waiting
		}
	}
	if p.CoverID != 0 && (old == nil || old.CoverID != p.CoverID) {
		if _, err := s.media.Attachable(ctx, author, p.CoverID, "cover_id", media.Image); err != nil {
			return err
		}
	}
	inline, err := s.media.OwnPictures(ctx, author, "body", p.rendered.HTML)
	if err != nil {
		return err
	}
	p.uses = distinct(slices.Concat([]id.ID{p.CoverID, p.video}, p.MediaIDs, inline))
	return nil
}

func (p *composed) kind() string {
	if p.video != 0 {
		return Video
	}
	return Article
}

// shown is what the post's card shows, or 0.
func (p *composed) shown() id.ID { return cmp.Or(p.uses...) }

// Video returns the video of a post of that kind, and else nil.
func (p *Post) Video() *media.View {
	for _, view := range p.Media {
		if view.Purpose == media.Video {
			return view
		}
	}
	return nil
}

// uploads returns what the viewer gets of a post's uploads, besides those in its text. A paid video lends no still
// to its teaser, since the still's address opens the video too.
func (p *Post) uploads() (shown id.ID, attached []id.ID) {
	if p.Locked {
		return p.TeaserShown, nil
	}
	return p.Shown, p.MediaIDs
}

// addMedia gives posts that a viewer may see their uploads.
func (s *Service) addMedia(ctx context.Context, posts []Post) error {
	var ids []id.ID
	for i := range posts {
		if shown, attached := posts[i].uploads(); shown != 0 {
			ids = append(append(ids, shown), attached...)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	views, err := s.media.Views(ctx, ids)
	if err != nil {
		return err
	}
	for i := range posts {
		p := &posts[i]
		if shown, attached := p.uploads(); shown != 0 {
			n := 1 + len(attached)
			p.Cover, p.Media = views[0], slices.DeleteFunc(views[1:n:n], func(view *media.View) bool {
				return view == nil
			})
			if p.Cover != nil && p.Cover.OnlyInText() {
				p.Cover = nil
			}
			views = views[n:]
		}
	}
	return nil
}

// distinct drops zeros and repeats, and keeps the order.
func distinct(ids []id.ID) (kept []id.ID) {
	for _, each := range ids {
		if each != 0 && !slices.Contains(kept, each) {
			kept = append(kept, each)
		}
	}
	return kept
}

func joinIDs(ids []id.ID) string {
	names := make([]string, len(ids))
	for i, each := range ids {
		names[i] = each.String()
	}
	return strings.Join(names, ",")
}

func splitIDs(stored string) (ids []id.ID) {
	for _, name := range splitStoredTags(stored) {
		ids = append(ids, id.OrNone(name))
	}
	return ids
}
