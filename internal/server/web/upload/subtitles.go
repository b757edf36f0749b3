package upload

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"plaza/internal/core/charset"
	"plaza/internal/feature/media"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

// languages are those that the editor offers. The API takes any.
var languages = strings.Fields("en zh-Hans zh-Hant yue ja ko ar bn cs da de el es fa fi fil fr he hi hu id it ms " +
	"nb nl pl pt ro ru sv sw ta th tr uk ur vi")

// freeLanguages are those in which a video has no subtitles yet.
func freeLanguages(video *media.View) []string {
	return slices.DeleteFunc(slices.Clone(languages), func(code string) bool {
		return slices.Contains(video.Languages(), code)
	})
}

// subtitlesReply has a video's tracks, or else the question in which encoding a file is (subtitles.js).
type subtitlesReply struct {
	Tracks   string `json:"tracks,omitempty"`
	Question string `json:"question,omitempty"`
}

func (a Area) listSubtitles(r *ui.Request) error {
	video, err := a.Media.Get(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	return sendTracks(r, video)
}

func (a Area) setSubtitles(r *ui.Request) error {
	content, err := base64.StdEncoding.DecodeString(r.Form.Get("file"))
	if err != nil {
		return server.ErrUnreadable
	}
	file := media.SubtitleFile{Language: r.Form.Get("language"), Content: content, Encoding: r.Form.Get("encoding")}
	video, err := a.Media.SetSubtitles(r.Ctx, r.Viewer, r.ID(), file)
	if charset.IsFault(err) && file.Encoding == "" {
		if previews := charset.Previews(content); len(previews) > 0 {
			return askEncoding(r, previews)
		}
	}
	if err != nil {
		return err
	}
	return sendTracks(r, video)
}

func (a Area) removeSubtitles(r *ui.Request) error {
	video, err := a.Media.RemoveSubtitles(r.Ctx, r.Viewer, r.ID(), r.Form.Get("language"))
	if err != nil {
		return err
	}
	return sendTracks(r, video)
}

func sendTracks(r *ui.Request, video *media.View) error {
	html, err := r.Fragment(trackList(r.View(), video))
	if err != nil {
		return err
	}
	return r.JSON(http.StatusOK, subtitlesReply{Tracks: html})
}

func askEncoding(r *ui.Request, previews []charset.Preview) error {
	html, err := r.Fragment(encodingQuestion(r.View(), previews))
	if err != nil {
		return err
	}
	return r.JSON(http.StatusOK, subtitlesReply{Question: html})
}
