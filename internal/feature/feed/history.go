package feed

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/feed/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
)

const (
	// MaxInterests is how many of the tags read last shape a member's feed.
	MaxInterests = 12
	// SavePeriod is how often SaveHistory should run, and so what a crash can lose.
	SavePeriod = time.Second

	// maxUnsaved members can have unsaved reading. More is dropped, since
	// opening a post must never wait for it.
	maxUnsaved = 50_000
	saveBatch  = 100
)

// interest is a tag that a member has read, and when they last did.
type interest struct {
	Tag string `json:"tag"` // its key
	At  int64  `json:"at"`
}

// openedPost is a post that was opened. Its tags are folded only when needed.
type openedPost struct {
	card *post.Card
	at   int64
}

// historyBuffer buffers what members have opened since the last save.
type historyBuffer struct {
	// saving keeps a save from bringing back a history that is being erased.
	saving sync.RWMutex

	mu      sync.Mutex
	unsaved map[id.ID][]*openedPost // oldest first; appended to, never overwritten
}

// Opened notes that the viewer has opened someone else's post.
func (s *Service) Opened(v access.Viewer, p *post.Post) {
	if !v.SignedIn() || v.ID == p.Author || len(p.Tags) == 0 {
		return
	}
	r, latest := &s.reading, &openedPost{card: p.Card, at: s.db.Now().UnixMilli()}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unsaved == nil {
		r.unsaved = map[id.ID][]*openedPost{}
	}
	if before, known := r.unsaved[v.ID]; known || len(r.unsaved) < maxUnsaved {
		r.unsaved[v.ID] = append(before[max(0, len(before)-MaxInterests):], latest)
	}
}

// Interests returns the keys of the tags that the viewer has read lately, the
// latest first.
func (s *Service) Interests(ctx context.Context, v access.Viewer) ([]string, error) {
	if err := v.Require(); err != nil {
		return nil, err
	}
	// The buffer first: a save empties it only after the database has it all.
	s.reading.mu.Lock()
	unsaved := s.reading.unsaved[v.ID]
	s.reading.mu.Unlock()
	r, err := s.readers.Get(ctx, v.ID)
	if err != nil || !r.KeepHistory {
		return nil, err
	}
	return each(merge(interestsOf(unsaved), r.interests, s.recently()), func(i interest) string { return i.Tag }), nil
}

func interestsOf(openings []*openedPost) (latestFirst []interest) {
	for _, o := range slices.Backward(openings) {
		for _, tag := range o.card.Tags {
			latestFirst = append(latestFirst, interest{Tag: post.TagKey(tag), At: o.at})
		}
	}
	return latestFirst
}

// merge returns the latest interests since a time, each tag once.
func merge(newer, older []interest, since int64) (merged []interest) {
	all := slices.Concat(newer, older)
	slices.SortStableFunc(all, func(a, b interest) int { return cmp.Compare(b.At, a.At) })
	for _, i := range all {
		if i.At >= since && len(merged) < MaxInterests &&
			!slices.ContainsFunc(merged, func(m interest) bool { return m.Tag == i.Tag }) {
			merged = append(merged, i)
		}
	}
	return merged
}

// SaveHistory writes the buffered reading. What fails stays for the next time.
func (s *Service) SaveHistory(ctx context.Context) error {
	s.reading.mu.Lock()
	members := slices.Sorted(maps.Keys(s.reading.unsaved))
	s.reading.mu.Unlock()
	for batch := range slices.Chunk(members, saveBatch) {
		if err := s.saveHistories(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) saveHistories(ctx context.Context, members []id.ID) error {
	r := &s.reading
	r.saving.Lock()
	defer r.saving.Unlock()
	r.mu.Lock()
	openings := each(members, func(member id.ID) []*openedPost { return r.unsaved[member] })
	r.mu.Unlock()

	read := make(map[id.ID][]interest, len(members))
	for i, member := range members {
		read[member] = interestsOf(openings[i])
	}
	err := s.db.Write(ctx, func(tx *db.Tx) error { return s.addInterests(ctx, tx, members, read) })
	if err != nil {
		return err
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	for i, member := range members {
		// What was opened meanwhile keeps the rest with it; saving twice is harmless.
		if slices.Equal(r.unsaved[member], openings[i]) {
			delete(r.unsaved, member)
		}
	}
	return nil
}

// setInterests takes a JSON object from members' ids to their lists, which sqlc would type as db.IDs.
const setInterests = `INSERT INTO readers (member_id, interests)
	SELECT CAST(j.key AS BIGINT), CAST(j.value AS TEXT) FROM json_each($1) j WHERE TRUE
	ON CONFLICT (member_id) DO UPDATE SET interests = excluded.interests`

// addInterests takes two statements for all the members, or a viral post would cost two for each reader.
func (s *Service) addInterests(ctx context.Context, tx *db.Tx, members []id.ID, read map[id.ID][]interest) error {
	rows, err := store.New(tx).LockReaders(ctx, members)
	if err != nil {
		return fmt.Errorf("lock readers: %w", err)
	}
	merged, since := make(map[string][]interest, len(rows)), s.recently()
	for _, row := range rows {
		stored, err := readerOf(row)
		if err != nil {
			return err
		}
		if all := merge(read[row.MemberID], stored.interests, since); stored.KeepHistory && len(all) > 0 {
			merged[row.MemberID.String()] = all
		}
	}
	byMember, err := json.Marshal(merged)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, setInterests, string(byMember)); err != nil {
		return err
	}
	return s.readers.Invalidate(ctx, tx, members...)
}

func (r *historyBuffer) discard(member id.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.unsaved, member)
}
