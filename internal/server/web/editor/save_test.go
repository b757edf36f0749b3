package editor_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

// inPlace is the reply to the script's saves.
type inPlace struct {
	ID, Notice string
	Draft      bool
	Notes      []struct{ Message, Field string }
}

func script(c *apptest.Client) *apptest.Client { return c.WithHeader("Accept", "application/json") }

func savedInPlace(r *apptest.Response) inPlace { return apptest.As[inPlace](r.Want(http.StatusOK)) }

func follow(c *apptest.Client, r *apptest.Response) string {
	return page(c, r.Want(http.StatusSeeOther).Header.Get("Location"))
}

func schedule(site *apptest.Site, c *apptest.Client) apptest.Post {
	return c.Publish("Later", apptest.JSON{"publish_at": site.Clock.Now().Add(5 * time.Minute)})
}

func TestSavingInPlaceNeverPublishes(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Member("amy")
	amy, p := script(api.Browser()), schedule(site, api)
	editor := open(api.Browser(), p.ID)

	saved := savedInPlace(send(amy, editor, "save", "body", "Mine", "publish_at", ""))
	apptest.Equal(t, "notice", saved.Notice, "Saved. It is still scheduled.")
	apptest.Contains(t, saved.Notes[0].Message, "keeps its scheduled time", true)
	apptest.Equal(t, "body", api.Read(p).Body, "Mine")
	apptest.Equal(t, "time", api.Read(p).PublishAt, p.PublishAt)
	editor = open(api.Browser(), p.ID)
	send(amy, editor, "save", "publish_at", "2020-05-01T20:00").Want(http.StatusUnprocessableEntity)

	withdrawn := api.Edit(api.Read(p), apptest.JSON{"draft": true})
	send(amy, editor, "save", "publish_at", "").Want(http.StatusConflict)
	send(amy, editor, "save", "publish_at", "", "overwrite", strconv.Itoa(withdrawn.Version)).Want(http.StatusOK)
	apptest.Equal(t, "still a draft", api.Read(p).Draft, true)
	api.Delete(p.Path())
	apptest.Equal(t, "a new draft", savedInPlace(send(amy, editor, "save", "publish_at", "")).Draft, true)
	apptest.Are(t, "posts", api.Titles("/posts"))
}

func TestAnAutosaveKeepsTheStoredValueOfARefusedSetting(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Member("amy")
	amy := api.Browser()
	var tags []string
	for i := range 31 {
		tags = append(tags, "t"+strconv.Itoa(i))
	}
	for _, c := range [][2]string{
		{"slug", "edit"}, {"slug", "-"}, {"tags", strings.Join(tags, ",")}, {"time_zone", "Asia/Sh"},
		{"publish_at", "?"}, {"publish_at", "0020-05-01T20:00"}, {"publish_at", "9999-05-01T20:00"},
		{"summary", strings.Repeat("a", 1001)}, {"title", strings.Repeat("a", 301)}, {"language", "?"},
		{"section", "deleted"},
	} {
		field, typed := c[0], c[1]
		p := api.Publish("Draft", apptest.JSON{
			"draft": true, "slug": "mine", "tags": []string{"go"}, "summary": "Short", "language": "nl",
			"publish_at": site.Clock.Now().Add(time.Hour),
		})
		editor := open(amy, p.ID)
		for range 2 { // the second as after a lost reply
			notes := savedInPlace(send(script(amy), editor, "autosave", "body", "New", field, typed)).Notes
			if len(notes) != 1 || notes[0].Field != field || !strings.Contains(notes[0].Message, "not saved") {
				t.Fatalf("%s: the notes are %+v", field, notes)
			}
			apptest.Contains(t, notes[0].Message, "publish at", false)
		}
		apptest.Equal(t, field+": body", api.Read(p).Body, "New")
		now := open(amy, p.ID)
		for _, name := range []string{"title", "slug", "tags", "summary", "publish_at"} {
			apptest.Equal(t, field+": "+name, now.Get(name), editor.Get(name))
		}
		send(amy, now, "publish", field, typed).Want(http.StatusUnprocessableEntity)
	}
}

func TestADeletedSeriesStopsNoSave(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy, series := api.Browser(), api.StartSeries("Trips")
	p := api.Publish("Draft", apptest.JSON{"draft": true, "series_id": series.ID})
	editor := open(amy, p.ID)
	editor.Set("series_id", series.ID)
	api.Delete(series.Path())

	saved := savedInPlace(send(script(amy), editor, "autosave", "body", "Mine"))
	apptest.Contains(t, saved.Notes[0].Message, "series has been deleted", true)
	shown := follow(amy, send(amy, editor, "publish", "body", "Mine"))
	for _, part := range []string{"Published.", "series has been deleted", "Mine"} {
		apptest.Contains(t, shown, part, true)
	}
}

func TestAPostThatCameOutCannotBePostponed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Member("amy")
	amy, p, early := api.Browser(), schedule(site, api), schedule(site, api)
	editor, earlyEditor := open(amy, p.ID), open(amy, early.ID)
	press(amy, early.ID, "now").Want(http.StatusSeeOther)
	site.Clock.Advance(6 * time.Minute)
	site.Drain()
	june := strconv.Itoa(time.Now().Year()+2) + "-06-01T20:00"
	editor.Set("publish_at", june)
	editor.Set("body", "Mine")

	conflict := send(script(amy), editor, "publish").Want(http.StatusConflict).Body
	for _, part := range []string{"came out at its scheduled time", "no longer be postponed", "make it private"} {
		apptest.Contains(t, conflict, part, true)
	}
	apptest.Contains(t, conflict, "06-01", false)
	apptest.Contains(t, send(amy, earlyEditor, "publish").Want(http.StatusConflict).Body, "at its scheduled", false)

	shown := follow(amy, send(amy, editor, "publish", "overwrite", strconv.Itoa(api.Read(p).Version)))
	apptest.Contains(t, shown, "so it was not scheduled", true)
	apptest.Contains(t, shown, "Published.", false)
	apptest.Equal(t, "body", api.Read(p).Body, "Mine")
}

func TestSavingADeletedPostSaysThatItsUploadsAreGone(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Member("amy")
	amy := api.Browser()
	picture := picturetest.JPEG(t, 40, 30, 1)
	file, cover := api.Upload("attachment", []byte("%PDF-1.4\n%%EOF\n")), api.Upload("image", picture)
	body := "[plan](/media/" + file.ID + ")"
	p := api.Publish("Title", apptest.JSON{"body": body, "cover_id": cover.ID})
	gallery := api.Publish("Gallery", apptest.JSON{"media_ids": []string{api.Upload("image", picture).ID}})
	apptest.Contains(t, follow(amy, press(amy, p.ID, "publish", "body", body)), "been deleted", false)
	editor, galleryEditor := open(amy, p.ID), open(amy, gallery.ID)
	api.Delete(p.Path())
	api.Delete(gallery.Path())

	shown := follow(amy, send(amy, editor, "publish", "body", body))
	for _, part := range []string{"saved as a new draft", "attachments have been deleted", "cover has been deleted"} {
		apptest.Contains(t, shown, part, true)
	}
	apptest.Contains(t, follow(amy, send(amy, galleryEditor, "publish")), "attachments have been deleted", true)
	apptest.Equal(t, "drafts", len(api.Titles("/me/drafts")), 2)
}

func TestATitleIsStoredOnOneLine(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	p := api.Publish("Title")
	press(api.Browser(), p.ID, "publish", "title", "One \r\n\r\ntwo\r\n").Want(http.StatusSeeOther)
	apptest.Equal(t, "title", api.Read(p).Title, "One two")
}
