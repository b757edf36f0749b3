package timeline

import (
	"container/list"
	"context"
	"slices"
	"sync"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
)

// memory is the store of a single process, which sees every event.
type memory struct {
	limits Limits
	now    func() time.Time

	mu        sync.Mutex
	timelines map[Owner]*timeline
	audiences map[Owner][]*timeline // where each member's acts go
	byUse     list.List             // of *timeline, the last read first
	weight    int
}

type timeline struct {
	owner   Owner
	sources Sources
	entries []Entry // newest first
	floor   Entry   // nothing is known of acts from this one down; zero if there are none
	readAt  time.Time
	use     *list.Element
}

func (s *memory) Read(_ context.Context, owner Owner, version int64, after page.Key, n int) (Slice, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.evict()
	t := s.timelines[owner]
	if t == nil || t.sources.Version != version {
		return Slice{}, false
	}
	t.readAt = s.now()
	s.byUse.MoveToFront(t.use)

	rest := After(t.entries, after)
	return Slice{
		Sources: t.sources, Entries: slices.Clone(rest[:min(n, len(rest))]), Short: len(rest) < n && t.floor != Entry{},
	}, true
}

func (s *memory) Rebuild(_ context.Context, owner Owner, sources Sources, newest func(int) ([]Entry, error)) error {
	entries, err := newest(s.limits.Length + 1)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.timelines[owner]; old != nil {
		s.remove(old)
	}
	t := &timeline{owner: owner, sources: sources, entries: slices.Clone(entries), readAt: s.now()}
	s.trim(t)
	t.use = s.byUse.PushFront(t)
	s.timelines[owner] = t
	s.weight += s.weigh(t)
	for _, source := range sources.Pushed {
		actor := Owner{source, owner.Kind}
		s.audiences[actor] = append(s.audiences[actor], t)
	}
	s.evict()
	return nil
}

func (s *memory) Wanted(_ context.Context, kind Kind, actors []id.ID) []bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.evict()
	wanted := make([]bool, len(actors))
	for i, actor := range actors {
		wanted[i] = len(s.audiences[Owner{actor, kind}]) > 0
	}
	return wanted
}

func (s *memory) Push(_ context.Context, kind Kind, e Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.audiences[Owner{e.Actor, kind}] {
		i, found := slices.BinarySearchFunc(t.entries, e, Compare)
		if !found && (t.floor == Entry{} || Compare(e, t.floor) < 0) {
			t.entries = slices.Insert(t.entries, i, e)
			s.trim(t)
		}
	}
}

func (s *memory) Retract(_ context.Context, actor Owner, post id.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.audiences[actor] {
		t.entries = slices.DeleteFunc(t.entries, func(e Entry) bool { return e.ID == post && e.Actor == actor.Member })
	}
}

func (s *memory) Discard(_ context.Context, actor Owner) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range slices.Clone(s.audiences[actor]) {
		s.remove(t)
	}
}

func (s *memory) Wipe() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.timelines)
	clear(s.audiences)
	s.byUse.Init()
	s.weight = 0
}

func (s *memory) trim(t *timeline) {
	if len(t.entries) > s.limits.Length {
		t.entries, t.floor = t.entries[:s.limits.Length], t.entries[s.limits.Length]
	}
}

func (s *memory) weigh(t *timeline) int {
	return s.limits.Length + len(t.sources.Pushed) + len(t.sources.Pulled)
}

// evict drops idle timelines, and the least recently read while over capacity.
func (s *memory) evict() {
	for last := s.byUse.Back(); last != nil; last = s.byUse.Back() {
		t := last.Value.(*timeline)
		if s.weight <= s.limits.Capacity && s.now().Sub(t.readAt) < s.limits.Idle {
			return
		}
		s.remove(t)
	}
}

func (s *memory) remove(t *timeline) {
	delete(s.timelines, t.owner)
	s.byUse.Remove(t.use)
	s.weight -= s.weigh(t)
	for _, source := range t.sources.Pushed {
		actor := Owner{source, t.owner.Kind}
		s.audiences[actor] = slices.DeleteFunc(s.audiences[actor], func(other *timeline) bool { return other == t })
		if len(s.audiences[actor]) == 0 {
			delete(s.audiences, actor)
		}
	}
}
