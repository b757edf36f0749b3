package main

import "testing"

func TestALargerHeapGathersLessGarbageForItsSize(t *testing.T) {
	for live, want := range map[uint64]int{0: 100, headroom: 100, headroom * 4 / 3: 75, 2 * headroom: 50, 1 << 40: 50} {
		if got := gcPercent(live); got != want {
			t.Errorf("%d live bytes: GOGC is %d, want %d", live, got, want)
		}
	}
}
