package post_test

import (
	"strings"
	"testing"

	"plaza/internal/apptest"
)

func TestConcurrentPostsWithOneKeyAreOnePost(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	key := apptest.JSON{"client_key": "k"}
	posts := make([]apptest.Post, 6)
	apptest.Together(len(posts), func(i int) { posts[i] = amy.Publish("First", key) })
	for _, p := range posts {
		apptest.Equal(t, "post", p, posts[0])
	}
	apptest.Equal(t, "with other words", amy.Publish("Changed", key), posts[0])
	bob.Publish("Bob's", key)
	apptest.Are(t, "posts", amy.Titles("/posts"), "Bob's", "First")

	amy.Delete(posts[0].Path())
	apptest.Equal(t, "after a deletion", amy.Publish("Second", key).Title, "Second")
	long := amy.Do("POST", "/posts", apptest.JSON{"title": "T", "body": "", "client_key": strings.Repeat("k", 129)})
	apptest.Equal(t, "field", long.Problem(422, "too_long").Field, "client_key")
}
