package picture

import (
	"context"
	"errors"
	"image"
	"runtime/debug"

	"plaza/internal/core/fault"
)

const (
	// MaxMemory is what one image may need. It leaves part of the budget to other work.
	MaxMemory = 200 << 20
	// collectAbove is the cost from which garbage is worth collecting after each step.
	collectAbove = 16 << 20
)

// ErrMemory refuses an image that is within the other limits, but stored in a way that is costly to read.
var ErrMemory = fault.New(fault.TooLarge, "image_too_much_memory",
	"Reading this {width} × {height} image would take {need} MB of memory, and the limit is {max} MB. "+
		"Save it as an ordinary JPEG, or scale it down.").With("max", MaxMemory>>20)

// footprint is what a header tells of the memory that an image needs.
type footprint struct {
	size    image.Point // once decoded
	decoded int64       // the bytes of the decoded image
	working int64       // what the decoder holds besides, the file included
	opaque  bool        // it is known to have no transparency
}

// cost is the peak over decoding and the steps of render, each of which holds only its input and its output.
func (j *job) cost(f footprint, s *still) int64 {
	peak := f.decoded + f.working
	source := f.decoded
	if s != nil {
		if s.profileFor("CMYK") || s.profileFor("GRAY") { // these are converted at full size, to 16 bits at most
			source = 8 * area(f.size)
			peak = max(peak, f.decoded+source)
		}
		depth := int64(4)
		if f.opaque {
			depth = 3
		}
		main := turned(j.sizes(f.size, s.orientation)[0], s.orientation)
		narrowed := depth * area(image.Pt(main.X, f.size.Y))
		if main == f.size { // it is only copied
			narrowed = 4 * area(main)
		}
		peak = max(peak, source+narrowed, narrowed+4*area(main), 2*4*area(main))
	}
	return peak
}

// reserve takes an image's memory from the budget, or refuses it. s is nil for an animation, which is not scaled.
func (j *job) reserve(ctx context.Context, f footprint, s *still) (err error) {
	cost := j.cost(f, s)
	if cost > MaxMemory || !j.memory.Fits(cost) {
		return ErrMemory.With("width", f.size.X).With("height", f.size.Y).With("need", cost>>20+1)
	}
	j.large = j.large || cost > collectAbove
	j.release, err = j.acquire(ctx, cost)
	return err
}

// acquire waits for a share of the budget for as long as the upload's caller does.
func (j *job) acquire(ctx context.Context, bytes int64) (release func(), err error) {
	for {
		release, err = j.memory.Acquire(ctx, bytes)
		if !errors.Is(err, fault.ErrBusy) {
			return release, err
		}
	}
}

// collect returns the last step's garbage to the system, so that it does not add to the next step's peak.
func (j *job) collect() {
	if j.large {
		debug.FreeOSMemory()
	}
}

func area(size image.Point) int64 { return int64(size.X) * int64(size.Y) }
