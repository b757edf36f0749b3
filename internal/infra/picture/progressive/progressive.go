// Package progressive decodes a large progressive JPEG in little memory.
//
// Every scan of such a file touches the whole image, so a decoder must keep all coefficients. image/jpeg keeps those
// of all components as int32, which comes to 15 bytes a pixel. This one decodes a component at a time, as int16, and
// can halve the image on the way out: 5 bytes a pixel, or under 3. Section numbers are those of ITU-T T.81.
package progressive

import (
	"errors"
	"image"
)

var errFormat = errors.New("not a valid progressive JPEG")

// File is a parsed grey or YCbCr image.
type File struct {
	width, height int
	maxH, maxV    int
	components    []component
	quantization  [4][64]uint16 // in zigzag order
	scans         []scan
}

type component struct {
	id, table byte
	h, v      int // blocks in each MCU
}

// block holds the coefficients of 8×8 samples, in zigzag order.
type block [64]int16

// Cost returns the bytes of the image that Decode returns, and those that it needs besides.
func (f *File) Cost(shrink int) (decoded, working int64) {
	across, down := f.mcus()
	pixels := int64(across*f.maxH*8) * int64(down*f.maxV*8)
	return pixels * int64(len(f.components)) / int64(shrink*shrink), 2 * pixels
}

// Decode returns the image with its sides divided by shrink, which is 1 or 2.
func (f *File) Decode(shrink int) (image.Image, error) {
	across, down := f.mcus()
	stride := across * f.maxH * 8 / shrink
	blocks := make([]block, across*f.maxH*down*f.maxV)
	var planes [][]byte
	for index, c := range f.components {
		own := blocks[:across*c.h*down*c.v]
		clear(own)
		for _, s := range f.scans {
			err := f.decodeScan(s, index, own)
			if err != nil {
				return nil, err
			}
		}
		plane := make([]byte, stride*down*f.maxV*8/shrink)
		t := newTransform(8*f.maxH/c.h/shrink, 8*f.maxV/c.v/shrink)
		for i := range own {
			x, y := i%(across*c.h), i/(across*c.h)
			t.apply(&own[i], &f.quantization[c.table], plane[y*t.height*stride+x*t.width:], stride)
		}
		planes = append(planes, plane)
	}
	bounds := image.Rect(0, 0, ceilDiv(f.width, shrink), ceilDiv(f.height, shrink))
	if len(planes) == 1 {
		return &image.Gray{Pix: planes[0], Stride: stride, Rect: bounds}, nil
	}
	return &image.YCbCr{
		Y: planes[0], Cb: planes[1], Cr: planes[2], YStride: stride, CStride: stride,
		SubsampleRatio: image.YCbCrSubsampleRatio444, Rect: bounds,
	}, nil
}

// mcus counts the minimum coded units that cover the image.
func (f *File) mcus() (across, down int) {
	return ceilDiv(f.width, 8*f.maxH), ceilDiv(f.height, 8*f.maxV)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
