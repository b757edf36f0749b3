package post_test

import (
	"net/http"
	"strconv"
	"testing"

	"plaza/internal/apptest"
)

func partsOf(c *apptest.Client, s apptest.Series) []string {
	return apptest.As[apptest.Series](c.Get(s.Path()).Want(http.StatusOK)).PostIDs
}

func TestASeriesKeepsItsOrderAndShowsEachReaderOnlyWhatTheyMaySee(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, reader := site.Member("amy"), site.Member("bob"), site.Visitor().Browser()
	s := amy.StartSeries("Secret project")
	draft := amy.Publish("Unwritten", apptest.JSON{"series_id": s.ID, "draft": true})
	unlisted := amy.Publish("Hidden part", apptest.JSON{"series_id": s.ID, "visibility": "unlisted"})
	bob.Get(s.Path()).Problem(404, "not_found")
	apptest.Are(t, "listed while nothing is out", bob.Titles("/users/amy/series"))

	one, two := amy.Publish("One", apptest.JSON{"series_id": s.ID}), amy.Publish("Two", apptest.JSON{"series_id": s.ID})
	amy.Edit(one, apptest.JSON{"body": "An edit keeps its place."})
	apptest.Are(t, "for others", partsOf(bob, s), one.ID, two.ID)
	apptest.Are(t, "for its author", partsOf(amy, s), draft.ID, unlisted.ID, one.ID, two.ID)

	amy.Do("PATCH", s.Path(), apptest.JSON{"post_ids": []string{two.ID, one.ID}}).Problem(409, "series_changed")
	amy.Do("PATCH", s.Path(), apptest.JSON{"post_ids": []string{two.ID, draft.ID, unlisted.ID, one.ID}}).Want(200)
	page := reader.Get("/p/" + two.ID).Want(200).Body
	apptest.Contains(t, page, `href="/p/`+one.ID+`/one" rel="next"`, true)
	apptest.Contains(t, page, "Part 1 of 2", true)
	for _, body := range []string{page, reader.Get(s.Path()).Want(200).Body} {
		for _, secret := range []string{draft.ID, unlisted.ID, `rel="prev"`} {
			apptest.Contains(t, body, secret, false)
		}
	}
	apptest.Contains(t, reader.At("GET", unlisted.URL, nil).Want(200).Body, "Part 2 of 3", true)
	apptest.Contains(t, amy.Exported("series.json"), draft.ID, true)

	amy.Block(bob)
	bob.Get(s.Path()).Problem(404, "not_found")
	amy.Edit(two, apptest.JSON{"series_id": nil})
	amy.Delete(draft.Path())
	apptest.Are(t, "after leaving", partsOf(amy, s), unlisted.ID, one.ID)
	amy.Delete(s.Path())
	apptest.Equal(t, "a post's series after it ends", amy.Read(one).SeriesID, "")
}

func TestASeriesIsItsAuthorsAloneAndObeysModeration(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, root := site.Member("amy"), site.Member("bob"), site.Admin("root")
	s := amy.StartSeries("Go")
	p := amy.Publish("One", apptest.JSON{"series_id": s.ID})
	again := apptest.As[apptest.Series](amy.Do("POST", "/series", apptest.JSON{"title": "ＧＯ"}).Want(http.StatusOK))
	apptest.Equal(t, "the same title", again.ID, s.ID)
	amy.Do("PATCH", amy.StartSeries("Rust").Path(), apptest.JSON{"title": "go"}).Problem(409, "series_title_taken")

	bob.Do("POST", "/posts", apptest.JSON{"title": "Mine", "body": "", "series_id": s.ID}).
		Problem(422, "unknown_series")
	bob.Do("PATCH", s.Path(), apptest.JSON{"title": "Mine"}).Problem(403, "not_series_author")
	bob.Do("DELETE", s.Path(), nil).Problem(403, "not_series_author")

	root.Do("POST", "/admin/rules", apptest.JSON{"kind": "word", "pattern": "casino", "hold": true}).Want(201)
	amy.Do("PATCH", s.Path(), apptest.JSON{"description": "A casino"}).Want(422)
	amy.Do("PATCH", s.Path(), apptest.JSON{"description": "An insult"}).Want(200)
	bob.Do("POST", "/reports", apptest.JSON{"target_type": "post", "target_id": p.ID, "reason": "Its series"})
	apptest.Contains(t, root.Get("/admin/content/"+p.ID).Want(200).Body, "An insult", true)

	root.Do("PUT", "/admin/users/amy/mute", apptest.JSON{"reason": "Rude"}).Want(204)
	amy.Do("PATCH", s.Path(), apptest.JSON{"title": "Ruder"}).Want(403)
	amy.Do("POST", "/me/delete", apptest.JSON{"password": apptest.Password}).Want(204)
	site.Drain()
	apptest.Equal(t, "series of a deleted member", site.Rows("series"), 0)
}

func TestConcurrentPostsEachGetAPlaceOfTheirOwnInASeries(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	s := amy.StartSeries("Race")
	apptest.Together(12, func(i int) { amy.Publish(strconv.Itoa(i), apptest.JSON{"series_id": s.ID}) })
	apptest.Equal(t, "posts", len(partsOf(amy, s)), 12)
	apptest.Equal(t, "places", site.Rows("(SELECT DISTINCT position FROM series_posts) p"), 12)
}
