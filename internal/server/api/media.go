package api

import (
	"context"
	"net/http"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/media"
	"plaza/internal/server"
)

// NewUpload announces a file.
type NewUpload struct {
	Purpose     string `json:"purpose" doc:"avatar, image or video"`
	ContentType string `json:"content_type"`
	Size        int64  `json:"size" minimum:"0" maximum:"9007199254740991" doc:"In bytes"`
}

// Upload is a file that has been announced.
type Upload struct {
	ID     id.ID         `json:"id"`
	Upload UploadRequest `json:"upload"`
}

// UploadRequest is how to send the bytes. It needs no token, and must start within 15 minutes.
type UploadRequest struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
}

// Media is an image or a video. Unless it is public, its URLs expire.
type Media struct {
	ID        id.ID   `json:"id"`
	Purpose   string  `json:"purpose" enum:"avatar,image,video"`
	State     string  `json:"state" enum:"processing,ready,failed"`
	Progress  int     `json:"progress" doc:"Of processing, in percent"`
	URL       *string `json:"url" doc:"Null until it is ready"`
	SrcSet    *string `json:"srcset" doc:"The sizes of an image"`
	CoverURL  *string `json:"cover_url" doc:"A still of a video, or a middle size of an image"`
	Width     int     `json:"width"`
	Height    int     `json:"height"`
	Duration  float64 `json:"duration" doc:"Of a video, in seconds"`
	Error     *string `json:"error" doc:"Why it failed"`
	ErrorCode *string `json:"error_code"`
}

func (a *API) mediaRoutes() {
	one := oneOf(a.media)

	handle(a, operation{
		id: "begin-upload", route: "POST /uploads", who: server.Members, status: http.StatusCreated,
		summary: "Ask for an upload",
	}, func(ctx context.Context, v access.Viewer, in *struct{ Body NewUpload }) (*reply[Upload], error) {
		return oneOf(a.upload)(a.Media.Begin(ctx, v, media.Request(in.Body)))
	})
	handle(a, operation{
		id: "complete-upload", route: "POST /uploads/{id}/complete", who: server.Members,
		summary: "Confirm that the bytes are sent",
	}, func(ctx context.Context, v access.Viewer, in *ByID) (*reply[Media], error) {
		return one(a.Media.Complete(ctx, v, in.id()))
	})
	handle(a, operation{
		id: "get-media", route: "GET /media/{id}", who: server.Anyone,
		summary: "Get an upload of mine, or a public one",
	}, func(ctx context.Context, v access.Viewer, in *ByID) (*reply[Media], error) {
		return one(a.Media.Get(ctx, v, in.id()))
	})
	handle(a, operation{
		id: "delete-media", route: "DELETE /media/{id}", who: server.Members,
		summary: "Delete an upload that nothing uses",
	}, func(ctx context.Context, v access.Viewer, in *ByID) (*none, error) {
		return &none{}, a.Media.Cancel(ctx, v, in.id())
	})
	handle(a, operation{
		id: "delete-avatar", route: "DELETE /me/avatar", who: server.Members,
		summary: "Go back to my generated picture",
	}, func(ctx context.Context, v access.Viewer, _ *none) (*none, error) {
		return &none{}, a.Media.SetAvatar(ctx, v, 0)
	})
}

func (a *API) upload(u *media.Upload) Upload {
	out := Upload{ID: u.ID, Upload: UploadRequest(u.SignedUpload)}
	if strings.HasPrefix(u.URL, "/") {
		out.Upload.URL = a.baseURL + u.URL
	}
	return out
}

func (a *API) media(view *media.View) Media {
	out := Media{
		ID: view.ID, Purpose: view.Purpose, State: view.State, Progress: view.Progress,
		URL: a.absolute(view.URL), CoverURL: a.absolute(view.CoverURL),
		SrcSet: a.absolute(strings.ReplaceAll(view.SrcSet, ", /", ", "+a.baseURL+"/")),
		Width:  view.Width, Height: view.Height, Duration: view.Duration.Seconds(),
	}
	if view.State == media.Pending {
		out.State = media.Processing // to a program, it is simply not ready
	}
	if view.Failure != nil {
		out.Error, out.ErrorCode = new(view.Failure.Error()), new(fault.From(view.Failure).Code)
	}
	return out
}

func (a *API) coverURL(cover *media.View) *string {
	if cover == nil {
		return nil
	}
	return a.absolute(cover.CoverURL)
}

// absolute returns the URL of an address on this site or its CDN, or nil for none.
func (a *API) absolute(address string) *string {
	if address == "" {
		return nil
	}
	return new(site.Absolute(a.baseURL, address))
}
