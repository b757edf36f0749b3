package cache_test

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
	"plaza/internal/infra/redis/redistest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction(redistest.Lingering)) }

// source stands for SQL, with a cache in front of it.
type source struct {
	cache.Cache[string, int]

	group *cache.Group

	mu     sync.Mutex
	values map[string]int
	loads  [][]string
	during func() error // runs in each load, after the values were read
}

func newSource(spec cache.Spec[string, int]) *source {
	s := &source{group: &cache.Group{}, values: map[string]int{"a": 1, "b": 2, "c": 3}}
	spec.Name, spec.Capacity, spec.Load = "test", max(spec.Capacity, 100), s.load
	s.Cache = cache.New(s.group, spec)
	return s
}

func plainSource() *source { return newSource(cache.Spec[string, int]{}) }

func (s *source) load(ctx context.Context, keys []string) (map[string]int, error) {
	s.mu.Lock()
	values, during := maps.Clone(s.values), s.during
	s.loads = append(s.loads, slices.Sorted(slices.Values(keys)))
	s.mu.Unlock()
	maps.DeleteFunc(values, func(key string, _ int) bool { return !slices.Contains(keys, key) })
	if during != nil {
		if err := during(); err != nil {
			return nil, err
		}
	}
	return values, ctx.Err()
}

func (s *source) set(key string, value int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.values[key] = value
}

func (s *source) setDuring(during func() error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.during = during
}

// stall makes loads wait until the returned function is called.
func (s *source) stall() (release func()) {
	gate := make(chan struct{})
	s.setDuring(func() error { <-gate; return nil })
	return func() { close(gate) }
}

func (s *source) want(t *testing.T, key string, want int) {
	t.Helper()
	if got, err := s.Get(t.Context(), key); got != want || err != nil {
		t.Errorf("%s is %d, %v; want %d", key, got, err, want)
	}
}

func (s *source) wantMany(t *testing.T, keys []string, want ...int) {
	t.Helper()
	if got, err := s.GetMany(t.Context(), keys); !slices.Equal(got, want) || err != nil {
		t.Errorf("%v are %v, %v; want %v", keys, got, err, want)
	}
}

func (s *source) wantLoads(t *testing.T, want ...[]string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.EqualFunc(s.loads, want, slices.Equal) {
		t.Errorf("loaded %v, want %v", s.loads, want)
	}
}

func TestGetManyLoadsWhatIsMissingAtOnceAndKeepsTheOrder(t *testing.T) {
	s := plainSource()
	s.want(t, "b", 2)
	s.wantMany(t, []string{"c", "none", "b", "a", "c"}, 3, 0, 2, 1, 3)
	s.wantMany(t, []string{"none", "a"}, 0, 1)
	s.wantMany(t, nil)
	s.wantLoads(t, []string{"b"}, []string{"a", "c", "none"})

	if got, want := s.group.Stats()[0], (cache.Stats{Name: "test", Entries: 4, Reads: 8, Loads: 4}); got != want {
		t.Errorf("stats are %+v, want %+v", got, want)
	}
}

func TestConcurrentMissesShareOneLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := plainSource()
		release := s.stall()
		var readers sync.WaitGroup
		for range 20 {
			readers.Go(func() { s.want(t, "a", 1) })
		}
		synctest.Wait()
		readers.Go(func() { s.wantMany(t, []string{"a", "b"}, 1, 2) })
		synctest.Wait()
		release()
		readers.Wait()
		s.wantLoads(t, []string{"a"}, []string{"b"})
	})
}

func TestOnlyAnImmutableValueOutlastsFreshness(t *testing.T) {
	for immutable, later := range map[bool]int{false: 10, true: 1} {
		synctest.Test(t, func(t *testing.T) {
			s := newSource(cache.Spec[string, int]{Immutable: immutable})
			s.wantMany(t, []string{"a", "new"}, 1, 0)
			s.set("a", 10)
			s.set("new", 20)

			time.Sleep(cache.Freshness - time.Second) // the bubble's clock
			s.wantMany(t, []string{"a", "new"}, 1, 0)
			time.Sleep(time.Second + time.Millisecond)
			s.wantMany(t, []string{"a", "new"}, later, 20)
		})
	}
}

func TestConcurrentChangeDisownsASlowLoad(t *testing.T) {
	for name, outdate := range map[string]func(*source){
		"Drop":  func(s *source) { s.InvalidateLocal("a") },
		"Flush": func(s *source) { s.group.Flush() },
	} {
		for read, slowRead := range map[string]func(context.Context, *source) error{
			"Get": func(ctx context.Context, s *source) error { _, err := s.Get(ctx, "a"); return err },
			"GetMany": func(ctx context.Context, s *source) error {
				_, err := s.GetMany(ctx, []string{"a", "b"})
				return err
			},
		} {
			for order, readMeanwhile := range map[string]bool{"alone": false, "after a newer load": true} {
				t.Run(name+" "+read+" "+order, func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						s := plainSource()
						release := s.stall()
						slow := make(chan error)
						go func() { slow <- slowRead(t.Context(), s) }()
						synctest.Wait()

						s.setDuring(nil)
						s.set("a", 10)
						outdate(s)
						if readMeanwhile {
							s.want(t, "a", 10)
						}
						release()
						if err := <-slow; err != nil {
							t.Error(err)
						}
						s.want(t, "a", 10)
					})
				})
			}
		}
	}
}

// Likes on a popular post can come faster than its card loads.
func TestAKeyThatChangesDuringEveryLoadCanStillBeRead(t *testing.T) {
	s := plainSource()
	changes := 0
	s.setDuring(func() error {
		s.InvalidateLocal("a")
		if changes++; changes > 100 {
			return errors.New("still loading after 100 changes")
		}
		return nil
	})
	s.want(t, "a", 1)
	s.wantMany(t, []string{"a", "b"}, 1, 2)
	s.wantLoads(t, []string{"a"}, []string{"a", "b"})
}

func TestConcurrentReadersNeverSeeLessThanWasAcknowledged(t *testing.T) {
	s := plainSource()
	var acknowledged atomic.Int64
	const last = 2000
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for floor := int64(0); floor < last; {
				floor = acknowledged.Load()
				if got, err := s.GetMany(t.Context(), []string{"a", "b"}); err != nil || int64(got[0]) < floor {
					t.Errorf("read %v, %v after %d was acknowledged", got, err, floor)
					return
				}
			}
		})
	}
	for n := 1; n <= last; n++ {
		s.set("a", n)
		if n%10 == 0 {
			s.group.Flush()
		} else {
			s.InvalidateLocal("a")
		}
		acknowledged.Store(int64(n))
		s.want(t, "a", n)
	}
	all.Wait()
}

func TestAnErrorIsNotCached(t *testing.T) {
	s := plainSource()
	down := errors.New("down")
	s.setDuring(func() error { return down })
	if _, err := s.Get(t.Context(), "a"); !errors.Is(err, down) {
		t.Errorf("Get: %v", err)
	}
	if _, err := s.GetMany(t.Context(), []string{"a", "b"}); !errors.Is(err, down) {
		t.Errorf("GetMany: %v", err)
	}
	s.setDuring(nil)
	s.wantMany(t, []string{"a", "b"}, 1, 2)
}

func TestConcurrentReaderSurvivesTheOneWhoStartedTheLoadLeaving(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := plainSource()
		release := s.stall()
		ctx, leave := context.WithCancel(t.Context())
		results := make(chan error, 2)
		for range 2 {
			go func() { _, err := s.Get(ctx, "a"); results <- err }()
			synctest.Wait()
		}
		go s.want(t, "a", 1)
		leave()
		if err := <-results; !errors.Is(err, context.Canceled) {
			t.Errorf("the reader who only waited got %v", err)
		}
		release()
		synctest.Wait()
		s.wantLoads(t, []string{"a"})
	})
}

func TestConcurrentReaderIsNotLeftWaitingByAPanic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := plainSource()
		gate := make(chan struct{})
		s.setDuring(func() error { <-gate; panic("bad load") })
		results := make(chan error, 2)
		for range 2 {
			go func() { _, err := s.Get(t.Context(), "a"); results <- err }()
		}
		synctest.Wait()
		close(gate)
		for range 2 {
			if <-results == nil {
				t.Error("a reader got no error")
			}
		}
		s.setDuring(nil)
		s.want(t, "a", 1)
	})
}

func TestSizeIsBounded(t *testing.T) {
	for name, spec := range map[string]cache.Spec[int, int]{
		"by entries": {Capacity: 50},
		"by weight":  {Capacity: 50_000, Weigh: func(int) int { return 1000 }},

		"immutable, by entries": {Immutable: true, Capacity: 50},
		"immutable, by weight":  {Immutable: true, Capacity: 50_000, Weigh: func(int) int { return 1000 }},
	} {
		synctest.Test(t, func(t *testing.T) {
			group := &cache.Group{}
			spec.Load = cache.Each(func(_ context.Context, key int) (int, error) { return key, nil })
			c := cache.New(group, spec)
			for key := range 2000 {
				if got, err := c.Get(t.Context(), key); got != key || err != nil {
					t.Fatal(got, err)
				}
			}
			if n := group.Stats()[0].Entries; n == 0 || n > 50 {
				t.Errorf("%s: %d entries, want 1 to 50", name, n)
			}
		})
	}
}

func TestEachTakesNoRowsForAbsence(t *testing.T) {
	down := errors.New("down")
	load := cache.Each(func(_ context.Context, key string) (int, error) {
		return 1, map[string]error{"absent": sql.ErrNoRows, "broken": down}[key]
	})
	if got, err := load(t.Context(), []string{"a", "absent"}); !maps.Equal(got, map[string]int{"a": 1}) || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := load(t.Context(), []string{"a", "broken"}); !errors.Is(err, down) {
		t.Errorf("got %v", err)
	}
}

func TestForgetActsOnlyOnCommitAndAnnouncesOnce(t *testing.T) {
	database := dbtest.Open(t, dbtest.Options(t, new(dbtest.Clock)))
	s := plainSource()
	announced := 0
	s.group.Announce = func(context.Context, *db.Tx) error { announced++; return nil }
	s.wantMany(t, []string{"a", "b", "c"}, 1, 2, 3)
	for _, key := range []string{"a", "b", "c"} {
		s.set(key, 10)
	}

	for _, outcome := range []error{errors.New("rolled back"), nil} {
		announced = 0
		err := database.Write(t.Context(), func(tx *db.Tx) error {
			err := errors.Join(s.Invalidate(t.Context(), tx, "a"), s.Invalidate(t.Context(), tx, "b"), outcome)
			s.wantMany(t, []string{"a", "b"}, 1, 2)
			return err
		})
		if !errors.Is(err, outcome) || announced != 1 {
			t.Errorf("%v, announced %d times", err, announced)
		}
	}
	s.wantMany(t, []string{"a", "b", "c"}, 10, 10, 3)
}

func TestForgetDisownsALoadThatReadBeforeTheCommit(t *testing.T) {
	database := dbtest.Open(t, dbtest.Options(t, new(dbtest.Clock)))
	for _, keys := range [][]string{{"a"}, {"a", "b"}} {
		s := plainSource()
		s.setDuring(func() error {
			s.setDuring(nil)
			s.set("a", 10)
			return database.Write(t.Context(), func(tx *db.Tx) error { return s.Invalidate(t.Context(), tx, "a") })
		})
		if _, err := s.GetMany(t.Context(), keys); err != nil {
			t.Fatal(err)
		}
		s.want(t, "a", 10)
	}
}
