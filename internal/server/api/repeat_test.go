package api_test

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/server"
)

func keyed(c *apptest.Client) *apptest.Client { return c.WithHeader(server.KeyHeader, rand.Text()) }

func TestConcurrentWritesWithOneKeyGetOneAnswer(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p, doomed := amy.Publish("Title"), amy.Publish("Doomed")
	for _, write := range []struct {
		by           *apptest.Client
		method, path string
		body         any
		status       int
	}{
		{amy, "POST", p.Path() + "/comments", apptest.JSON{"body": "Once"}, http.StatusCreated},
		{amy, "PATCH", p.Path(), apptest.JSON{"title": "New", "version": 1}, http.StatusOK},
		{amy, "DELETE", doomed.Path(), nil, http.StatusNoContent},
		{amy, "POST", "/me/totp", apptest.JSON{"password": apptest.Password}, http.StatusOK},
		{site.Visitor(), "POST", "/auth/refresh", apptest.JSON{"refresh_token": amy.Tokens.Refresh}, http.StatusOK},
		{amy.SignIn(), "POST", "/auth/logout", nil, http.StatusNoContent},
		{site.Member("bob"), "POST", "/me/delete", apptest.JSON{"password": apptest.Password}, http.StatusNoContent},
	} {
		c, bodies := keyed(write.by), make([]string, 4)
		send := func(i int) { bodies[i] = c.Do(write.method, write.path, write.body).Want(write.status).Body }
		apptest.Together(3, send)
		send(3)
		apptest.Are(t, write.path, bodies, bodies[0], bodies[0], bodies[0], bodies[0])
	}
	apptest.Are(t, "comments", amy.Bodies(p.Path()+"/comments"), "Once")
}

func TestAKeyBelongsToOneMemberAndOneRequest(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	member, bob := site.Member("amy"), site.Member("bob")
	amy := keyed(member)
	path, body := bob.Publish("Title").Path()+"/comments", apptest.JSON{"body": "Mine"}
	apptest.Equal(t, "answers stored for writes without a key", site.Rows("repeats"), 0)

	amy.Do("POST", path, apptest.JSON{"body": " "}).Want(http.StatusUnprocessableEntity) // which spends no key
	first := amy.Do("POST", path, body).Want(http.StatusCreated).Body
	amy.Do("POST", path, apptest.JSON{"body": "Other"}).Problem(http.StatusUnprocessableEntity,
		"idempotency_key_reused")
	apptest.Equal(t, "with a new token", amy.WithTokens(member.SignIn().Tokens).Do("POST", path, body).Body, first)
	theirs := apptest.As[apptest.Comment](amy.WithTokens(bob.Tokens).Do("POST", path, body))
	apptest.Equal(t, "author", theirs.Author.Username, "bob")
	apptest.Are(t, "comments", bob.Bodies(path), "Mine", "Mine")

	site.Drain()
	site.Clock.Advance(26 * time.Hour)
	site.Drain()
	apptest.Equal(t, "answers after a day", site.Rows("repeats"), 0)
}

func TestAKeyBelongsToOneFileAlsoAmongThoseOfOneLength(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := keyed(site.Member("amy")).WithHeader("Content-Type", "text/csv")
	upload := func(target string) *apptest.Response {
		return amy.Do("POST", "/links/import", strings.NewReader("url\n"+target))
	}
	first := upload("https://example.com/a").Want(http.StatusOK).Body
	upload("https://example.com/b").Problem(http.StatusUnprocessableEntity, "idempotency_key_reused")
	apptest.Equal(t, "the first file again", upload("https://example.com/a").Body, first)
	apptest.Equal(t, "links", site.Rows("links"), 1)
}

func TestConcurrentCommentsWithOneClientKeyAreOne(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	p, ids := amy.Publish("Title"), make([]string, 6)
	write := func(c *apptest.Client, body string) apptest.Comment {
		sent := c.Do("POST", p.Path()+"/comments", apptest.JSON{"body": body, "client_key": "k"})
		return apptest.As[apptest.Comment](sent.Want(http.StatusCreated))
	}
	apptest.Together(len(ids), func(i int) { ids[i] = write(amy, "First").ID })
	again := write(amy, "Changed")
	apptest.Equal(t, "body", again.Body, "First")
	for _, id := range ids {
		apptest.Equal(t, "id", id, again.ID)
	}
	write(bob, "Bob's")
	apptest.Are(t, "comments", amy.Bodies(p.Path()+"/comments"), "First", "Bob's")
	apptest.Equal(t, "count", amy.Read(p).Counts.Comments, 2)
}
