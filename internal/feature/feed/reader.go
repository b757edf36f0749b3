package feed

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/feed/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var settingsChanges = limit.Rule{Name: "feed-settings", Count: 60, Per: 10 * time.Minute}

// Settings are a member's say in what feeds learn from them.
type Settings struct {
	ShareLikes  bool // their likes may bring posts to their followers
	KeepHistory bool // the tags that they read shape their own feed, and topics are marked unread
}

// SettingsChange sets the fields that are not nil.
type SettingsChange struct {
	ShareLikes, KeepHistory *bool
}

// reader is what is stored of a member as a reader.
type reader struct {
	Settings

	interests []interest
}

// Settings returns the viewer's settings.
func (s *Service) Settings(ctx context.Context, v access.Viewer) (Settings, error) {
	if err := v.Require(); err != nil {
		return Settings{}, err
	}
	r, err := s.readers.Get(ctx, v.ID)
	if err != nil {
		return Settings{}, err
	}
	return r.Settings, nil
}

// ChangeSettings changes the viewer's settings. Switching the history off erases it.
func (s *Service) ChangeSettings(ctx context.Context, v access.Viewer, change SettingsChange) (Settings, error) {
	return s.changeReader(ctx, v, func(r *reader) (discard bool) {
		wasKept := r.KeepHistory
		if change.ShareLikes != nil {
			r.ShareLikes = *change.ShareLikes
		}
		if change.KeepHistory != nil {
			r.KeepHistory = *change.KeepHistory
		}
		return r.KeepHistory != wasKept
	})
}

// OnHistoryCleared adds a function that erases what another feature keeps of a member's reading.
func (s *Service) OnHistoryCleared(erase func(context.Context, id.ID) error) {
	s.historyErasers = append(s.historyErasers, erase)
}

// ClearHistory erases what is kept of the viewer's reading.
func (s *Service) ClearHistory(ctx context.Context, v access.Viewer) error {
	_, err := s.changeReader(ctx, v, func(*reader) bool { return true })
	return err
}

func (s *Service) changeReader(
	ctx context.Context, v access.Viewer, change func(*reader) (discard bool),
) (settings Settings, err error) {
	if err := s.limits.Admit(settingsChanges, v); err != nil {
		return settings, err
	}
	s.reading.saving.RLock()
	defer s.reading.saving.RUnlock()
	var discarded bool
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		rows, err := store.New(tx).LockReaders(ctx, db.IDs{v.ID})
		if err != nil {
			return fmt.Errorf("lock the feed settings: %w", err)
		}
		if len(rows) == 0 { // the account was deleted meanwhile
			return fault.ErrSignIn
		}
		r, err := readerOf(rows[0])
		if err != nil {
			return err
		}
		discarded = change(r)
		if discarded {
			r.interests = nil
			tx.AfterCommit(func() { s.reading.discard(v.ID) })
		}
		settings = r.Settings
		interests, err := json.Marshal(r.interests)
		if err != nil {
			return fmt.Errorf("encode the interests: %w", err)
		}
		err = store.New(tx).UpdateReader(ctx, store.UpdateReaderParams{
			MemberID: v.ID, ShareLikes: r.ShareLikes, KeepHistory: r.KeepHistory, Interests: string(interests),
		})
		if err != nil {
			return fmt.Errorf("store the feed settings: %w", err)
		}
		return s.readers.Invalidate(ctx, tx, v.ID)
	})
	if err != nil || !discarded {
		return settings, err
	}
	for _, erase := range s.historyErasers {
		if err := erase(context.WithoutCancel(ctx), v.ID); err != nil {
			return settings, err
		}
	}
	return settings, nil
}

func readerOf(row store.Reader) (*reader, error) {
	r := &reader{Settings: Settings{ShareLikes: row.ShareLikes, KeepHistory: row.KeepHistory}}
	if err := json.Unmarshal([]byte(row.Interests), &r.interests); err != nil {
		return nil, fmt.Errorf("interests of member %s: %w", row.MemberID, err)
	}
	return r, nil
}

func (s *Service) loadReaders(ctx context.Context, ids []id.ID) (map[id.ID]*reader, error) {
	rows, err := store.New(s.db).Readers(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read readers: %w", err)
	}
	readers := make(map[id.ID]*reader, len(ids))
	untouched := &reader{Settings: Settings{ShareLikes: true, KeepHistory: true}}
	for _, member := range ids {
		readers[member] = untouched
	}
	for _, row := range rows {
		readers[row.MemberID], err = readerOf(row)
		if err != nil {
			return nil, err
		}
	}
	return readers, nil
}

func (s *Service) export(ctx context.Context, a *takeout.Archive) error {
	r, err := s.readers.Get(ctx, a.Viewer.ID)
	if err != nil {
		return err
	}
	interests := each(r.interests, func(i interest) takeout.Record {
		return takeout.Record{"tag": i.Tag, "read_at": db.Time(i.At)}
	})
	return a.WriteJSON("feed-settings.json", takeout.Record{
		"share_likes": r.ShareLikes, "keep_history": r.KeepHistory, "interests": interests,
	})
}
