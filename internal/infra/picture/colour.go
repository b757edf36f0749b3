package picture

import (
	"bytes"
	"encoding/binary"
	"image"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/prism/meta"
	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

const primariesP3 = 12 // in ITU-T H.273

// fromDisplayP3 converts to sRGB an image that names the colours of phone screens without carrying their profile.
func fromDisplayP3(src image.Image) image.Image {
	img, pipeline := imaging.Clone(src), meta.DISPLAY_P3.PipelineToSRGB()
	for p := img.Pix; len(p) >= 4; p = p[4:] {
		r, g, b := pipeline.Transform(float64(p[0])/255, float64(p[1])/255, float64(p[2])/255)
		p[0], p[1], p[2] = clamp(r*255), clamp(g*255), clamp(b*255)
	}
	return img
}

// expandRange stretches the 16 to 235 of video codecs to the 0 to 255 that image.YCbCr assumes. Without it, black
// comes out grey.
func expandRange(img *image.YCbCr) {
	var luma, chroma [256]uint8
	for v := range 256 {
		luma[v], chroma[v] = clamp(float64(v-16)*255/219), clamp(128+float64(v-128)*255/224)
	}
	for i, v := range img.Y {
		img.Y[i] = luma[v]
	}
	for i := range img.Cb {
		img.Cb[i], img.Cr[i] = chroma[img.Cb[i]], chroma[img.Cr[i]]
	}
}

// changeMatrix restates planes that use a matrix of ITU-T H.273 in BT.601, which image.YCbCr assumes.
func changeMatrix(img *image.YCbCr, matrix byte) {
	var kr, kb float64
	switch matrix {
	case 1: // BT.709
		kr, kb = 0.2126, 0.0722
	case 9: // BT.2020
		kr, kb = 0.2627, 0.0593
	default:
		return
	}
	// offsets returns red, blue and the new luma, each less the old luma.
	offsets := func(i int) (r, b, y float64) {
		r, b = 2*(1-kr)*(float64(img.Cr[i])-128), 2*(1-kb)*(float64(img.Cb[i])-128)
		return r, b, 0.299*r + 0.114*b - 0.587*(kr*r+kb*b)/(1-kr-kb)
	}
	for row := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			_, _, y := offsets(img.COffset(x, row))
			i := img.YOffset(x, row)
			img.Y[i] = clamp(float64(img.Y[i]) + y)
		}
	}
	for i := range img.Cb {
		r, b, y := offsets(i)
		img.Cb[i], img.Cr[i] = clamp(128+(b-y)/1.772), clamp(128+(r-y)/1.402)
	}
}

func clamp(v float64) uint8 { return uint8(min(max(v+0.5, 0), 255)) }

// maxProfile is above a printer's profile, the largest kind.
const maxProfile = 4 << 20

// profileFor reports whether the image has an ICC profile for the colour space, such as "RGB ", that is safe to parse.
// The parser allocates whatever a few counts claim, and running out of memory is not a panic that can be recovered.
func (s *still) profileFor(space string) bool {
	p := s.profile
	if len(p) < 132 || len(p) > maxProfile || string(p[16:20]) != space {
		return false
	}
	count := uint32At(p, 128)
	if count > 100 || 132+12*count > int64(len(p)) {
		return false
	}
	for i := range count {
		start, size := uint32At(p, 136+12*i), uint32At(p, 140+12*i)
		if start < 132+12*count || start+size > int64(len(p)) || !tagIsSafe(p[start:start+size]) {
			return false
		}
	}
	return true
}

func tagIsSafe(tag []byte) bool {
	size := int64(len(tag))
	if size < 12 {
		return true
	}
	switch string(tag[:4]) {
	case "mft1", "mft2": // a table with a dimension for each channel
		return tag[8] <= 4
	case "mAB ", "mBA ": // curves, and perhaps a table with 1 or 2 bytes a value
		if table := uint32At(tag, 24); table != 0 && (table+16 >= size || tag[table+16] != 1 && tag[table+16] != 2) {
			return false
		}
	case "curv":
	default:
		return true
	}
	for found := true; found; {
		_, tag, found = bytes.Cut(tag, []byte("curv"))
		if 2*uint32At(tag, 4) > size {
			return false
		}
	}
	return true
}

// uint32At gives 0 beyond the end.
func uint32At(data []byte, at int64) int64 {
	if at+4 > int64(len(data)) {
		return 0
	}
	return int64(binary.BigEndian.Uint32(data[at:]))
}

// applyProfile converts to sRGB, perhaps in place. Like a browser, it ignores a profile that it cannot use.
func applyProfile(img image.Image, data []byte) image.Image {
	profile, err := icc.NewProfileReader(bytes.NewReader(data)).ReadProfile()
	if err != nil {
		return img
	}
	converted, err := imaging.ConvertToSRGB(profile, imaging.Relative, true, img)
	if err != nil {
		return img
	}
	return converted
}
