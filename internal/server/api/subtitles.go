package api

import (
	"context"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/charset"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/subtitle"
	"plaza/internal/feature/media"
	"plaza/internal/server"
)

// Subtitles are one track of a video.
type Subtitles struct {
	Language string  `json:"language" doc:"A BCP 47 tag"`
	URL      *string `json:"url" doc:"Of a WebVTT file. Null until the video is ready"`
}

// ByTrack is the path of a route about a video's subtitles in one language.
type ByTrack struct {
	ByID

	Language string `path:"language"`
}

var errNoSubtitleCharset = fault.New(fault.Invalid, charset.ErrUnknown.Code,
	"Line {line} is not valid UTF-8. Save the file as UTF-8, or name its encoding, "+
		"as in Content-Type: text/plain; charset=gbk.")

func (a *API) subtitleRoutes() {
	const path = "/media/{id}/subtitles/{language}"
	handle(a, forMembers("delete-subtitles", "DELETE "+path, "Remove a video's subtitles in one language"),
		func(ctx context.Context, v access.Viewer, in *ByTrack) (*none, error) {
			_, err := a.Media.RemoveSubtitles(ctx, v, in.id(), in.Language)
			return &none{}, err
		})

	put := forMembers("set-subtitles", "PUT "+path, "Add or replace a video's subtitles in one language").describe()
	text := &huma.Schema{Type: huma.TypeString}
	video := a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Media](), true, "")
	put.Description = "The body is a WebVTT or SRT file. If it is not UTF-8 and has no byte order mark, name its " +
		"encoding by a WHATWG label: `Content-Type: text/plain; charset=gbk`."
	put.Parameters = []*huma.Param{
		{Name: "id", In: "path", Required: true, Schema: text},
		{Name: "language", In: "path", Required: true, Schema: text},
	}
	put.RequestBody = &huma.RequestBody{
		Required: true, Content: map[string]*huma.MediaType{"text/vtt": {Schema: text}, "text/plain": {Schema: text}},
	}
	put.Responses = map[string]*huma.Response{
		"200": {Description: "OK", Content: map[string]*huma.MediaType{"application/json": {Schema: video}}},
	}
	a.huma.OpenAPI().AddOperation(&put)
	a.serve(server.Route{Pattern: "PUT " + Prefix + path, Who: server.Members, MaxBody: subtitle.MaxBytes},
		a.receiveSubtitles)
}

func (a *API) receiveSubtitles(w http.ResponseWriter, r *http.Request) error {
	content, err := server.ReadBody(w, r, subtitle.MaxBytes)
	if err != nil {
		return err
	}
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // one that is absent or malformed names nothing
	file := media.SubtitleFile{Language: r.PathValue("language"), Content: content, Encoding: params["charset"]}
	video, err := a.Media.SetSubtitles(r.Context(), server.Viewer(r.Context()), id.OrNone(r.PathValue("id")), file)
	if errors.Is(err, charset.ErrUnknown) {
		return errNoSubtitleCharset.With("line", fault.From(err).Args["line"])
	}
	if err != nil {
		return err
	}
	body, err := json.Marshal(a.media(video))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	server.Send(w, http.StatusOK, body)
	return nil
}
