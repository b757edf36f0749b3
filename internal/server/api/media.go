package api

import (
	"context"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/media"
)

// NewUpload announces a file.
type NewUpload struct {
	Purpose     string `json:"purpose" doc:"avatar, image, video or attachment" example:"image"`
	ContentType string `json:"content_type"`
	Size        int64  `json:"size" minimum:"0" maximum:"9007199254740991" doc:"In bytes"`
	Name        string `json:"name,omitempty" doc:"The file's name, under which an attachment or an SVG is saved"`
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

// Media is an image, a video or an attachment. Unless it is public, its URLs expire.
type Media struct {
	ID          id.ID   `json:"id"`
	Purpose     string  `json:"purpose" enum:"avatar,image,video,attachment"`
	State       string  `json:"state" enum:"processing,ready,failed"`
	Progress    int     `json:"progress" doc:"Of processing, in percent"`
	URL         *string `json:"url" doc:"Null until it is ready"`
	SrcSet      *string `json:"srcset" doc:"The sizes of an image"`
	CoverURL    *string `json:"cover_url" doc:"A still of a video, or a middle size of an image"`
	Width       int     `json:"width"`
	Height      int     `json:"height"`
	Duration    float64 `json:"duration" doc:"Of a video, in seconds"`
	Name        string  `json:"name,omitempty" doc:"Of an attachment or an SVG"`
	ContentType string  `json:"content_type,omitempty" doc:"Of the file at url"`
	Size        int64   `json:"size,omitempty" doc:"Of that file, in bytes"`
	Error       *string `json:"error" doc:"Why it failed"`
	ErrorCode   *string `json:"error_code"`

	Subtitles []Subtitles `json:"subtitles,omitempty" doc:"Of a video"`
}

// Banner names the image for the top of a profile.
type Banner struct {
	BannerID string `json:"banner_id" doc:"An upload with the purpose image"`
}

func (a *API) mediaRoutes() {
	a.subtitleRoutes()
	handle(a, forMembers("begin-upload", "POST /uploads", "Ask for an upload").created(),
		func(ctx context.Context, v access.Viewer, in *withBody[NewUpload]) (*reply[Upload], error) {
			return oneOf(a.upload)(a.Media.Begin(ctx, v, media.Request(in.Body)))
		})
	handle(a, forMembers("complete-upload", "POST /uploads/{id}/complete", "Confirm that the bytes are sent"),
		oneOn[ByID](a.Media.Complete, a.media))
	handle(a, forAnyone("get-media", "GET /media/{id}", "Get an upload of mine, or a public one"),
		oneOn[ByID](a.Media.Get, a.media))
	handle(a, forMembers("delete-media", "DELETE /media/{id}", "Delete an upload that nothing uses"),
		doOn[ByID](a.Media.Cancel))
	handle(a, forMembers("set-banner", "PUT /me/banner", "Put an image at the top of my profile"),
		func(ctx context.Context, v access.Viewer, in *withBody[Banner]) (*none, error) {
			image, err := id.Parse("banner_id", in.Body.BannerID)
			if err != nil {
				return nil, err
			}
			return &none{}, a.Media.SetBanner(ctx, v, image)
		})
	handle(a, forMembers("delete-banner", "DELETE /me/banner", "Go back to my generated banner"),
		func(ctx context.Context, v access.Viewer, _ *none) (*none, error) {
			return &none{}, a.Media.SetBanner(ctx, v, 0)
		})
	handle(a, forMembers("delete-avatar", "DELETE /me/avatar", "Go back to my generated picture"),
		func(ctx context.Context, v access.Viewer, _ *none) (*none, error) {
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
		Name: view.Name, ContentType: view.Type, Size: view.Size,
	}
	for _, t := range view.Tracks {
		out.Subtitles = append(out.Subtitles, Subtitles{Language: t.Language, URL: a.absolute(view.TrackURL(t))})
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
