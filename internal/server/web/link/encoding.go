package link

import (
	"compress/gzip"
	"encoding/base64"
	"io"

	"plaza/internal/core/charset"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

// maxPacked is the most that a page carries of a file. A sheet of the largest size usually packs into less.
const maxPacked = 6 << 20

// encodingQuestion asks in which encoding a file is.
type encodingQuestion struct {
	Previews []encodingPreview
	// Packed is the file itself, which comes back with the answer: so no node has to store it, and no script is needed.
	// It is empty if the file is too large.
	Packed string
}

type encodingPreview struct {
	charset.Choice

	Sample string
}

// askEncoding returns nil if the file is valid in none of the usual encodings.
func askEncoding(file []byte) *encodingQuestion {
	var question encodingQuestion
	for _, choice := range charset.Choices() {
		sample, valid := charset.Preview(file, choice.Label)
		if valid {
			question.Previews = append(question.Previews, encodingPreview{choice, sample})
		}
	}
	if len(question.Previews) == 0 {
		return nil
	}
	if packed := ui.Gzip(file); base64.StdEncoding.EncodedLen(len(packed)) <= maxPacked {
		question.Packed = base64.StdEncoding.EncodeToString(packed)
	}
	return &question
}

func unpack(packed io.Reader) (io.Reader, error) {
	file, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, packed))
	if err != nil {
		return nil, server.ErrUnreadable
	}
	return file, nil
}
