package media

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/core/subtitle"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// MaxTracks of subtitles can go with one video.
const MaxTracks = 8

const vttType = "text/vtt; charset=utf-8"

var (
	errTooManyTracks = fault.New(fault.Invalid, "too_many_subtitles",
		"A video can have subtitles in {max} languages. Remove one first.").With("max", MaxTracks)

	trackChanges = limit.Rule{Name: "subtitles", Count: 120, Per: time.Hour}
)

// Track is a video's subtitles in one language. They are served as one more of its files, to the same audience.
type Track struct {
	Language string

	id id.ID
}

func (t Track) fileName() string { return "subtitles-" + t.id.String() + ".vtt" }

// Languages lists those in which a video has subtitles.
func (m *Media) Languages() []string {
	codes := make([]string, len(m.Tracks))
	for i, t := range m.Tracks {
		codes[i] = t.Language
	}
	return codes
}

// TrackURL is empty until the video is ready. It never names the CDN, since a player takes subtitles only from its
// page's own origin.
func (v *View) TrackURL(t Track) string {
	if v.State != Ready {
		return ""
	}
	return site.Media(v.ID) + "/" + t.fileName() + v.query
}

// SubtitleFile is a WebVTT or SRT file as a member sent it.
type SubtitleFile struct {
	Language string
	Content  []byte
	Encoding string // in case it is neither marked nor UTF-8
}

// SetSubtitles gives a video of the viewer's a track, in place of any in that language.
func (s *Service) SetSubtitles(ctx context.Context, v access.Viewer, video id.ID, f SubtitleFile) (*View, error) {
	if err := s.mayChangeTracks(ctx, v, video); err != nil {
		return nil, err
	}
	language, err := subtitle.ParseLanguage(f.Language)
	if err != nil {
		return nil, err
	}
	track, err := subtitle.Parse(f.Content, f.Encoding)
	if err != nil {
		return nil, err
	}
	if err := s.screen(ctx, v, track); err != nil {
		return nil, err
	}
	vtt := track.VTT()
	return s.changeTracks(ctx, v, video, func(tx *db.Tx) error {
		q := store.New(tx)
		others, err := q.CountOtherTracks(ctx, store.CountOtherTracksParams{MediaID: video, Language: language})
		if err != nil || others >= MaxTracks {
			return errTooManyTracks.Unless(err)
		}
		return q.PutTrack(ctx, store.PutTrackParams{ID: tx.NewID(), MediaID: video, Language: language, Vtt: vtt})
	})
}

// screen refuses the words that would hold a post, since a track cannot wait for a moderator apart from its video.
func (s *Service) screen(ctx context.Context, v access.Viewer, track subtitle.Track) error {
	words := filter.Text{Field: "subtitles", Value: track.Words()}
	verdict, err := s.filter.Screen(ctx, v, words)
	if err != nil || verdict == "" {
		return err
	}
	return s.filter.Refuse(ctx, words)
}

// RemoveSubtitles takes a language's track, if there is one, from a video of the viewer's.
func (s *Service) RemoveSubtitles(ctx context.Context, v access.Viewer, video id.ID, language string) (*View, error) {
	if err := s.mayChangeTracks(ctx, v, video); err != nil {
		return nil, err
	}
	language, err := subtitle.ParseLanguage(language)
	if err != nil {
		return nil, err
	}
	return s.changeTracks(ctx, v, video, func(tx *db.Tx) error {
		return store.New(tx).DeleteTrack(ctx, store.DeleteTrackParams{MediaID: video, Language: language})
	})
}

func (s *Service) mayChangeTracks(ctx context.Context, v access.Viewer, video id.ID) error {
	if err := s.limits.Admit(trackChanges, v); err != nil {
		return err
	}
	m, err := s.cache.Get(ctx, video)
	switch {
	case m == nil || m.Owner != v.ID:
		return fault.ErrNotFound.Unless(err)
	case m.Purpose != Video:
		return errPurpose
	}
	return nil
}

// changeTracks locks the video, which may be deleted or given another track meanwhile.
func (s *Service) changeTracks(
	ctx context.Context, v access.Viewer, video id.ID, change func(*db.Tx) error,
) (*View, error) {
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		row, err := store.New(tx).Lock(ctx, video)
		switch {
		case err != nil || row.State == gone:
			return fault.ErrNotFound.Unless(db.OrAbsent(err, nil))
		case row.State == Pending:
			return errUnconfirmed
		}
		if err := change(tx); err != nil {
			return err
		}
		return s.cache.Invalidate(ctx, tx, video)
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, v, video)
}

// addTracks completes the videos among uploads that have just been loaded.
func (s *Service) addTracks(ctx context.Context, all map[id.ID]*Media) error {
	var videos []id.ID
	for _, m := range all {
		if m.Purpose == Video {
			videos = append(videos, m.ID)
		}
	}
	if len(videos) == 0 {
		return nil
	}
	rows, err := store.New(s.db).Tracks(ctx, videos)
	if err != nil {
		return fmt.Errorf("list the subtitles: %w", err)
	}
	for _, row := range rows {
		m := all[row.MediaID]
		m.Tracks = append(m.Tracks, Track{Language: row.Language, id: row.ID})
	}
	return nil
}

type textFile struct{ *strings.Reader }

func (textFile) Close() error { return nil }

func (s *Service) openTrack(ctx context.Context, m *Media, name string) (io.ReadSeekCloser, error) {
	i := slices.IndexFunc(m.Tracks, func(t Track) bool { return t.fileName() == name })
	if i < 0 {
		return nil, fault.ErrNotFound
	}
	vtt, err := store.New(s.db).TrackText(ctx, m.Tracks[i].id)
	if err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	return textFile{strings.NewReader(vtt)}, nil
}

// exportTracks names each file after its video, which is how players find it.
func (s *Service) exportTracks(ctx context.Context, a *takeout.Archive, folder string, m *Media) error {
	for _, t := range m.Tracks {
		vtt, err := store.New(s.db).TrackText(ctx, t.id)
		if db.IsAbsent(err) { // removed meanwhile
			continue
		}
		if err != nil {
			return fmt.Errorf("read the subtitles of video %s: %w", m.ID, err)
		}
		w, err := a.Create(folder + m.ID.String() + "." + t.Language + ".vtt")
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, vtt); err != nil {
			return err
		}
	}
	return nil
}
