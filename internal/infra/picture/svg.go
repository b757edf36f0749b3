package picture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"plaza/internal/infra/picture/svg"
)

// SVGType is the type of the one kind of rendition that is not made of pixels.
const SVGType = "image/svg+xml"

// svgBytes is the memory that a byte of SVG can take, in an element that has nothing but attributes.
const svgBytes = 30

// readSVG writes a cleaned copy, which serves for every width.
func (j *job) readSVG(ctx context.Context, data []byte) (*still, error) {
	switch {
	case j.shape == Square:
		return nil, ErrSVG
	case len(data) > svg.MaxBytes:
		return nil, ErrBytes.With("max", svg.MaxBytes>>20)
	}
	err := j.reserve(ctx, footprint{working: svgBytes * int64(len(data))}, nil)
	if err != nil {
		return nil, err
	}
	var cleaned bytes.Buffer
	size, err := svg.Clean(&cleaned, data)
	switch {
	case errors.Is(err, svg.ErrNotSVG):
		return nil, ErrFormat
	case errors.Is(err, svg.ErrTruncated):
		return nil, ErrTruncated
	case err != nil:
		return nil, damaged(err)
	}
	err = j.write(File{Type: SVGType, Ext: "svg", Width: size.X, Height: size.Y}, func(w io.Writer) error {
		_, err := cleaned.WriteTo(w)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("write the SVG: %w", err)
	}
	return nil, nil
}
