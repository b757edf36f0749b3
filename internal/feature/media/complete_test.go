package media_test

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/media"
)

func TestConfirmingOutlastsTheDeadlineOfARequest(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	upload := amy.Announce(media.Image, picture.Len())
	amy.Transfer(upload, picture.Bytes()).Want(200)

	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	view, err := site.Media.Complete(late, access.Viewer{ID: id.OrNone(amy.ID)}, id.OrNone(upload.ID))
	if err != nil || view.State != media.Ready {
		t.Errorf("got %+v, %v", view, err)
	}
}
