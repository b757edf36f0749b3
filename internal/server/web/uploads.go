package web

import (
	"net/http"
	"strconv"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media"
	"plaza/internal/server"
)

// uploadRoutes are for the pages' scripts, which have a cookie where the API wants a token.
func (w *web) uploadRoutes() {
	w.handle("POST /uploads", server.Members, (*visit).beginUpload)
	w.handle("POST /uploads/{id}/complete", server.Members, func(v *visit) error {
		return v.tellMedia(v.Media.Stage(v.ctx, v.viewer, v.id()))
	})
	w.handle("GET /uploads/{id}", server.Members, func(v *visit) error {
		return v.tellMedia(v.Media.Get(v.ctx, v.viewer, v.id()))
	})
	w.handle("POST /uploads/{id}/cancel", server.Members, (*visit).cancelUpload)
	w.handle("POST /settings/avatar", server.Members, (*visit).setAvatar)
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
	Failure  string `json:"failure,omitempty"`
}

func (v *visit) beginUpload() error {
	size, err := strconv.ParseInt(v.form.Get("size"), 10, 64)
	if err != nil {
		return server.ErrUnreadable
	}
	upload, err := v.Media.Begin(v.ctx, v.viewer, media.Request{Purpose: v.form.Get("purpose"), ContentType: v.form.Get("content_type"), Size: size})
	if err != nil {
		return err
	}
	return v.tell(http.StatusOK, reply{ID: upload.ID.String(), Target: &uploadTarget{Method: upload.Method, URL: upload.URL, Headers: upload.Headers}})
}

func (v *visit) tellMedia(m *media.View, err error) error {
	if err != nil {
		return err
	}
	status := &mediaStatus{State: m.State, Progress: m.Progress, URL: m.URL, CoverURL: m.CoverURL}
	if m.Failure != nil {
		status.Failure = v.language().Explain(fault.From(m.Failure))
	}
	return v.tell(http.StatusOK, reply{ID: m.ID.String(), Media: status})
}

func (v *visit) cancelUpload() error {
	if err := v.Media.Cancel(v.ctx, v.viewer, v.id()); err != nil {
		return err
	}
	return v.tell(http.StatusOK, reply{})
}

func (v *visit) setAvatar() error {
	avatar, err := id.ParseOptional("avatar_id", v.form.Get("avatar_id"))
	if err == nil {
		err = v.Media.SetAvatar(v.ctx, v.viewer, avatar)
	}
	if err != nil {
		return v.settings(err)
	}
	return v.goTo("/settings", "avatar")
}
