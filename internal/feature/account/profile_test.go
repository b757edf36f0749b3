package account_test

import (
	"testing"

	"plaza/internal/apptest"
)

func rename(c *apptest.Client, username string) *apptest.Response {
	return c.Do("PATCH", "/me", apptest.JSON{"username": username})
}

func TestOnlyItsOwnerCanRespellAUsername(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	fox, bob := site.Member("moonfox"), site.Member("bob")

	rename(fox, "MoonFox").Want(200)
	apptest.Equal(t, "username", bob.User(fox).Username, "MoonFox")
	for _, name := range []string{"moonfox", "MoonFox"} {
		rename(bob, name).Problem(409, "username_taken")
		signUp(site.Visitor(), name, "other@example.com").Problem(409, "username_taken")
	}
}

func TestRenameShowsEverywhereAtOnce(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor()
	post := amy.Publish("Hello")
	visitor.Get("/users/amy").Want(200)
	visitor.Get("/users/amelia").Want(404)

	rename(amy, "amelia").Want(200)
	visitor.Get("/users/amy").Want(404)
	visitor.Get("/users/amelia").Want(200)
	apptest.Equal(t, "author", visitor.Read(post).Author.Username, "amelia")
	signIn(visitor, "amelia", apptest.Password).Want(200)
}

func TestProfileEditSetsOnlyWhatIsGivenAndRefusesAStaleCopy(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	want := amy.Me()

	amy.Do("PATCH", "/me", apptest.JSON{"display_name": " <b>Amy</b> 林 ", "language": "zh", "version": want.Version}).
		Want(200)
	amy.Do("PATCH", "/me", apptest.JSON{"bio": "one\r\ntwo"}).Want(200)
	amy.Do("PATCH", "/me", apptest.JSON{"bio": "stale", "version": want.Version}).Problem(409, "stale_version")

	want.DisplayName, want.Language, want.Bio, want.Version = "<b>Amy</b> 林", "zh", "one\ntwo", want.Version+2
	apptest.Equal(t, "profile", amy.Me(), want)
}

func TestConcurrentRenamesGetOneNameOnce(t *testing.T) {
	t.Parallel()
	crowd := apptest.Start(t).Crowd(6)
	tally := apptest.Race(len(crowd), func(i int) *apptest.Response { return rename(crowd[i], "wanted") })
	apptest.Equal(t, "answers", tally, map[int]int{200: 1, 409: 5})
}
