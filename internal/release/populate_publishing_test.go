package release_test

import (
	"crypto/rand"

	"plaza/internal/apptest"
	"plaza/internal/infra/video/videotest"
)

// arrange makes a series, whose first part has views and whose second has a video with subtitles.
func (c *community) arrange() {
	series := c.amy.StartSeries("Glazes")
	first := c.amy.WithHeader("Idempotency-Key", rand.Text()).Publish("Celadon", JSON{"series_id": series.ID})
	c.amy.Edit(first, JSON{"body": "Green, with a little iron."})
	c.Visitor().WithHeader("User-Agent", apptest.Person).WithHeader("Referer", "https://news.example/").
		At("GET", "/p/"+first.ID, nil).Want(200)
	apptest.Equal(c.t, "views", c.amy.PostStats(first).Views, 1)

	clip := c.upload(c.amy, "video", apptest.File(c.t, videotest.Phone(c.t, 48, 48, 0.5)))
	c.amy.Do("PUT", "/media/"+clip.ID+"/subtitles/en", "1\n00:00:00,100 --> 00:00:00,400\nDip it\n").Want(200)
	second := c.amy.Publish("Dipping", JSON{"series_id": series.ID, "media_ids": []string{clip.ID}})

	c.remember(c.Visitor(), series.Path(), "/users/amy/series", second.Path())
	c.remember(c.amy, first.Path()+"/stats", first.Path()+"/revisions")
}

func (c *community) shareUnlisted() {
	p := c.amy.Publish("By link only", JSON{"visibility": "unlisted"})
	c.Secrets.UnlistedPost = local(p.URL)
	c.bob.Given(p).Put(p.Path() + "/bookmark")
	c.remember(c.amy, p.Path())
}
