package picture

import (
	"bytes"

	"plaza/internal/infra/isobox"
)

type kind int

const (
	kindJPEG kind = iota
	kindPNG
	kindGIF
	kindWebP
	kindHEIC
)

const pngSignature = "\x89PNG\r\n\x1a\n"

// sniff names the format of a file, or says what else it seems to be.
func sniff(data []byte) (kind, error) {
	head := data[:min(len(data), 4096)]
	at := func(offset int, magic string) bool {
		return len(head) >= offset && bytes.HasPrefix(head[offset:], []byte(magic))
	}
	switch {
	case len(head) == 0:
		return 0, ErrEmpty
	case at(0, "\xff\xd8\xff"):
		return kindJPEG, nil
	case at(0, pngSignature):
		return kindPNG, nil
	case at(0, "GIF87a"), at(0, "GIF89a"):
		return kindGIF, nil
	case at(0, "RIFF") && at(8, "WEBP"):
		return kindWebP, nil
	case isobox.HasBrand(head, "heic", "heix"):
		return kindHEIC, nil
	case isobox.HasBrand(head, "mif1", "msf1", "avif", "avis", "crx ", "M4A "):
		return 0, ErrFormat
	case at(4, "ftyp"), at(4, "moov"), at(4, "mdat"), at(0, "\x1a\x45\xdf\xa3"), at(0, "RIFF") && at(8, "AVI "),
		at(0, "FLV\x01"):
		return 0, ErrVideo
	case bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("<")) && bytes.Contains(head, []byte("<svg")):
		return 0, ErrSVG
	}
	return 0, ErrFormat
}
