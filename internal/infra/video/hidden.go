package video

import (
	"context"
	"strconv"
	"strings"

	"github.com/abema/go-mp4"

	"plaza/internal/infra/isobox"
)

// A clip that is trimmed without encoding it again keeps what was cut, behind an edit list that tells players to skip
// it. A copy of such a track would publish the cut.

// Every AAC track hides the encoder's warm-up, which is no part of the recording.
const (
	warmUpPackets = 3
	warmUpSeconds = 0.15
)

// readPackets notes which tracks of a clip have packets that a player skips, and when its frames are shown.
func (t *tools) readPackets(ctx context.Context, path string, c *clip) error {
	skipped, picture := map[string]int{}, strconv.Itoa(c.picture.Index) // by track
	count := &lineWriter{each: func(line string) {
		fields := strings.Split(line, ",") // such as "0,1.500000,KD", where the flag D means discarded
		switch {
		case len(fields) < 3:
		case strings.Contains(fields[2], "D"):
			skipped[fields[0]]++
		case fields[0] == picture && len(c.frameTimes) < maxFrameTimes:
			c.frameTimes = append(c.frameTimes, number(fields[1]))
		}
	}}
	args := strings.Fields("-v error -of csv=p=0 -show_entries packet=stream_index,pts_time,flags")
	args = append(args, input(path)...)
	err := run(ctx, quickLimit, count, t.ffprobe, args...)
	if err != nil {
		return err
	}
	c.hidesPicture = skipped[picture] > 0
	c.hidesSound = c.sound != nil && skipped[strconv.Itoa(c.sound.Index)] > warmUpPackets
	return nil
}

// checkEdits refuses a track whose edit list leaves samples out. ticks is the length of all its samples.
func (t *track) checkEdits(times mp4.Stts, ticks, timescale, movieTimescale float64) error {
	edits := isobox.Find(t.source, "edts")
	if isobox.Find(edits, "elst") == nil || len(times.Entries) == 0 {
		return nil
	}
	var list mp4.Elst
	err := parse(edits, &list)
	if err != nil {
		return err
	}
	var delay float64 // of the first frame, in a track whose frames are reordered
	var offsets mp4.Ctts
	if parse(isobox.Find(t.source, "mdia", "minf", "stbl"), &offsets) == nil && len(offsets.Entries) > 0 {
		delay = float64(offsets.GetSampleOffset(0))
	}
	// Less than a frame hides none. Writers round the end more loosely than the start.
	slack := warmUpSeconds * timescale
	startSlack, endSlack := slack, max(slack, float64(times.Entries[len(times.Entries)-1].SampleDelta))
	if t.handler == "vide" {
		startSlack = float64(times.Entries[0].SampleDelta) - 1
	}
	shown := 0
	for i := range list.Entries {
		if list.GetMediaTime(i) < 0 { // a pause
			continue
		}
		shown++
		start := float64(list.GetMediaTime(i)) - delay
		length := float64(list.GetSegmentDuration(i)) / movieTimescale * timescale
		if shown > 1 || start > max(startSlack, 0) || length > 0 && ticks-start-length > endSlack {
			return ErrTrimmed
		}
	}
	if shown == 0 && len(list.Entries) > 0 {
		return ErrTrimmed
	}
	return nil
}
