package main

import "testing"

func TestGarbageStaysSmallBesideALargeHeap(t *testing.T) {
	for live := uint64(1 << 20); live < 1<<40; live += live / 7 {
		garbage := live * uint64(gcPercent(live)) / 100
		if garbage > max(24<<20, live/2) {
			t.Errorf("%d live bytes may gather %d of garbage", live, garbage)
		}
		// With any less, the collector would take time from requests.
		if garbage < min(live, max(23<<20, live/2)) {
			t.Errorf("%d live bytes are collected after only %d of garbage", live, garbage)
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
