package video

import (
	"bytes"
	"io"
	"math/bits"

	"plaza/internal/infra/isobox"
)

// SniffSize is how many bytes Sniff wants, if the file has them.
const SniffSize = 512

// Sniff refuses, from its first bytes, a file that cannot be a video that this converter takes.
func (c *Converter) Sniff(head []byte) error {
	at := func(offset int, magic string) bool {
		return len(head) >= offset && bytes.HasPrefix(head[offset:], []byte(magic))
	}
	switch {
	case len(head) == 0:
		return ErrEmpty
	case at(0, "\xff\xd8\xff"), at(0, "\x89PNG"), at(0, "GIF8"), at(0, "RIFF") && at(8, "WEBP"),
		isobox.HasBrand(head, "heic", "heix", "mif1", "msf1", "avif", "avis"):
		return ErrImage
	case at(0, "ID3"), at(0, "fLaC"), at(0, "RIFF") && at(8, "WAVE"):
		return ErrSoundOnly
	case isMatroska(head), at(4, "ftypqt  "), at(4, "moov"), at(4, "mdat"), at(0, "\x00\x00\x00\x08wide"):
		if !c.Transcodes() {
			return ErrNeedsFFmpeg
		}
		return nil
	case at(4, "ftyp"):
		return nil
	}
	return ErrFormat
}

func isMatroska(head []byte) bool { return bytes.HasPrefix(head, []byte("\x1a\x45\xdf\xa3")) }

// checkMatroska refuses a WebM or MKV that is shorter than it says, of which ffmpeg would convert a part without
// complaint. A live recording does not say.
func checkMatroska(head []byte, fileSize int64) error {
	var end int64
	for range 2 { // the header and the segment, each a 4-byte id and then a size of 1 to 8 bytes
		at := end + 4
		if at+8 > fileSize {
			return ErrTruncated
		}
		if at+8 > int64(len(head)) || head[at] == 0 {
			return ErrDamaged
		}
		length := int64(bits.LeadingZeros8(head[at]) + 1)
		size := int64(head[at] & (0xff >> length))
		for _, b := range head[at+1 : at+length] {
			size = size<<8 | int64(b)
		}
		if unknown := int64(1)<<(7*length) - 1; size == unknown {
			return nil
		}
		end = at + length + size
	}
	if end > fileSize {
		return ErrTruncated
	}
	return nil
}

// maxTopBoxes allows a fragment for each frame of an hour.
const maxTopBoxes = 500_000

// findIndex returns the body of the moov box of an MP4 or MOV, and refuses a file that ends early.
func findIndex(file io.ReaderAt, fileSize int64) (index *io.SectionReader, err error) {
	var buffer [16]byte
	hasData := false
	for at, boxes := int64(0), 0; at < fileSize; boxes++ {
		head := buffer[:min(16, fileSize-at)]
		if _, err := file.ReadAt(head, at); err != nil {
			return nil, err
		}
		kind, length, size := isobox.Header(head, fileSize-at)
		if length == 0 || size > fileSize-at {
			if kind == "mdat" || kind == "moov" || kind == "moof" {
				return nil, ErrTruncated
			}
			break // some phones append data of their own
		}
		if boxes == maxTopBoxes {
			return nil, ErrDamaged
		}
		if kind == "moov" && index == nil {
			index = io.NewSectionReader(file, at+length, size-length)
		}
		hasData = hasData || kind == "mdat"
		at += size
	}
	if index == nil || !hasData {
		return nil, ErrTruncated
	}
	return index, nil
}
