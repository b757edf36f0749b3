package video

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/abema/go-mp4"

	"plaza/internal/infra/isobox"
)

// track is the picture or the sound of an MP4.
type track struct {
	source        []byte // the body of its trak box
	handler       string // "vide" or "soun"
	codec         []byte // its sample entry, cleaned
	width, height int    // as displayed
	duration      time.Duration
	chunks        []chunk
	lengthBytes   int // before each unit of H.264; 0 for sound
}

// chunk is a run of samples, with its places in the old file and the new.
type chunk struct {
	from, to, size int64
	lengthBytes    int // its track's
}

// readTracks returns the picture, and then the sound if there is any.
func readTracks(moov []byte, timescale uint32, fileSize int64) (tracks []*track, err error) {
	for _, handler := range []string{"vide", "soun"} {
		source := chooseTrack(moov, handler)
		if source != nil {
			tracks = append(tracks, &track{source: source, handler: handler})
		}
	}
	switch {
	case len(tracks) == 0:
		return nil, ErrDamaged
	case tracks[0].handler != "vide":
		return nil, ErrSoundOnly
	case isobox.Find(moov, "mvex") != nil: // fragmented
		return nil, ErrNeedsFFmpeg
	}
	dropSharedPause(moov, tracks)
	for _, t := range tracks {
		if err := t.read(timescale, fileSize); err != nil {
			return nil, err
		}
	}
	return tracks, nil
}

// chooseTrack returns the first track of a kind that is enabled, as players do, or else the first, or nil.
func chooseTrack(moov []byte, handler string) (first []byte) {
	for _, box := range isobox.Split(moov) {
		h := isobox.Find(box.Body, "mdia", "hdlr")
		if box.Type != "trak" || len(h) < 12 || string(h[8:12]) != handler {
			continue
		}
		header := isobox.Find(box.Body, "tkhd")
		if len(header) > 3 && header[3]&1 != 0 {
			return box.Body
		}
		if first == nil {
			first = box.Body
		}
	}
	return first
}

func (t *track) read(movieTimescale uint32, fileSize int64) error {
	table := isobox.Find(t.source, "mdia", "minf", "stbl")
	var header mp4.Tkhd
	var media mp4.Mdhd
	var times mp4.Stts
	if err := t.readCodec(table); err != nil {
		return err
	}
	if err := parse(t.source, &header); err != nil {
		return err
	}
	if err := parse(isobox.Find(t.source, "mdia"), &media); err != nil {
		return err
	}
	if err := parse(table, &times); err != nil {
		return err
	}
	if media.Timescale == 0 || movieTimescale == 0 {
		return ErrDamaged
	}
	var ticks float64
	for _, run := range times.Entries {
		ticks += float64(run.SampleCount) * float64(run.SampleDelta)
	}
	t.duration = seconds(ticks / float64(media.Timescale))
	err := t.checkEdits(times, ticks, float64(media.Timescale), float64(movieTimescale))
	if err != nil {
		return err
	}
	if edited := float64(header.GetDuration()); edited > 0 && isobox.Find(t.source, "edts") != nil {
		t.duration = max(seconds(edited/float64(movieTimescale)), t.duration-time.Second) // it may start with a pause
	}
	if t.handler == "vide" && header.Width>>16 > 0 && header.Height>>16 > 0 {
		t.width, t.height = int(header.Width>>16), int(header.Height>>16)
	}
	if header.Matrix[0] == 0 && header.Matrix[4] == 0 { // a quarter turn
		t.width, t.height = t.height, t.width
	}
	return t.readChunks(table, fileSize)
}

// readCodec accepts 8-bit H.264 and AAC.
func (t *track) readCodec(table []byte) error {
	const visualFields, audioFields = 78, 28 // the bytes before an entry's own boxes
	list := isobox.Find(table, "stsd")
	entries := isobox.Split(list[min(8, len(list)):])
	if len(entries) != 1 {
		return ErrNeedsFFmpeg
	}
	switch kind, body := entries[0].Type, entries[0].Body; {
	case t.handler == "vide" && kind == "avc1" && len(body) > visualFields:
		const baseline, main, high = 66, 77, 100
		config := isobox.Find(body[visualFields:], "avcC")
		if len(config) < 5 || !slices.Contains([]byte{baseline, main, high}, config[1]) {
			return ErrNeedsFFmpeg
		}
		t.lengthBytes = 1 + int(config[4]&3)
		t.width, t.height = int(binary.BigEndian.Uint16(body[24:])), int(binary.BigEndian.Uint16(body[26:]))
		if int64(t.width)*int64(t.height) > MaxPixels {
			return ErrPixels
		}
		fields := slices.Clone(body[:visualFields])
		clear(fields[8:24])  // the vendor
		clear(fields[42:74]) // the name of the encoder
		t.codec = isobox.Join(kind, fields, isobox.Only(body[visualFields:], "avcC", "pasp", "colr", "clap"))
		// QuickTime has versions 1 and 2
	case t.handler == "soun" && kind == "mp4a" && len(body) > audioFields && body[9] == 0:
		var config mp4.Esds
		if parse(body[audioFields:], &config) != nil || !slices.ContainsFunc(config.Descriptors, isAAC) {
			return ErrNeedsFFmpeg
		}
		t.codec = isobox.Join(kind, body[:audioFields], isobox.Only(body[audioFields:], "esds"))
	default:
		return ErrNeedsFFmpeg
	}
	return nil
}

func isAAC(d mp4.Descriptor) bool {
	const mpeg4Audio, mpeg2LowComplexity = 0x40, 0x67
	c := d.DecoderConfigDescriptor
	return c != nil && (c.ObjectTypeIndication == mpeg4Audio || c.ObjectTypeIndication == mpeg2LowComplexity)
}

// readChunks works out where the samples lie, and refuses tables that disagree or point beyond the file.
func (t *track) readChunks(table []byte, fileSize int64) error {
	var runs mp4.Stsc
	var sizes mp4.Stsz
	places, err := readPlaces(table)
	if err != nil {
		return err
	}
	if err := parse(table, &runs); err != nil {
		return err
	}
	if err := parse(table, &sizes); err != nil {
		return err
	}
	var sample, perChunk uint64
	for i, place := range places {
		if len(runs.Entries) > 0 && int(runs.Entries[0].FirstChunk) == i+1 {
			perChunk, runs.Entries = uint64(runs.Entries[0].SamplesPerChunk), runs.Entries[1:]
		}
		if sample+perChunk > uint64(sizes.SampleCount) {
			return ErrDamaged
		}
		size := perChunk * uint64(sizes.SampleSize)
		if sizes.SampleSize == 0 {
			for _, one := range sizes.EntrySize[sample : sample+perChunk] {
				size += uint64(one)
			}
		}
		if place > uint64(fileSize) || size > uint64(fileSize)-place {
			return ErrTruncated
		}
		sample += perChunk
		t.chunks = append(t.chunks, chunk{from: int64(place), size: int64(size), lengthBytes: t.lengthBytes})
	}
	if sample != uint64(sizes.SampleCount) || sample == 0 && t.handler == "vide" {
		return ErrDamaged
	}
	return nil
}

func readPlaces(table []byte) (places []uint64, err error) {
	if isobox.Find(table, "co64") != nil {
		var wide mp4.Co64
		err = parse(table, &wide)
		return wide.ChunkOffset, err
	}
	var narrow mp4.Stco
	if err := parse(table, &narrow); err != nil {
		return nil, err
	}
	for _, place := range narrow.ChunkOffset {
		places = append(places, uint64(place))
	}
	return places, nil
}

// parse fills box from the first child of its type in parent.
func parse(parent []byte, box mp4.IBox) error {
	body := isobox.Find(parent, box.GetType().String())
	if len(body) == 0 {
		return ErrDamaged
	}
	if _, err := mp4.Unmarshal(bytes.NewReader(body), uint64(len(body)), box, mp4.Context{}); err != nil {
		return damaged(err)
	}
	return nil
}
