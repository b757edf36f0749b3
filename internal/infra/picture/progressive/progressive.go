// Package progressive decodes a large progressive JPEG in little memory.
//
// Every scan of such a file touches the whole image, so a decoder must keep all coefficients. image/jpeg keeps those
// of all components as int32, which comes to 15 bytes a pixel. This one decodes a component at a time, as int16, and
// can halve the image on the way out: 5 bytes a pixel, or under 3. Section numbers are those of ITU-T T.81.
package progressive

import (
	"errors"
	"image"
	"math"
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

// unzigzag gives the place, row by row, of each coefficient (figure A.6).
var unzigzag = [64]uint8{
	0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4, 5,
	12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6, 7, 14, 21, 28,
	35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
	58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
}

// maxSamples is the side of a block of the most subsampled component.
const maxSamples = 32

// transform is an inverse DCT (A.3.3) that gives any number of samples, and so scales as it goes.
type transform struct {
	width, height int
	across, down  [8][maxSamples]float32 // each frequency's weight in each sample
}

func newTransform(width, height int) *transform {
	return &transform{width: width, height: height, across: cosines(width), down: cosines(height)}
}

// cosines leaves out the frequencies that so few samples cannot show.
func cosines(samples int) (weights [8][maxSamples]float32) {
	for u := range min(8, samples) {
		for x := range samples {
			weight := math.Cos(float64((2*x+1)*u)*math.Pi/float64(2*samples)) / 2
			if u == 0 {
				weight /= math.Sqrt2
			}
			weights[u][x] = float32(weight)
		}
	}
	return weights
}

// apply writes a block's samples at the start of out.
func (t *transform) apply(b *block, quantization *[64]uint16, out []byte, stride int) {
	var rows [8][maxSamples]float32
	used := 0
	for k, coefficient := range b {
		if coefficient == 0 {
			continue
		}
		u, v := unzigzag[k]%8, int(unzigzag[k]/8)
		value := float32(coefficient) * float32(quantization[k])
		for x, weight := range t.across[u][:t.width] {
			rows[v][x] += value * weight
		}
		used = max(used, v+1)
	}
	for y := range t.height {
		for x := range t.width {
			sample := float32(128.5)
			for v := range used {
				sample += rows[v][x] * t.down[v][y]
			}
			out[y*stride+x] = uint8(min(max(sample, 0), 255))
		}
	}
}
