package picture

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"image/draw"
	"io"
	"slices"

	"golang.org/x/image/webp"
)

// Flags in a WebP's extended header.
const (
	webpAnimated = 0x02
	webpAlpha    = 0x10
)

// webpCopies is how often a file is in memory, as its chunks are put together again and read.
const webpCopies = 6

func (j *job) readWebP(ctx context.Context, data []byte) (*still, error) {
	end := 8 + int64(binary.LittleEndian.Uint32(data[4:]))
	if end > int64(len(data)) {
		return nil, ErrTruncated
	}
	chunks, err := splitChunks(data[12:max(12, end)])
	if err != nil {
		return nil, err
	}
	s := still{orientation: exifOrientation(chunks.find("EXIF")), profile: bytes.Clone(chunks.find("ICCP"))}
	header := chunks.find("VP8X")
	if len(header) == 10 && header[0]&webpAnimated != 0 {
		s.Image, err = j.readAnimatedWebP(ctx, header, chunks, len(data), &s)
		if s.Image == nil {
			return nil, err
		}
		return &s, nil
	}
	config, err := webp.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err)
	}
	if err := checkSize(config.Width, config.Height, 1); err != nil {
		return nil, err
	}
	size := image.Pt(config.Width, config.Height)
	f := footprint{size: size, decoded: 4 * area(size), working: webpCopies*int64(len(data)) + 2*area(size)}
	switch {
	case chunks.find("VP8L") != nil:
	case chunks.find("ALPH") != nil: // it is decoded as a lossless image, and then reduced
		f.decoded, f.working = 3*area(size), f.working+4*area(size)
	default:
		f.decoded, f.working, f.opaque = 2*area(size), webpCopies*int64(len(data)), true
	}
	err = j.reserve(ctx, f, &s)
	if err != nil {
		return nil, err
	}
	s.graphic = chunks.find("VP8L") != nil && isGraphic(len(data), config.Width*config.Height)
	s.Image, err = decodeWebP(chunks, size)
	return &s, err
}

// readAnimatedWebP returns the first frame if a still is wanted. Otherwise, as Go has no WebP encoder, it proves that
// each frame decodes and writes a new file around the frames.
func (j *job) readAnimatedWebP(
	ctx context.Context, header []byte, all chunks, fileSize int, s *still,
) (image.Image, error) {
	canvas := image.Rect(0, 0, 1+uint24(header[4:]), 1+uint24(header[7:]))
	frames, looping := all.only("ANMF"), all.find("ANIM")
	if err := checkSize(canvas.Dx(), canvas.Dy(), len(frames)); err != nil {
		return nil, err
	}
	if len(looping) != 6 {
		return nil, ErrDamaged
	}
	// The costliest kind of frame, and either the canvas or the garbage of the frame before.
	f := footprint{size: canvas.Size(), decoded: 4 * area(canvas.Size())}
	f.working = webpCopies*int64(fileSize) + 14*area(f.size)
	if j.shape != Square {
		s = nil
	}
	err := j.reserve(ctx, f, s)
	if err != nil {
		return nil, err
	}
	clean := chunks{extendedHeader(webpAnimated|header[0]&webpAlpha, canvas.Size()), {"ANIM", looping}}
	for _, frame := range frames {
		if len(frame.body) < 16 {
			return nil, ErrDamaged
		}
		place := image.Rect(0, 0, 1+uint24(frame.body[6:]), 1+uint24(frame.body[9:])).
			Add(image.Pt(2*uint24(frame.body), 2*uint24(frame.body[3:])))
		parts, err := splitChunks(frame.body[16:])
		if err != nil || !place.In(canvas) {
			return nil, ErrDamaged.Unless(err)
		}
		img, err := decodeWebP(parts, place.Size())
		if err != nil {
			return nil, err
		}
		if j.shape == Square {
			first := image.NewRGBA(canvas)
			draw.Draw(first, place, img, image.Point{}, draw.Src)
			return first, nil
		}
		clean = append(clean, chunk{"ANMF", slices.Concat(frame.body[:16], parts.pixels().join())})
	}
	file := File{Type: "image/webp", Ext: "webp", Width: canvas.Dx(), Height: canvas.Dy()}
	return nil, j.write(file, func(w io.Writer) error {
		_, err := w.Write(clean.file())
		return err
	})
}

// decodeWebP decodes the pixels of a still or a frame. The decoder refuses them unless they have the given size.
func decodeWebP(parts chunks, size image.Point) (image.Image, error) {
	parts = parts.pixels()
	var flags byte
	if parts.find("ALPH") != nil {
		flags = webpAlpha
	}
	img, err := webp.Decode(bytes.NewReader(append(chunks{extendedHeader(flags, size)}, parts...).file()))
	if err != nil {
		return nil, damaged(err)
	}
	switch img := img.(type) {
	case *image.YCbCr:
		expandRange(img)
	case *image.NYCbCrA:
		expandRange(&img.YCbCr)
	}
	return img, nil
}

func extendedHeader(flags byte, size image.Point) chunk {
	w, h := size.X-1, size.Y-1
	return chunk{
		"VP8X", []byte{flags, 0, 0, 0, byte(w), byte(w >> 8), byte(w >> 16), byte(h), byte(h >> 8), byte(h >> 16)},
	}
}

func uint24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }

// chunk is one part of the RIFF container that a WebP comes in.
type chunk struct {
	name string
	body []byte
}

type chunks []chunk

func splitChunks(data []byte) (all chunks, err error) {
	for len(data) >= 8 {
		end := 8 + int64(binary.LittleEndian.Uint32(data[4:]))
		if end > int64(len(data)) {
			return nil, ErrDamaged
		}
		if len(all) > 2*MaxFrames {
			return nil, ErrAnimation
		}
		all = append(all, chunk{string(data[:4]), data[8:end:end]})
		data = data[min(end+end%2, int64(len(data))):]
	}
	return all, nil
}

func (all chunks) only(name string) chunks {
	return slices.DeleteFunc(slices.Clone(all), func(c chunk) bool { return c.name != name })
}

func (all chunks) find(name string) []byte {
	if found := all.only(name); len(found) > 0 {
		return found[0].body
	}
	return nil
}

// pixels keeps the chunks that make up one picture.
func (all chunks) pixels() chunks {
	if lossless := all.find("VP8L"); lossless != nil {
		return chunks{{"VP8L", lossless}}
	}
	lossy := chunk{"VP8 ", all.find("VP8 ")}
	if alpha := all.find("ALPH"); alpha != nil {
		return chunks{{"ALPH", alpha}, lossy}
	}
	return chunks{lossy}
}

func (all chunks) join() (data []byte) {
	for _, c := range all {
		data = binary.LittleEndian.AppendUint32(append(data, c.name...), uint32(len(c.body)))
		data = append(data, c.body...)
		if len(c.body)%2 == 1 {
			data = append(data, 0)
		}
	}
	return data
}

func (all chunks) file() []byte {
	return chunks{{"RIFF", append([]byte("WEBP"), all.join()...)}}.join()
}
