package video

import (
	"math"
	"slices"
)

const (
	// burstFrames in a row are motion. Fewer that lie close together are only a clock's jitter.
	burstFrames = 10
	// maxFrameTimes are kept, which is over an hour at 60 frames a second.
	maxFrameTimes = 250_000
)

// encodingRate returns the steady rate that keeps a picture's motion. A screen recording has frames only while
// something moves, so its average says little. The frames that fill its pauses cost almost no bytes.
func encodingRate(p *stream, frameTimes []float64) float64 {
	slices.Sort(frameTimes) // they are stored in the order of decoding
	rate, peak := p.rate(), 0.0
	for i := burstFrames; i < len(frameTimes); i++ {
		span := frameTimes[i] - frameTimes[i-burstFrames]
		if span > 0 {
			peak = max(peak, burstFrames/span)
		}
	}
	if peak > 1.2*rate {
		rate = math.Round(peak)
	}
	return min(max(rate, 1), maxRate)
}
