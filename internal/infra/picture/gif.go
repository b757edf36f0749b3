package picture

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"image/draw"
	"image/gif"
	"io"
)

// maxPalette is the memory that the colours of one frame take.
const maxPalette = 256 * 20

// readGIF writes an animation anew, frame for frame, or returns the first frame if a still is wanted.
func (j *job) readGIF(ctx context.Context, data []byte) (*still, error) {
	frames, err := countGIFFrames(data)
	if err != nil {
		return nil, err
	}
	// The decoder refuses a frame that reaches beyond this canvas.
	width, height := int(binary.LittleEndian.Uint16(data[6:])), int(binary.LittleEndian.Uint16(data[8:]))
	if err := checkSize(width, height, frames); err != nil {
		return nil, err
	}
	size := image.Pt(width, height)
	working := int64(len(data)) + 2*area(size) // a frame, and its copy if it is interlaced
	if frames == 1 || j.shape == Square {
		err := j.reserve(ctx, footprint{size: size, decoded: 4 * area(size), working: working}, &still{})
		if err != nil {
			return nil, err
		}
		first, err := gif.Decode(bytes.NewReader(data))
		if err != nil {
			return nil, damaged(err)
		}
		canvas := image.NewRGBA(image.Rect(0, 0, width, height))
		draw.Draw(canvas, first.Bounds(), first, first.Bounds().Min, draw.Src)
		return &still{Image: canvas, graphic: true}, nil
	}
	decoded := int64(frames) * (area(size) + maxPalette)
	err = j.reserve(ctx, footprint{size: size, decoded: decoded, working: working}, nil)
	if err != nil {
		return nil, err
	}
	animation, err := gif.DecodeAll(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err)
	}
	file := File{Type: "image/gif", Ext: "gif", Width: width, Height: height}
	return nil, j.write(file, func(w io.Writer) error { return gif.EncodeAll(w, animation) })
}

// countGIFFrames steps over the blocks of a file without unpacking them.
func countGIFFrames(data []byte) (frames int, err error) {
	const extension, frame, trailer = 0x21, 0x2c, 0x3b
	paletteSize := func(flags byte) int { return int(flags>>7) * (6 << (flags & 7)) }
	if len(data) < 13 {
		return 0, ErrTruncated
	}
	for i := 13 + paletteSize(data[10]); i < len(data); i++ {
		switch data[i] {
		case trailer:
			return frames, nil
		case extension:
			i += 2
		case frame:
			if i+9 >= len(data) {
				return 0, ErrTruncated
			}
			frames++
			i += 11 + paletteSize(data[i+9])
		default:
			return 0, ErrDamaged
		}
		for i < len(data) && data[i] != 0 {
			i += 1 + int(data[i])
		}
	}
	return 0, ErrTruncated
}
