package video

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/abema/go-mp4"

	"plaza/internal/infra/isobox"
)

// maxIndex bounds the only part of a file that is held in memory. Ten minutes need under 1 MB.
const maxIndex = 16 << 20

// rewrite builds a fast-start MP4 from the picture and the sound of one that browsers already play. It copies only
// what playing needs, so metadata of any kind stays behind, as do the samples of other tracks.
func (c *Converter) rewrite(ctx context.Context, src, index *io.SectionReader, result *Result, report func(int)) error {
	if index.Size() > maxIndex {
		return ErrNeedsFFmpeg
	}
	moov := make([]byte, index.Size())
	if _, err := io.ReadFull(index, moov); err != nil {
		return err
	}
	var movie mp4.Mvhd
	if err := parse(moov, &movie); err != nil {
		return err
	}
	tracks, err := readTracks(moov, movie.Timescale, src.Size())
	if err != nil {
		return err
	}
	var chunks []*chunk
	var total int64
	for _, t := range tracks {
		result.Duration = max(result.Duration, t.duration)
		for i := range t.chunks {
			chunks, total = append(chunks, &t.chunks[i]), total+t.chunks[i].size
		}
	}
	result.Width, result.Height, result.Remuxed = tracks[0].width, tracks[0].height, true
	if err := c.checkLimits(result.Width, result.Height, result.Duration); err != nil {
		return err
	}
	if total > src.Size() { // chunks overlap, and would make a small file huge
		return ErrDamaged
	}
	slices.SortStableFunc(chunks, func(a, b *chunk) int { return cmp.Compare(a.from, b.from) })
	// The head holds the places of the chunks, but its length does not depend on them.
	at := int64(len(fileHead(moov, tracks, total)))
	for _, ch := range chunks {
		ch.to, at = at, at+ch.size
	}
	out, err := os.OpenFile(result.Path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	w := bufio.NewWriterSize(out, 256<<10)
	if _, err := w.Write(fileHead(moov, tracks, total)); err != nil {
		return err
	}
	samples := bufio.NewReaderSize(nil, 64<<10)
	for i, ch := range chunks {
		if err := ctx.Err(); err != nil {
			return err
		}
		samples.Reset(io.NewSectionReader(src, ch.from, ch.size))
		if ch.lengthBytes > 0 {
			err = copyWithoutMetadata(w, samples, ch.size, ch.lengthBytes)
		} else {
			_, err = io.CopyN(w, samples, ch.size)
		}
		if err != nil {
			return err
		}
		report(100 * i / len(chunks))
	}
	return errors.Join(w.Flush(), out.Close())
}

// fileHead is all that comes before the samples.
func fileHead(moov []byte, tracks []*track, sampleBytes int64) []byte {
	index := [][]byte{undated(moov, "mvhd")}
	for _, t := range tracks {
		index = append(index, t.box())
	}
	return slices.Concat(
		isobox.Join("ftyp", []byte("isom\x00\x00\x02\x00isomiso2avc1mp41")),
		isobox.Join("moov", index...),
		binary.BigEndian.AppendUint64([]byte("\x00\x00\x00\x01mdat"), uint64(16+sampleBytes)),
	)
}

// box is the track's part of the new index.
func (t *track) box() []byte {
	join, only := isobox.Join, isobox.Only
	media := isobox.Find(t.source, "mdia")
	info := isobox.Find(media, "minf")
	places := binary.BigEndian.AppendUint64(nil, uint64(len(t.chunks)))
	for _, ch := range t.chunks {
		places = binary.BigEndian.AppendUint64(places, uint64(ch.to))
	}
	const oneEntry, inThisFile = "\x00\x00\x00\x00\x00\x00\x00\x01", "\x00\x00\x00\x01"
	var edits []byte
	list := t.edits()
	if list != nil {
		edits = join("edts", join("elst", list))
	}
	return join("trak", undated(t.source, "tkhd"), edits, join("mdia",
		undated(media, "mdhd"),
		join("hdlr", make([]byte, 8), []byte(t.handler), make([]byte, 13)),
		join("minf",
			only(info, "vmhd", "smhd"),
			join("dinf", join("dref", []byte(oneEntry), join("url ", []byte(inThisFile)))),
			join("stbl",
				join("stsd", []byte(oneEntry), t.codec),
				only(isobox.Find(info, "stbl"), "stts", "ctts", "cslg", "stss", "sdtp", "stsc", "stsz", "sgpd", "sbgp"),
				join("co64", places)))))
}

// undated returns a header that has been parsed before, without its times of creation and change.
func undated(parent []byte, kind string) []byte {
	box := isobox.Join(kind, isobox.Find(parent, kind))
	times := box[12:20]
	if version := box[8]; version == 1 {
		times = box[12:28]
	}
	clear(times)
	return box
}
