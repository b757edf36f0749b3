package apptest

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Equal reports a difference between two values.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// Are reports a difference between a list and the items that it should have.
func Are[T comparable](t testing.TB, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// Contains reports whether part's presence in text is not as wanted.
func Contains(t testing.TB, text, part string, want bool) {
	t.Helper()
	if strings.Contains(text, part) != want {
		t.Errorf("%q is present: %t, want %t, in %.600q", part, !want, want, text)
	}
}

// Together runs fn(0) to fn(n-1) at the same moment, and waits for them.
func Together(n int, fn func(i int)) {
	start := make(chan struct{})
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() {
			<-start
			fn(i)
		})
	}
	close(start)
	running.Wait()
}

// Race sends n requests at the same moment, and counts the answers by status.
func Race(n int, send func(i int) *Response) map[int]int {
	statuses := make([]int, n)
	Together(n, func(i int) { statuses[i] = send(i).Status })
	tally := map[int]int{}
	for _, status := range statuses {
		tally[status]++
	}
	return tally
}
