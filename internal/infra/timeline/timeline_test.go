package timeline_test

import (
	"slices"
	"testing"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/infra/timeline"
)

const author id.ID = 99

func act(n int64) timeline.Entry { return timeline.Entry{Rank: n, ID: id.ID(n), Actor: author} }

func posts(member id.ID) timeline.Owner { return timeline.Owner{Member: member, Kind: timeline.Posts} }

func newStore(capacity int, now *time.Time) *timeline.Store {
	return timeline.New(timeline.Limits{Length: 3, Capacity: capacity, Idle: time.Hour}, func() time.Time { return *now })
}

func follow(s *timeline.Store, member id.ID, newest ...timeline.Entry) {
	s.Put(posts(member), timeline.Sources{Version: 1, Pushed: []id.ID{author}}, newest)
}

func TestATimelineNeverHasAHole(t *testing.T) {
	t.Parallel()
	s := newStore(100, new(time.Time))
	expect := func(short bool, want ...timeline.Entry) {
		t.Helper()
		if got, _ := s.Read(posts(1), 1, page.Top, 4); !slices.Equal(got.Entries, want) || got.Short != short {
			t.Errorf("got %v, want %v and short %t", got, want, short)
		}
	}
	follow(s, 1, act(50), act(30))
	s.Push(timeline.Posts, act(40))
	s.Push(timeline.Posts, act(40))
	s.Push(timeline.Likes, act(45))
	expect(false, act(50), act(40), act(30))

	s.Push(timeline.Posts, act(60))
	s.Retract(posts(author), 50)
	s.Push(timeline.Posts, act(10)) // there is room, but 30 would be missing before it
	expect(true, act(60), act(40))

	if got, _ := s.Read(posts(1), 1, act(60).Key(), 1); !slices.Equal(got.Entries, []timeline.Entry{act(40)}) || got.Short {
		t.Errorf("after the first: %v", got)
	}
	if _, found := s.Read(posts(1), 2, page.Top, 1); found {
		t.Error("a timeline outlived its version")
	}
}

func TestIdleAndLeastReadTimelinesGo(t *testing.T) {
	t.Parallel()
	now := time.Unix(0, 0)
	s := newStore(8, &now) // room for two
	has := func(member id.ID) bool { _, found := s.Read(posts(member), 1, page.Top, 1); return found }
	follow(s, 1)
	follow(s, 2)
	has(1)
	follow(s, 3)
	if !has(1) || has(2) || !has(3) || !s.Wanted(posts(author)) {
		t.Error("the wrong timeline made room")
	}
	now = now.Add(time.Hour)
	if s.Wanted(posts(author)) || has(1) || has(3) {
		t.Error("idle timelines are still kept up")
	}
}
