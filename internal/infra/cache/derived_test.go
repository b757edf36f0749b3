package cache_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"plaza/internal/infra/cache"
)

// sums derives the sum of "a" and "b" from a source.
type sums struct {
	*source

	derived *cache.Derived[string, int]
	now     time.Time
	made    int
	after   func() // runs once the sources are read
}

func newSums() *sums {
	s := &sums{source: plainSource(), now: time.Unix(0, 0), after: func() {}}
	s.derived = cache.NewDerived[string](s.group, "sums", 1<<20, func(int) int { return 8 },
		func() time.Time { return s.now })
	return s
}

func (s *sums) add(ctx context.Context) (int, bool, error) {
	s.made++
	a, errA := s.Get(ctx, "a")
	b, errB := s.GetMany(ctx, []string{"b"})
	s.after()
	return a + b[0], true, errors.Join(errA, errB)
}

func (s *sums) wantSum(t *testing.T, want, made int) {
	t.Helper()
	got, err := s.derived.Get(t.Context(), "sum", s.add)
	if got != want || s.made != made || err != nil {
		t.Errorf("the sum is %d, %v, and was made %d times; want %d and %d times", got, err, s.made, want, made)
	}
}

func (s *sums) change(key string, value int) {
	s.set(key, value)
	s.InvalidateLocal(key)
}

func TestADerivedValueLastsUntilOneOfItsSourcesIsInvalidated(t *testing.T) {
	s := newSums()
	s.wantSum(t, 3, 1)
	s.wantSum(t, 3, 1)
	s.change("a", 10)
	s.wantSum(t, 12, 2)
	s.change("b", 20)
	s.wantSum(t, 30, 3)
	s.set("a", 100)
	s.group.Flush()
	s.wantSum(t, 120, 4)
	s.now = s.now.Add(cache.Freshness)
	s.wantSum(t, 120, 5)
	s.wantSum(t, 120, 5)
}

func TestADerivedValueIsNotKeptIfASourceChangedWhileItWasMade(t *testing.T) {
	s := newSums()
	s.after = func() { s.change("a", 10) }
	s.wantSum(t, 3, 1)
	s.after = func() {}
	s.wantSum(t, 12, 2)
}

func TestADerivedValueFollowsTheSourcesOfAnotherThatItWasMadeFrom(t *testing.T) {
	s := newSums()
	double := func(ctx context.Context) (int, bool, error) {
		sum, err := s.derived.Get(ctx, "sum", s.add)
		return 2 * sum, true, err
	}
	for a, warm := range []bool{true, false, true} {
		s.change("a", a)
		if warm {
			s.wantSum(t, a+2, a+1)
		}
		if got, err := s.derived.Get(t.Context(), "double", double); got != 2*(a+2) || err != nil {
			t.Errorf("with a at %d, the double is %d, %v", a, got, err)
		}
	}
}
