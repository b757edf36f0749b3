package bench

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"plaza/internal/infra/picture/picturetest"
)

// uploadCostlyPictures sends, all at once, the costliest pictures that fit and one that does not.
func (r *rig) uploadCostlyPictures(ctx context.Context) (outcome, error) {
	fitting, fittingErr := picturetest.LargePNG(5200, 3900, 16)
	deep, deepErr := picturetest.LargePNG(8000, 8000, 16)
	long, longErr := picturetest.LargePNG(1080, 22_000, 8)
	err := errors.Join(fittingErr, deepErr, longErr)
	if err != nil {
		return outcome{}, err
	}
	pictures := []struct {
		content []byte
		status  int
	}{
		{picturetest.LargeJPEG(8160, 6144, picturetest.JPEGLayout{Subsampled: true}), http.StatusOK},
		{picturetest.LargeJPEG(8160, 6144, picturetest.JPEGLayout{}), http.StatusOK},
		{picturetest.LargeJPEG(6000, 4000, picturetest.JPEGLayout{Progressive: true}), http.StatusOK},
		{picturetest.LargeJPEG(8000, 8000, picturetest.JPEGLayout{Progressive: true}), http.StatusOK},
		{fitting, http.StatusOK},
		{long, http.StatusOK},
		{deep, http.StatusRequestEntityTooLarge},
	}
	began, uploads := time.Now(), 2*len(pictures)
	err = inParallel(ctx, uploads, uploads, func(ctx context.Context, i int) error {
		p := pictures[i%len(pictures)]
		return r.uploadPicture(ctx, p.content, p.status)
	})
	figure := fmt.Sprintf("%d pictures of up to 64 megapixels at once, in %.0f s", uploads, time.Since(began).Seconds())
	return outcome{figure: figure}, err
}

// uploadWhileReading sends the costly pictures to a server whose caches are full of the heaviest posts, while
// visitors keep reading those.
func (r *rig) uploadWhileReading(ctx context.Context) (outcome, error) {
	const visitors = 32
	posts := make([]post, 40)
	err := inParallel(ctx, len(posts), 1, func(ctx context.Context, i int) (err error) {
		heavy := article{Title: strconv.Itoa(i), Body: heaviestPost(), Tags: []string{}}
		posts[i], err = r.site.publish(ctx, r.site.members[0], heavy)
		return err
	})
	if err != nil {
		return outcome{}, err
	}
	var pages atomic.Int64
	var uploaded atomic.Bool
	var readers errgroup.Group
	for range visitors {
		readers.Go(func() error {
			for !uploaded.Load() {
				next := posts[int(pages.Add(1))%len(posts)]
				_, err := r.server.api.send(ctx, get("/p/"+next.ID))
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	result, err := r.uploadCostlyPictures(ctx)
	uploaded.Store(true)
	err = errors.Join(err, readers.Wait())
	result.figure += fmt.Sprintf(", while %d visitors read %d pages of the heaviest posts", visitors, pages.Load())
	return result, err
}

func (r *rig) uploadPicture(ctx context.Context, content []byte, status int) error {
	var invited struct {
		ID     string
		Upload struct{ Method, URL string }
	}
	api, token, contentType := r.server.api, r.site.members[0].AccessToken, http.DetectContentType(content)
	err := api.call(ctx, request{
		method: http.MethodPost, path: "/api/v1/uploads", token: token, status: http.StatusCreated,
		body: map[string]any{"purpose": "image", "content_type": contentType, "size": len(content)},
	}, &invited)
	if err != nil {
		return err
	}
	target, err := url.Parse(invited.Upload.URL)
	if err != nil {
		return err
	}
	_, err = api.send(ctx, request{
		method: invited.Upload.Method, path: target.RequestURI(), status: http.StatusOK,
		body: content, contentType: contentType,
	})
	if err != nil {
		return err
	}
	_, err = api.send(ctx, request{
		method: http.MethodPost, path: "/api/v1/uploads/" + invited.ID + "/complete", token: token,
		status: status, takes: 3 * time.Minute,
	})
	return err
}
