package release_test

import (
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/openapi"
)

func TestTheAPIOfEveryReleaseIsStillServed(t *testing.T) {
	eachRelease(t, func(t *testing.T, fixture string) {
		was := readJSON[*openapi.Document](t, fixture, "openapi.json")
		if len(was.Routes()) == 0 {
			t.Fatal("the fixture has no routes")
		}
		now := apptest.As[*openapi.Document](apptest.Start(t).Visitor().Get("/openapi.json").Want(200))
		for _, broken := range openapi.Breaks(was, now) {
			t.Error(broken)
		}
	})
}
