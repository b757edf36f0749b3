// Package upload is the uploads of the pages' scripts, which have a cookie where the API wants a token.
package upload

import (
	"context"
	"net/http"
	"strconv"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Media *media.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("POST /uploads", server.Members, a.beginUpload)
	router.Handle("POST /uploads/{id}/complete", server.Members, func(r *ui.Request) error {
		return sendMedia(r, a.Media.Stage)
	})
	router.Handle("GET /uploads/{id}", server.Members, func(r *ui.Request) error { return sendMedia(r, a.Media.Get) })
	router.Handle("POST /uploads/{id}/cancel", server.Members, a.cancelUpload)
	router.Handle("GET /uploads/{id}/subtitles", server.Members, a.listSubtitles)
	router.HandleLarge("POST /uploads/{id}/subtitles", server.Members, a.setSubtitles)
	router.Handle("POST /uploads/{id}/subtitles/delete", server.Members, a.removeSubtitles)
}

// beginReply gives a new upload's id, and statusReply how it is doing (ui/js/upload.js).
type beginReply struct {
	ID     string       `json:"id"`
	Target uploadTarget `json:"target"`
}

type statusReply struct {
	ID    string      `json:"id"`
	Media mediaStatus `json:"media"`
}

// uploadTarget is where a script sends a file's bytes.
type uploadTarget struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
}

// mediaStatus is how an uploaded file is doing.
type mediaStatus struct {
	State    string `json:"state"`
	Progress int    `json:"progress"`
	URL      string `json:"url"`
	CoverURL string `json:"cover_url"`
	Name     string `json:"name,omitempty"`
	Failure  string `json:"failure,omitempty"`
}

func (a Area) beginUpload(r *ui.Request) error {
	size, err := strconv.ParseInt(r.Form.Get("size"), 10, 64)
	if err != nil {
		return server.ErrUnreadable
	}
	upload, err := a.Media.Begin(r.Ctx, r.Viewer, media.Request{
		Purpose: r.Form.Get("purpose"), ContentType: r.Form.Get("content_type"), Size: size,
		Name: r.Form.Get("name"),
	})
	if err != nil {
		return err
	}
	return r.JSON(http.StatusOK, beginReply{ID: upload.ID.String(), Target: uploadTarget(upload.SignedUpload)})
}

func sendMedia(r *ui.Request, load func(context.Context, access.Viewer, id.ID) (*media.View, error)) error {
	m, err := load(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	status := mediaStatus{State: m.State, Progress: m.Progress, URL: m.URL, CoverURL: m.CoverURL, Name: m.Name}
	if m.Purpose == media.Video {
		status.URL = m.LocalURL() // a browser lets no frame be copied from another origin
	}
	if m.Failure != nil {
		status.Failure = r.Language().Explain(fault.From(m.Failure))
	}
	return r.JSON(http.StatusOK, statusReply{ID: m.ID.String(), Media: status})
}

func (a Area) cancelUpload(r *ui.Request) error {
	if err := a.Media.Cancel(r.Ctx, r.Viewer, r.ID()); err != nil {
		return err
	}
	return r.JSON(http.StatusOK, struct{}{})
}
