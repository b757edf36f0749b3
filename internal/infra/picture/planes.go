package picture

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"image"
	"io"
)

// planes carries an image between the processes, in one of its fields. Its pixels follow it as plain bytes, since gob
// would hold a second copy of them.
type planes struct {
	YCbCr *image.YCbCr
	Gray  *image.Gray
	NRGBA *image.NRGBA
	RGBA  *image.RGBA
	Sizes []int // of its buffers
}

func (p *planes) image() (img image.Image, buffers []*[]byte) {
	switch {
	case p.YCbCr != nil:
		return p.YCbCr, []*[]byte{&p.YCbCr.Y, &p.YCbCr.Cb, &p.YCbCr.Cr}
	case p.Gray != nil:
		return p.Gray, []*[]byte{&p.Gray.Pix}
	case p.NRGBA != nil:
		return p.NRGBA, []*[]byte{&p.NRGBA.Pix}
	case p.RGBA != nil:
		return p.RGBA, []*[]byte{&p.RGBA.Pix}
	}
	return nil, nil
}

func sendPlanes(img image.Image, out io.Writer) error {
	deep, isDeep := img.(*image.RGBA64)
	if isDeep {
		img = eightBits(deep)
	}
	var p planes
	p.YCbCr, _ = img.(*image.YCbCr)
	p.Gray, _ = img.(*image.Gray)
	p.NRGBA, _ = img.(*image.NRGBA)
	p.RGBA, _ = img.(*image.RGBA)
	var pixels []io.Reader
	_, buffers := p.image()
	for _, buffer := range buffers {
		pixels = append(pixels, bytes.NewReader(*buffer))
		p.Sizes = append(p.Sizes, len(*buffer))
		*buffer = nil
	}
	err := gob.NewEncoder(out).Encode(p)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.MultiReader(pixels...))
	return err
}

// eightBits keeps the high byte of each channel, in the same memory.
func eightBits(deep *image.RGBA64) *image.RGBA {
	pixels := deep.Pix[:len(deep.Pix)/2]
	for i := range pixels {
		pixels[i] = deep.Pix[2*i]
	}
	return &image.RGBA{Pix: pixels, Stride: deep.Stride / 2, Rect: deep.Rect}
}

// receivePlanes reads the decoder's answer. It asks reserve before it takes any memory for the pixels.
func receivePlanes(in *bufio.Reader, reserve func(size image.Point, bytes int64) error) (image.Image, error) {
	var p planes
	err := gob.NewDecoder(in).Decode(&p)
	if err != nil {
		return nil, damaged(err)
	}
	img, buffers := p.image()
	if img == nil || len(buffers) != len(p.Sizes) {
		return nil, ErrDamaged
	}
	var total int64
	for _, size := range p.Sizes {
		total += int64(size)
	}
	err = reserve(img.Bounds().Size(), total)
	if err != nil {
		return nil, err
	}
	for i, buffer := range buffers {
		*buffer = make([]byte, p.Sizes[i])
		_, err = io.ReadFull(in, *buffer)
		if err != nil {
			return nil, damaged(err)
		}
	}
	return img, nil
}
