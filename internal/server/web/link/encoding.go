package link

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"

	"plaza/internal/core/charset"
	"plaza/internal/server"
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
func askEncoding(file []byte) (*encodingQuestion, error) {
	var question encodingQuestion
	for _, choice := range charset.Choices() {
		sample, valid := charset.Preview(file, choice.Label)
		if valid {
			question.Previews = append(question.Previews, encodingPreview{choice, sample})
		}
	}
	if len(question.Previews) == 0 {
		return nil, nil
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, err := packer.Write(file); err != nil {
		return nil, fmt.Errorf("pack the file: %w", err)
	}
	if err := packer.Close(); err != nil {
		return nil, fmt.Errorf("pack the file: %w", err)
	}
	if base64.StdEncoding.EncodedLen(packed.Len()) <= maxPacked {
		question.Packed = base64.StdEncoding.EncodeToString(packed.Bytes())
	}
	return &question, nil
}

func unpack(packed io.Reader) (io.Reader, error) {
	file, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, packed))
	if err != nil {
		return nil, server.ErrUnreadable
	}
	return file, nil
}
