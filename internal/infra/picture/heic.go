package picture

import (
	"context"
	"image"
	"slices"

	"plaza/internal/infra/isobox"
)

// minHEICSide is the least width at which the decoder gets the length of a row right.
// A turn makes either side the width.
const minHEICSide = 97

// readHEIC leaves the orientation to the decoder, which applies the file's own rotation; EXIF only repeats it.
func (j *job) readHEIC(ctx context.Context, data []byte) (*still, error) {
	own, properties, err := readProperties(data)
	if err != nil {
		return nil, err
	}
	for _, p := range own {
		if p.Type == "ispe" && min(uint32At(p.Body, 4), uint32At(p.Body, 8)) < minHEICSide {
			return nil, ErrTinyHEIC
		}
	}
	var s still
	img, err := j.decodeApart(ctx, heicFlag, data, properties, &s)
	if err != nil {
		return nil, err
	}
	s.Image = img
	if !slices.ContainsFunc(own, func(p isobox.Box) bool { return p.Type == "colr" }) {
		own = properties // some cameras describe only the tiles
	}
	// The decoder joins tiles as RGB, and so returns them in the range and the matrix of a JPEG.
	s.readColourBoxes(own, !isTiled(data))
	return &s, nil
}

// readProperties checks the container that HEIC and AVIF share. It returns the properties of the photo itself, and all.
func readProperties(data []byte) (own, properties []isobox.Box, err error) {
	meta := isobox.Find(data, "meta")
	if len(meta) < 4 {
		return nil, nil, ErrTruncated
	}
	meta = meta[4:] // version and flags
	properties = isobox.Split(isobox.Find(meta, "iprp", "ipco"))
	for _, p := range properties { // the sizes of all images in the file: the photo, its tiles, its depth map
		if p.Type == "ispe" {
			if err := checkSize(int(uint32At(p.Body, 4)), int(uint32At(p.Body, 8)), 1); err != nil {
				return nil, nil, err
			}
		}
	}
	if isobox.Find(data, "mdat") == nil && isobox.Find(meta, "idat") == nil || endsInsideData(data) {
		return nil, nil, ErrTruncated
	}
	return primaryProperties(meta, properties), properties, nil
}

func endsInsideData(data []byte) bool {
	for {
		kind, length, size := isobox.Header(data, int64(len(data)))
		if length == 0 || size > int64(len(data)) {
			return kind == "mdat"
		}
		data = data[size:]
	}
}

// readColourBoxes takes the first profile and the first set of code points.
// If the planes are still as they were coded, it converts them by those.
func (s *still) readColourBoxes(properties []isobox.Box, asCoded bool) {
	coded := false
	for _, p := range properties {
		if p.Type != "colr" || len(p.Body) < 11 {
			continue
		}
		if string(p.Body[:4]) != "nclx" {
			if s.profile == nil {
				s.profile = slices.Clone(p.Body[4:])
			}
			continue
		}
		if coded {
			continue
		}
		coded, s.displayP3 = true, p.Body[5] == primariesP3
		planes, ok := s.Image.(*image.YCbCr)
		if ok && asCoded {
			if p.Body[10]&0x80 == 0 {
				expandRange(planes)
			}
			changeMatrix(planes, p.Body[9])
		}
	}
}

// primaryProperties picks out the properties of the photo itself, since its previews and gain maps have their own.
func primaryProperties(meta []byte, properties []isobox.Box) (own []isobox.Box) {
	primary, table := isobox.Find(meta, "pitm"), isobox.Find(meta, "iprp", "ipma")
	if len(primary) < 6 || len(table) < 8 {
		return nil
	}
	idSize, indexSize := 2+2*int(min(table[0], 1)), 1+int(table[3]&1)
	for table = table[8:]; len(table) > idSize; {
		end := min(idSize+1+indexSize*int(table[idSize]), len(table))
		if number(table[:idSize]) == number(primary[4:]) {
			for index := range slices.Chunk(table[idSize+1:end], indexSize) {
				if i := number(index) &^ (1 << (8*indexSize - 1)); i >= 1 && i <= len(properties) {
					own = append(own, properties[i-1])
				}
			}
			break
		}
		table = table[end:]
	}
	return own
}
