package timeline_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/infra/redis/redistest"
	"plaza/internal/infra/timeline"
)

// Beyond what a Lua number or a score can hold.
const author, stranger id.ID = 1<<62 + 1, 1<<62 + 2

var limits = timeline.Limits{Length: 3, Capacity: 100, Idle: time.Hour}

func act(n int64) timeline.Entry { return timeline.Entry{Rank: n, ID: id.ID(n), Actor: author} }

func posts(member id.ID) timeline.Owner { return timeline.Owner{Member: member, Kind: timeline.Posts} }

func rebuild(t *testing.T, s timeline.Store, member, source id.ID, newest func() []timeline.Entry) {
	t.Helper()
	sources := timeline.Sources{Version: 1, Pushed: []id.ID{source}, Pulled: []id.ID{5}}
	err := s.Rebuild(t.Context(), posts(member), sources, func(int) ([]timeline.Entry, error) { return newest(), nil })
	if err != nil {
		t.Fatal(err)
	}
}

func follow(t *testing.T, s timeline.Store, member id.ID, newest ...timeline.Entry) {
	t.Helper()
	rebuild(t, s, member, author, func() []timeline.Entry { return newest })
}

func has(t *testing.T, s timeline.Store, member id.ID) bool {
	_, found := s.Read(t.Context(), posts(member), 1, page.Top, 1)
	return found
}

func expect(t *testing.T, s timeline.Store, short bool, want ...timeline.Entry) {
	t.Helper()
	got, found := s.Read(t.Context(), posts(1), 1, page.Top, 4)
	if !found || !slices.Equal(got.Entries, want) || got.Short != short || !slices.Equal(got.Pulled, []id.ID{5}) ||
		short && len(got.Pushed) != 1 {
		t.Errorf("got %v, want %v and short %t", got, want, short)
	}
}

func inRedis(t *testing.T, test func(*testing.T, timeline.Store)) {
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		node := site.Node(nil)
		redistest.Agree(t, node)
		test(t, timeline.New(node, limits, time.Now))
	})
}

func conform(t *testing.T, test func(*testing.T, timeline.Store)) {
	t.Run("memory", func(t *testing.T) { test(t, timeline.New(nil, limits, time.Now)) })
	inRedis(t, test)
}

func TestATimelineNeverHasAHole(t *testing.T) {
	conform(t, func(t *testing.T, s timeline.Store) {
		ctx := t.Context()
		follow(t, s, 1, act(50), act(30))
		s.Push(ctx, timeline.Posts, act(40))
		s.Push(ctx, timeline.Posts, act(40))
		s.Push(ctx, timeline.Likes, act(45))
		expect(t, s, false, act(50), act(40), act(30))

		s.Push(ctx, timeline.Posts, act(60))
		s.Retract(ctx, posts(author), 50)
		s.Push(ctx, timeline.Posts, act(10)) // there is room, but 30 would be missing before it
		expect(t, s, true, act(60), act(40))

		got, _ := s.Read(ctx, posts(1), 1, act(60).Key(), 1)
		if !slices.Equal(got.Entries, []timeline.Entry{act(40)}) || got.Short {
			t.Errorf("after the first: %v", got)
		}
		if _, found := s.Read(ctx, posts(1), 2, page.Top, 1); found {
			t.Error("a timeline outlived its version")
		}
	})
}

func TestActsGoOnlyToThoseWhoStillFollow(t *testing.T) {
	conform(t, func(t *testing.T, s timeline.Store) {
		follow(t, s, 1)
		follow(t, s, 2)
		got := s.Wanted(t.Context(), timeline.Posts, []id.ID{stranger, author})
		if !slices.Equal(got, []bool{false, true}) {
			t.Errorf("wanted: %v", got)
		}
		rebuild(t, s, 1, stranger, func() []timeline.Entry { return nil })
		s.Push(t.Context(), timeline.Posts, act(1))
		s.Discard(t.Context(), posts(author))
		if expect(t, s, false); has(t, s, 2) {
			t.Error("a discarded timeline is left")
		}
		if s.Wipe(); has(t, s, 1) {
			t.Error("a wiped timeline is left")
		}
	})
}

func TestEntriesKeepTheirOrderAndTheirNumbers(t *testing.T) {
	entry := rapid.Custom(func(t *rapid.T) timeline.Entry {
		return timeline.Entry{
			Rank: rapid.Int64Range(-1<<62, 1<<62).Draw(t, "rank"), ID: id.ID(rapid.Int64Min(1).Draw(t, "id")),
			Actor: author,
		}
	})
	conform(t, func(t *testing.T, s timeline.Store) {
		for seed := range 50 {
			entries := rapid.SliceOfNDistinct(entry, 3, 3, rapid.ID).Example(seed)
			follow(t, s, 1)
			for _, e := range entries {
				s.Push(t.Context(), timeline.Posts, e)
			}
			expect(t, s, false, slices.SortedFunc(slices.Values(entries), timeline.Compare)...)
		}
	})
}

func TestWhatAnotherNodeDoesDuringARebuildIsNotLost(t *testing.T) {
	inRedis(t, func(t *testing.T, s timeline.Store) {
		rebuild(t, s, 1, author, func() []timeline.Entry {
			if s.Push(t.Context(), timeline.Posts, act(20)); has(t, s, 1) {
				t.Error("half a timeline can be read")
			}
			return []timeline.Entry{act(10)}
		})
		expect(t, s, false, act(20), act(10))

		rebuild(t, s, 1, author, func() []timeline.Entry {
			s.Retract(t.Context(), posts(author), 10)
			return []timeline.Entry{act(10)}
		})
		if has(t, s, 1) {
			t.Error("a retracted act has come back")
		}
	})
}

func TestIdleAndLeastReadTimelinesGo(t *testing.T) {
	now := time.Unix(0, 0)
	// room for two
	s := timeline.New(nil, timeline.Limits{Length: 3, Capacity: 10, Idle: time.Hour}, func() time.Time { return now })
	wanted := func() bool { return s.Wanted(t.Context(), timeline.Posts, []id.ID{author})[0] }
	follow(t, s, 1)
	follow(t, s, 2)
	has(t, s, 1)
	follow(t, s, 3)
	if !has(t, s, 1) || has(t, s, 2) || !has(t, s, 3) || !wanted() {
		t.Error("the wrong timeline made room")
	}
	now = now.Add(time.Hour)
	if wanted() || has(t, s, 1) || has(t, s, 3) {
		t.Error("idle timelines are still kept up")
	}
}
