package editor

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/core/when"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

var errNoVideo = fault.New(fault.Invalid, "choose_video", "Choose a video first.")

// editorValues returns a post as its form. The time is in UTC, until the script puts it into the author's zone.
func editorValues(p *post.Post) url.Values {
	values := url.Values{
		"id": {p.ID.String()}, "version": {ui.Number(p.Version)},
		"title": {p.Title}, "summary": {p.Summary}, "body": {p.Text.Body}, "tags": {strings.Join(p.Tags, ", ")},
		"section": {p.Section}, "visibility": {string(p.Chosen)}, "kind": {p.Kind},
		"slug": {p.ChosenSlug}, "language": {p.ChosenLanguage},
	}
	setMediaFields(values, p)
	if p.Question {
		values.Set("question", "1")
	}
	if p.CommentsClosed {
		values.Set("comments_closed", "1")
	}
	if p.TierID != 0 {
		values.Set("tier_id", p.TierID.String())
	}
	if p.SeriesID != 0 {
		values.Set("series_id", p.SeriesID.String())
	}
	if !p.PublishAt.IsZero() {
		values.Set("publish_at", p.PublishAt.UTC().Format(ui.LocalTimeLayout))
	}
	// A waiting post may go out at any moment, so it is not saved unasked either.
	if p.State != access.Draft {
		values.Set("published", "1")
	}
	if p.Scheduled() {
		values.Set("scheduled", scheduledValue(p.Card))
	}
	return values
}

// scheduledValue is the stored time of a scheduled post in Unix seconds, or empty.
func scheduledValue(p *post.Card) string {
	if !p.Scheduled() {
		return ""
	}
	return strconv.FormatInt(p.PublishAt.Unix(), 10)
}

// setMediaFields puts a post's files into its form. A video has a field to itself, which its picker replaces.
func setMediaFields(values url.Values, p *post.Post) {
	if p.CoverID != 0 {
		values.Set("cover_id", p.CoverID.String())
	}
	var others []string
	for _, m := range p.MediaIDs {
		if video := p.Video(); video != nil && video.ID == m {
			values.Set("video_id", m.String())
		} else {
			others = append(others, m.String())
		}
	}
	values.Set("media_ids", strings.Join(others, " "))
}

// readContent reads the editor's form, apart from what readSettings and startSeries do.
func readContent(r *ui.Request, draft bool) (post.Content, error) {
	c := post.Content{
		Title: r.Form.Get("title"), Summary: r.Form.Get("summary"), Body: r.Form.Get("body"), Tags: r.Form["tags"],
		Section: r.Form.Get("section"), Visibility: r.Form.Get("visibility"),
		Slug: r.Form.Get("slug"), Language: r.Form.Get("language"),
		CommentsClosed: r.Form.Has("comments_closed"), Question: r.Form.Has("question"), Draft: draft,
	}
	// A draft that its author saves by hand is always kept as a revision.
	c.Unfinished = draft && (pressedButton(r) == "autosave" || text.IsBlank(c.Title))
	if r.Form.Get("kind") == post.Video && r.Form.Get("video_id") == "" {
		return c, errNoVideo
	}
	for typed := range strings.FieldsSeq(r.Form.Get("video_id") + " " + r.Form.Get("media_ids")) {
		m, err := id.ParseOptional("media_ids", typed)
		if err != nil {
			return c, err
		}
		c.MediaIDs = append(c.MediaIDs, m)
	}
	var err error
	c.CoverID, err = id.ParseOptional("cover_id", r.Form.Get("cover_id"))
	if err != nil {
		return c, err
	}
	c.TierID, err = id.ParseOptional("tier_id", r.Form.Get("tier_id"))
	if err != nil {
		return c, err
	}
	c.SeriesID, err = id.ParseOptional("series_id", r.Form.Get("series_id"))
	return c, err
}

func asksForTime(r *ui.Request) bool {
	return r.Form.Get("publish_at") != "" && pressedButton(r) != "now"
}

// readTime adds the time of publication to c.
func readTime(r *ui.Request, c *post.Content, old *post.Card) error {
	if !asksForTime(r) || old.State == access.Published {
		return nil
	}
	zone, err := zoneOf(r)
	if err != nil {
		return err
	}
	c.PublishAt, err = r.LocalTime("publish_at", zone, old.PublishAt)
	if err != nil {
		return err
	}
	// A draft keeps a time that has passed, but not one before 1970, such as a half-typed year.
	if !c.PublishAt.After(r.Now()) && (!c.Draft || c.PublishAt.Unix() <= 0) {
		return post.ErrPastTime
	}
	return nil
}

// startSeries makes the series that the form names, and puts c into it.
func (a Area) startSeries(r *ui.Request, c *post.Content) error {
	title := r.Form.Get("new_series")
	if text.IsBlank(title) || pressedButton(r) == "autosave" {
		return nil
	}
	series, _, err := a.Posts.CreateSeries(r.Ctx, r.Viewer, title, "")
	if err != nil && fault.From(err).Field != "" {
		return fault.From(err).On("new_series")
	}
	if err != nil {
		return err
	}
	c.SeriesID = series.ID
	return nil
}

func zoneOf(r *ui.Request) (*time.Location, error) {
	return when.Zone(cmp.Or(strings.TrimSpace(r.Form.Get("time_zone")), "UTC"))
}

// drawerFields have a place for their error in the drawer.
var drawerFields = []string{
	"visibility", "summary", "tags", "slug", "series_id", "new_series", "publish_at", "time_zone", "mail",
}

// languages are offered under their own names. The API takes any other, which the form then keeps.
var languages = [][2]string{
	{"zh-Hans", "简体中文"}, {"zh-Hant", "繁體中文"}, {"en", "English"}, {"ja", "日本語"}, {"ko", "한국어"},
	{"de", "Deutsch"}, {"es", "Español"}, {"fr", "Français"}, {"it", "Italiano"}, {"pt", "Português"},
	{"ru", "Русский"}, {"vi", "Tiếng Việt"}, {"ar", "العربية"},
}
