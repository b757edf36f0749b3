package picture

import (
	"bytes"
	"context"

	"plaza/internal/infra/isobox"
)

// reader decodes one format. It returns no still for an animation, which it writes as it reads.
type reader func(*job, context.Context, []byte) (*still, error)

const pngSignature = "\x89PNG\r\n\x1a\n"

// sniff returns the reader for a file's format, or says what else the file seems to be.
func sniff(data []byte) (reader, error) {
	head := data[:min(len(data), 4096)]
	at := func(offset int, magic string) bool {
		return len(head) >= offset && bytes.HasPrefix(head[offset:], []byte(magic))
	}
	switch {
	case len(head) == 0:
		return nil, ErrEmpty
	case at(0, "\xff\xd8\xff"):
		return (*job).readJPEG, nil
	case at(0, pngSignature):
		return (*job).readPNG, nil
	case at(0, "GIF87a"), at(0, "GIF89a"):
		return (*job).readGIF, nil
	case at(0, "RIFF") && at(8, "WEBP"):
		return (*job).readWebP, nil
	case isobox.HasBrand(head, "heic", "heix"):
		return (*job).readHEIC, nil
	case isobox.HasBrand(head, "mif1", "msf1", "avif", "avis", "crx ", "M4A "):
		return nil, ErrFormat
	case at(4, "ftyp"), at(4, "moov"), at(4, "mdat"), at(0, "\x1a\x45\xdf\xa3"), at(0, "RIFF") && at(8, "AVI "),
		at(0, "FLV\x01"):
		return nil, ErrVideo
	case bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("<")) && bytes.Contains(head, []byte("<svg")):
		return nil, ErrSVG
	}
	return nil, ErrFormat
}
