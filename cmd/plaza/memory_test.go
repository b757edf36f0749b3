package main

import "testing"

func TestALargerHeapGathersLessGarbageForItsSize(t *testing.T) {
	for live, want := range map[uint64]int{0: 100, headroom: 100, headroom * 4 / 3: 75, 2 * headroom: 50, 1 << 40: 50} {
		if got := gcPercent(live); got != want {
			t.Errorf("%d live bytes: GOGC is %d, want %d", live, got, want)
		}
	}
}

func TestTheMemoryLimitStaysAboveWhatIsLive(t *testing.T) {
	if got := memoryLimit(200 << 20); got != softLimit {
		t.Errorf("with a large picture in hand, the limit is %d", got)
	}
	if got := memoryLimit(8 << 30); got < 9<<30 {
		t.Errorf("a large site gets a limit of %d", got)
	}
}
