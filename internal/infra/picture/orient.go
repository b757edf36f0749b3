package picture

import (
	"bytes"
	"encoding/binary"
	"image"

	"github.com/kovidgoyal/imaging"
)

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
