package editor

import (
	"errors"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

// omission is a part of the form that a save goes ahead without.
type omission struct {
	field   string
	notice  string       // names the string that says so, unless there is a refusal
	refusal *fault.Error // what is wrong with the value that was typed
}

// omissions are all that one save leaves out.
type omissions []omission

func (all omissions) has(field string) bool {
	return slices.ContainsFunc(all, func(o omission) bool { return o.field == field })
}

// readSettings adds the time to c, and takes out what must not stop the text from being saved: whatever was deleted
// elsewhere, and in an autosave any value that is refused, since it may be half typed. old is empty for a new post.
func (a Area) readSettings(r *ui.Request, c *post.Content, old *post.Card) (omissions, error) {
	left, err := a.dropGoneMedia(r, c, old)
	if err != nil {
		return nil, err
	}
	unasked := pressedButton(r) == "autosave" && c.Draft
	err = readTime(r, c, old)
	switch {
	case err != nil && !unasked:
		return left, err
	case err != nil:
		c.PublishAt = old.PublishAt
		left = append(left, omission{field: "publish_at", refusal: fault.From(err)})
	case savesInPlace(r) && old.Scheduled() && c.PublishAt.IsZero(): // which would publish it
		c.PublishAt = old.PublishAt
		left = append(left, omission{field: "publish_at", notice: "time_kept"})
	}
	for {
		err = a.Posts.CheckSettings(r.Ctx, r.Viewer, *c, old)
		if err == nil {
			return left, nil
		}
		refusal := fault.From(err)
		o := omission{field: refusal.Field}
		switch {
		case refusal.Kind == fault.Internal:
			return left, err
		case left.has(o.field):
			return left, nil // the save itself reports it
		case errors.Is(err, post.ErrUnknownSeries):
			c.SeriesID, o.notice = 0, "series_gone"
		case errors.Is(err, media.ErrUnknown):
			c.CoverID, o.notice = old.CoverID, "cover_gone"
		case unasked && keepStored(c, old, o.field):
			o.refusal = refusal
		default:
			return left, nil
		}
		left = append(left, o)
	}
}

// dropGoneMedia takes deleted uploads out of a gallery. Only a draft can do without its video.
func (a Area) dropGoneMedia(r *ui.Request, c *post.Content, old *post.Card) (omissions, error) {
	if len(c.MediaIDs) == 0 || len(c.MediaIDs) > post.MaxMedia {
		return nil, nil
	}
	gone, err := a.Posts.GoneUploads(r.Ctx, c.MediaIDs)
	if len(gone) == 0 {
		return nil, err
	}
	c.MediaIDs = slices.DeleteFunc(c.MediaIDs, func(m id.ID) bool { return slices.Contains(gone, m) })
	if !slices.Contains(gone, id.OrNone(r.Form.Get("video_id"))) {
		return omissions{{field: "media_ids", notice: "uploads_gone"}}, nil
	}
	if !c.Draft {
		return nil, media.ErrUnknown.On("media_ids")
	}
	if old.Kind == post.Video {
		c.MediaIDs = old.MediaIDs
	}
	return omissions{{field: "video_id", notice: "video_gone"}}, nil
}

// keepStored puts a field's stored value back, and reports whether the text can be saved that way.
func keepStored(c *post.Content, old *post.Card, field string) bool {
	switch field {
	case "title":
		c.Title = old.Title
	case "summary":
		c.Summary = old.Summary
	case "tags":
		c.Tags = old.Tags
	case "visibility": // it was to be paid, and must not fall back to public
		c.Visibility, c.TierID = string(access.Private), 0
	case "section":
		c.Section = old.Section
	case "slug":
		c.Slug = old.ChosenSlug
	case "language":
		c.Language = old.ChosenLanguage
	case "publish_at":
		c.PublishAt = old.PublishAt
	case "series_id":
		c.SeriesID = old.SeriesID
	case "cover_id":
		c.CoverID = old.CoverID
	default:
		return false
	}
	return true
}
