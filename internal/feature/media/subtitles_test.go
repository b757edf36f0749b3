package media_test

import (
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

type subtitled struct {
	Subtitles []struct{ Language, URL string }
}

func srt(text string) string { return "1\r\n00:00:00,100 --> 00:00:00,900\r\n" + text + "\r\n" }

func vtt(text string) string { return "WEBVTT\n\n00:00:00.100 --> 00:00:00.900\n" + text + "\n" }

func TestSubtitlesAreTheirAuthorsToChange(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, mod := site.Member("amy"), site.Member("bob"), site.Moderator("mod")
	path := "/media/" + amy.Upload("video", clip(t)).ID + "/subtitles/"
	put := func(language, text string) string {
		return apptest.As[subtitled](amy.Do("PUT", path+language, srt(text)).Want(200)).Subtitles[0].URL
	}
	first := put("DE", "Hallo")
	apptest.Equal(t, "sent twice", put("de", "Hallo"), first)
	got := amy.At("GET", put("de", "<b>Tag</b> <img>"), nil).Want(200)
	apptest.Equal(t, "file", got.Body, vtt("<b>Tag</b> &lt;img&gt;"))
	apptest.Equal(t, "type", got.Header.Get("Content-Type"), "text/vtt; charset=utf-8")
	amy.At("GET", first, nil).Want(404)

	amy.Do("PUT", path+"de", srt("Gr\xfc\xdfe")).Problem(422, "unknown_encoding")
	named := amy.WithHeader("Content-Type", "text/plain; charset=windows-1252").Do("PUT", path+"de", srt("Gr\xfc\xdfe"))
	apptest.Equal(t, "in a named encoding",
		amy.At("GET", apptest.As[subtitled](named.Want(200)).Subtitles[0].URL, nil).Body, vtt("Grüße"))
	amy.Do("PUT", path+"english!", srt("Hi")).Problem(422, "subtitles_language")
	amy.Do("PUT", "/media/"+amy.Upload("image", photo(t)).ID+"/subtitles/en", srt("Hi")).Problem(422, "wrong_purpose")
	bob.Do("PUT", path+"en", srt("Hi")).Want(404)
	bob.Do("DELETE", path+"de", nil).Want(404)

	for language := range strings.FieldsSeq("en es fr it ja ko zh") {
		put(language, "Hi")
	}
	amy.Do("PUT", path+"ru", srt("Hi")).Problem(422, "too_many_subtitles")
	put("zh", "Replaced")

	mod.Do("POST", "/admin/rules", JSON{"kind": "word", "pattern": "pills", "hold": true}).Want(201)
	amy.Do("PUT", path+"en", srt("Buy pi<i>lls</i>")).Problem(422, "filtered")
	mod.Do("PUT", "/admin/users/amy/mute", JSON{"reason": "Rude"}).Want(204)
	amy.Do("PUT", path+"en", srt("Hi")).Want(403)
	amy.Delete(path + "en")
	amy.Delete(path + "en")
	apptest.Equal(t, "tracks", site.Rows("subtitles"), 7)

	amy.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	site.Drain()
	site.Clock.Advance(2 * time.Minute)
	site.Drain()
	apptest.Equal(t, "tracks of a deleted account", site.Rows("subtitles"), 0)
}

func TestSubtitlesFollowTheirVideo(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, fan, mod, visitor := site.Seller("amy"), site.Member("fan"), site.Moderator("mod"), site.Visitor()
	fan.Follow(amy)
	video := amy.Upload("video", clip(t))
	p := amy.Publish("Clip", JSON{"media_ids": []string{video.ID}})
	amy.Do("PUT", "/media/"+video.ID+"/subtitles/en", srt("Hi")).Want(200)
	given := func(c *apptest.Client) string {
		return apptest.As[struct{ Media []subtitled }](c.Get(p.Path()).Want(200)).Media[0].Subtitles[0].URL
	}
	public := given(visitor)
	apptest.Equal(t, "caching", visitor.At("GET", public, nil).Want(200).Header.Get("Cache-Control"),
		"public, max-age=300")
	apptest.Equal(t, "export", amy.Exported("posts/"+p.ID+"/"+video.ID+".en.vtt"), vtt("Hi"))

	amy.AddTier("Supporter")
	for _, visibility := range []string{"unlisted", "private", "paid", "followers"} {
		amy.Edit(p, JSON{"visibility": visibility})
		visitor.At("GET", public, nil).Want(404)
		apptest.Contains(t, visitor.Get(p.Path()).Body, ".vtt", false)
		apptest.Contains(t, visitor.At("GET", "/videos", nil).Body, ".vtt", false)
		apptest.Contains(t, amy.At("GET", given(amy), nil).Want(200).Header.Get("Cache-Control"), "private", true)
	}
	signed := given(fan)
	fan.At("GET", signed, nil).Want(200)
	mod.Do("PUT", "/admin/users/amy/ban", JSON{"reason": "Spam"}).Want(204)
	fan.At("GET", signed, nil).Want(404)
	mod.Delete("/admin/users/amy/ban")

	amy = amy.SignIn()
	other := amy.Upload("video", clip(t))
	amy.Do("PUT", "/media/"+other.ID+"/subtitles/en", srt("Hi")).Want(200)
	amy.Delete(amy.Publish("Other", JSON{"media_ids": []string{other.ID}}).Path())
	apptest.Equal(t, "tracks", site.Rows("subtitles"), 1)

	amy.Edit(p, JSON{"visibility": "public"})
	mod.Do("POST", "/admin/content/"+p.ID+"/decision", JSON{"action": "remove", "reason": "Spam"}).Want(204)
	fan.At("GET", signed, nil).Want(404)
	visitor.At("GET", public, nil).Want(404)
}
