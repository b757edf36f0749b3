package picture

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/kovidgoyal/imaging"
)

const (
	squareSide = 256
	mainWidth  = 2048
	// Height is limited only loosely, so that the text of a long screenshot stays legible.
	mainHeight  = 32_000
	mainPixels  = 24_000_000
	jpegQuality = 85
)

// still is a decoded image, with what its metadata says about showing it.
type still struct {
	image.Image
	orientation int    // as in EXIF
	profile     []byte // ICC
	displayP3   bool   // counts only without a profile
	graphic     bool   // has sharp edges and flat colours, which JPEG would smear
}

// render keeps the image only in s, so that each step's input can be collected once it is done. cost counts on that.
func (j *job) render(ctx context.Context, s *still) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	j.collect()
	switch s.Image.(type) { // scaling turns these into RGB, to which their profiles no longer apply
	case *image.CMYK:
		if s.profileFor("CMYK") {
			j.replace(s, applyProfile(s.Image, s.profile))
		}
	case *image.Gray, *image.Gray16:
		if s.profileFor("GRAY") {
			j.replace(s, applyProfile(s.Image, s.profile))
		}
	}
	sizes := j.sizes(s.Bounds().Size(), s.orientation)
	if j.shape == Square {
		s.Image = centre(s.Image, min(s.Bounds().Dx(), s.Bounds().Dy()))
	}
	opaque := isOpaque(s.Image)
	// Scaling comes first, so that the slower steps see fewer pixels.
	j.scale(s, turned(sizes[0], s.orientation), opaque)
	j.replace(s, upright(s.Image, s.orientation))
	if s.profileFor("RGB ") {
		j.replace(s, applyProfile(s.Image, s.profile))
	} else if s.displayP3 {
		j.replace(s, fromDisplayP3(s.Image))
	}
	file, format := File{Type: "image/jpeg", Ext: "jpg"}, imaging.JPEG
	if !opaque || s.graphic {
		file, format = File{Type: "image/png", Ext: "png"}, imaging.PNG
	}
	for i, size := range sizes {
		if err := ctx.Err(); err != nil {
			return err
		}
		if i > 0 {
			j.scale(s, size, opaque)
		}
		j.replace(s, imaging.AsNRGBA(s.Image))
		file.Width, file.Height = size.X, size.Y
		err := j.write(file, func(w io.Writer) error {
			return imaging.Encode(w, s.Image, format, imaging.JPEGQuality(jpegQuality))
		})
		if err != nil {
			return err
		}
	}
	slices.Reverse(j.files)
	return nil
}

// replace ends a step, and collects its input if that is large.
func (j *job) replace(s *still, img image.Image) {
	large := img != s.Image && 4*area(s.Bounds().Size()) > collectAbove
	s.Image = img
	if large {
		j.collect()
	}
}

// sizes lists the renditions of an image of the stored size, upright and widest first.
func (j *job) sizes(stored image.Point, orientation int) []image.Point {
	if j.shape == Square {
		side := min(stored.X, stored.Y, squareSide)
		return []image.Point{{side, side}}
	}
	return wholeSizes(turned(stored, orientation))
}

// wholeSizes lists the renditions of an image, widest first. It leaves out any that is nearly as wide as the first.
func wholeSizes(full image.Point) []image.Point {
	w, h := float64(full.X), float64(full.Y)
	times := func(factor float64) image.Point {
		return image.Pt(max(1, int(math.Round(w*factor))), max(1, int(math.Round(h*factor))))
	}
	sizes := []image.Point{times(min(1, mainWidth/w, mainHeight/h, math.Sqrt(mainPixels/(w*h))))}
	for _, width := range []float64{960, 480} {
		if width*1.2 <= float64(sizes[0].X) {
			sizes = append(sizes, times(width/w))
		}
	}
	return sizes
}

func centre(img image.Image, side int) image.Image {
	if whole, ok := img.(interface {
		SubImage(image.Rectangle) image.Image
	}); ok { // spares a copy
		corner := img.Bounds().Min.Add(img.Bounds().Size().Sub(image.Pt(side, side)).Div(2))
		return whole.SubImage(image.Rect(0, 0, side, side).Add(corner))
	}
	return imaging.CropCenter(img, side, side)
}

// scale always leaves 8-bit RGB, with or without alpha. Each direction is a step of its own.
func (j *job) scale(s *still, size image.Point, opaque bool) {
	if s.Bounds().Size() == size {
		j.replace(s, imaging.Clone(s.Image))
	}
	if s.Bounds().Dx() != size.X {
		j.replace(s, imaging.ResizeWithOpacity(s.Image, size.X, s.Bounds().Dy(), imaging.CatmullRom, opaque))
	}
	if s.Bounds().Dy() != size.Y {
		j.replace(s, imaging.ResizeWithOpacity(s.Image, size.X, size.Y, imaging.CatmullRom, opaque))
	}
}

// isOpaque asks the image itself, because imaging.IsOpaque panics on a part of one.
func isOpaque(img image.Image) bool {
	known, ok := img.(interface{ Opaque() bool })
	return ok && known.Opaque()
}

func (j *job) write(file File, encode func(io.Writer) error) error {
	file.Path = filepath.Join(j.dir, fmt.Sprintf("%d.%s", file.Width, file.Ext))
	out, err := os.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	j.files = append(j.files, file)
	buffer := bufio.NewWriter(out)
	return errors.Join(encode(buffer), buffer.Flush(), out.Close())
}

// exifOrientation returns the orientation tag, 1 to 8, or 0. It reads nothing else, so that a photo is never refused
// for the flaws that editors leave in the rest of its EXIF.
func exifOrientation(exif []byte) int {
	exif = bytes.TrimPrefix(exif, []byte("Exif\x00\x00"))
	var order binary.ByteOrder
	switch {
	case len(exif) < 8:
		return 0
	case string(exif[:4]) == "II*\x00":
		order = binary.LittleEndian
	case string(exif[:4]) == "MM\x00*":
		order = binary.BigEndian
	default:
		return 0
	}
	start := int64(order.Uint32(exif[4:]))
	if start+2 > int64(len(exif)) {
		return 0
	}
	const tagSize, orientationTag = 12, 0x0112
	tags := exif[start+2:]
	for i := range min(int(order.Uint16(exif[start:])), len(tags)/tagSize) {
		tag := tags[i*tagSize:]
		if value := order.Uint16(tag[8:]); order.Uint16(tag) == orientationTag && value <= 8 {
			return int(value)
		}
	}
	return 0
}

// turned swaps the sides of a size if the orientation does.
func turned(size image.Point, orientation int) image.Point {
	if orientation >= 5 {
		return image.Pt(size.Y, size.X)
	}
	return size
}

func upright(img image.Image, orientation int) image.Image {
	switch orientation {
	case 2:
		return imaging.FlipH(img)
	case 3:
		return imaging.Rotate180(img)
	case 4:
		return imaging.FlipV(img)
	case 5:
		return imaging.Transpose(img)
	case 6:
		return imaging.Rotate270(img)
	case 7:
		return imaging.Transverse(img)
	case 8:
		return imaging.Rotate90(img)
	}
	return img
}
