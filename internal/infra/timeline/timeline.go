// Package timeline keeps, in bounded memory, capped lists of what the people
// whom a member follows have done. A timeline is a copy: its reader rebuilds it
// from SQL whenever it is missing.
package timeline

import (
	"cmp"
	"container/list"
	"slices"
	"sync"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
)

// Kind is the sort of activity that a timeline holds.
type Kind uint8

// The kinds of activity.
const (
	Posts Kind = iota
	Likes
	Comments
)

// Entry is one act: its time, the post that it concerns, and who did it.
type Entry struct {
	Rank  int64
	ID    id.ID
	Actor id.ID
}

// Key returns the entry's place in a list of posts.
func (e Entry) Key() page.Key { return page.Key{Rank: e.Rank, ID: e.ID} }

// Compare orders entries from the newest down.
func Compare(a, b Entry) int {
	return cmp.Or(page.Compare(a.Key(), b.Key()), cmp.Compare(b.Actor, a.Actor))
}

// After returns the part of an ordered list that follows key.
func After(entries []Entry, key page.Key) []Entry {
	start, _ := slices.BinarySearchFunc(entries, Entry{Rank: key.Rank, ID: key.ID}, Compare)
	return entries[start:]
}

// Owner names a timeline, or the acts of one member that feed timelines.
type Owner struct {
	Member id.ID
	Kind   Kind
}

// Sources are the people behind a timeline, as of one version of its owner's
// follows. Only the acts of Pushed are in it; those of Pulled, who have too
// many followers to push to, its reader fetches.
type Sources struct {
	Version        int64
	Pushed, Pulled []id.ID
}

// Limits bound a Store.
type Limits struct {
	Length   int           // entries in one timeline
	Capacity int           // entries and sources in all of them
	Idle     time.Duration // how long an unread timeline is kept up
}

// Store holds the timelines of the members who have read lately.
type Store struct {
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

// New returns an empty store.
func New(limits Limits, now func() time.Time) *Store {
	return &Store{limits: limits, now: now, timelines: map[Owner]*timeline{}, audiences: map[Owner][]*timeline{}}
}

// Length is how many entries a timeline holds.
func (s *Store) Length() int { return s.limits.Length }

// Slice is part of a timeline.
type Slice struct {
	Sources

	Entries []Entry
	// Short says that the timeline ended before as many entries as were asked
	// for, though older acts exist.
	Short bool
}

// Read returns up to n entries that follow after, if there is a timeline for
// this version of the member's follows.
func (s *Store) Read(owner Owner, version int64, after page.Key, n int) (Slice, bool) {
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
	return Slice{Sources: t.sources, Entries: slices.Clone(rest[:min(n, len(rest))]), Short: len(rest) < n && t.floor != Entry{}}, true
}

// Put starts a timeline from the newest acts of its pushed sources: all that
// there are, or more than Length of them.
func (s *Store) Put(owner Owner, sources Sources, newest []Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.timelines[owner]; old != nil {
		s.remove(old)
	}
	t := &timeline{owner: owner, sources: sources, entries: slices.Clone(newest), readAt: s.now()}
	s.trim(t)
	t.use = s.byUse.PushFront(t)
	s.timelines[owner] = t
	s.weight += s.weigh(t)
	for _, source := range sources.Pushed {
		actor := Owner{source, owner.Kind}
		s.audiences[actor] = append(s.audiences[actor], t)
	}
	s.evict()
}

// Wanted reports whether a member's acts go to any timeline.
func (s *Store) Wanted(actor Owner) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.evict()
	return len(s.audiences[actor]) > 0
}

// Push adds an act to the timelines of its actor's followers, once.
func (s *Store) Push(kind Kind, e Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.audiences[Owner{e.Actor, kind}] {
		if i, found := slices.BinarySearchFunc(t.entries, e, Compare); !found && Compare(e, t.floor) < 0 {
			t.entries = slices.Insert(t.entries, i, e)
			s.trim(t)
		}
	}
}

// Retract removes a member's acts on a post from their followers' timelines.
func (s *Store) Retract(actor Owner, post id.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.audiences[actor] {
		t.entries = slices.DeleteFunc(t.entries, func(e Entry) bool { return e.ID == post && e.Actor == actor.Member })
	}
}

// Discard drops the timelines that a member's acts go to.
func (s *Store) Discard(actor Owner) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range slices.Clone(s.audiences[actor]) {
		s.remove(t)
	}
}

// Wipe drops every timeline.
func (s *Store) Wipe() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.timelines)
	clear(s.audiences)
	s.byUse.Init()
	s.weight = 0
}

func (s *Store) trim(t *timeline) {
	if len(t.entries) > s.limits.Length {
		t.entries, t.floor = t.entries[:s.limits.Length], t.entries[s.limits.Length]
	}
}

func (s *Store) weigh(t *timeline) int {
	return s.limits.Length + len(t.sources.Pushed) + len(t.sources.Pulled)
}

// evict drops idle timelines, and the least recently read while over capacity.
func (s *Store) evict() {
	for last := s.byUse.Back(); last != nil; last = s.byUse.Back() {
		t := last.Value.(*timeline)
		if s.weight <= s.limits.Capacity && s.now().Sub(t.readAt) < s.limits.Idle {
			return
		}
		s.remove(t)
	}
}

func (s *Store) remove(t *timeline) {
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
