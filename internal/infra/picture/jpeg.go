package picture

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"

	"github.com/kovidgoyal/imaging/jpeg"

	"plaza/internal/infra/picture/progressive"
)

// maxScans bounds the time for a progressive JPEG, each of whose scans passes over all pixels. Encoders write 10 to 18.
const maxScans = 64

const endMarker = "\xff\xd9"

func (j *job) readJPEG(ctx context.Context, data []byte) (*still, error) {
	var s still
	config, unreadable := jpeg.DecodeConfig(bytes.NewReader(data))
	if unreadable == nil {
		err := checkSize(config.Width, config.Height, 1)
		if err != nil {
			return nil, err
		}
	}
	frame, length, err := s.readSegments(data)
	if err != nil {
		return nil, err
	}
	if unreadable != nil {
		return nil, damaged(unreadable)
	}

	// Phones' panoramas have data of their own in place of the end marker. Without one, only decoding shows whether
	// the last scan is whole.
	failure, fileSize := damaged, int64(len(data))
	if !bytes.HasPrefix(data[length:], []byte(endMarker)) {
		data = append(data[:length], endMarker...) // which also cuts off any further scans
		failure = func(cause error) error { return fmt.Errorf("%w (%w)", ErrTruncated, cause) }
	}

	f := frame.footprint(config)
	f.working += fileSize
	decode := func() (image.Image, error) { return jpeg.Decode(bytes.NewReader(data)) }
	plain := config.ColorModel == color.YCbCrModel || config.ColorModel == color.GrayModel
	if frame.progressive && plain && j.cost(f, &s) > MaxMemory/2 {
		file, err := progressive.Parse(data)
		if err != nil {
			return nil, damaged(err)
		}
		shrink := 1
		if turned(f.size, s.orientation).X >= 2*mainWidth {
			shrink = 2
		}
		f.size = f.size.Div(shrink)
		f.decoded, f.working = file.Cost(shrink)
		f.working += fileSize
		decode = func() (image.Image, error) { return file.Decode(shrink) }
	}
	err = j.reserve(ctx, f, &s)
	if err != nil {
		return nil, err
	}
	s.Image, err = decode()
	if err != nil {
		return nil, failure(err)
	}
	return &s, nil
}

// jpegFrame is the header that says how a JPEG's pixels are stored.
type jpegFrame struct {
	progressive bool
	components  []byte // for each: its id, its horizontal and vertical sampling, and its table
}

// footprint follows what the library's decoder allocates.
func (h jpegFrame) footprint(config image.Config) footprint {
	var sampling []image.Point
	most := image.Pt(1, 1)
	for c := h.components; len(c) >= 3; c = c[3:] {
		factors := image.Pt(int(c[1]>>4), int(c[1]&15))
		sampling = append(sampling, factors)
		most = image.Pt(max(most.X, factors.X), max(most.Y, factors.Y))
	}
	size := image.Pt(config.Width, config.Height)
	pixels := area(size.Add(most.Mul(8))) // padded to whole blocks
	var samples int64
	for _, factors := range sampling {
		samples += pixels * area(factors) / area(most)
	}
	// Only the usual kinds of subsampling are kept in the decoded planes.
	usual := len(sampling) == 3 && sampling[0] == most && most.X != 3 && most.Y <= 2 &&
		sampling[1] == image.Pt(1, 1) && sampling[2] == image.Pt(1, 1)
	f := footprint{size: size, decoded: samples, opaque: true}
	if !usual {
		f.decoded = pixels * int64(len(sampling))
	}
	if config.ColorModel != color.YCbCrModel && config.ColorModel != color.GrayModel { // RGB and CMYK are copied
		f.working, f.decoded = f.decoded, pixels*int64(len(sampling))
	}
	if h.progressive {
		if len(sampling) > 0 && sampling[0] != most { // the decoder counts blocks by the first component
			samples = samples * area(most) / max(1, area(sampling[0]))
		}
		f.working += 4 * samples
	}
	return f
}

// readSegments picks up the frame, the orientation and the colour profile, and returns the length of the file up to
// the end of its last scan.
func (s *still) readSegments(file []byte) (frame jpegFrame, length int, err error) {
	data, progress := file, scanProgress{}
	const baselineFrame, progressiveFrame = 0xc0, 0xc2
	const app1, app2, startOfScan, endOfImage = 0xe1, 0xe2, 0xda, 0xd9
	for scans := 0; scans <= maxScans; {
		i := bytes.IndexByte(data, 0xff)
		if i < 0 || i+1 == len(data) {
			return frame, 0, ErrTruncated
		}
		marker := data[i+1]
		data = data[i+1:]
		switch {
		case marker == endOfImage:
			return frame, len(file) - len(data) - 1, nil
		case marker == 0 || marker == 0xff || marker >= 0xd0 && marker <= 0xd8: // these have no body
			continue
		case len(data) < 3 || int(binary.BigEndian.Uint16(data[1:])) >= len(data):
			return frame, 0, ErrTruncated
		}
		end := 1 + max(2, int(binary.BigEndian.Uint16(data[1:])))
		body := data[3:end]
		data = data[end:]
		switch {
		case marker == startOfScan:
			scans++
			progress.add(frame, body)
			if progress.complete(frame) && scans <= maxScans {
				length = len(file) - len(data) + scanLength(data)
				return frame, length, nil
			}
		case marker >= baselineFrame && marker <= progressiveFrame && frame.components == nil && len(body) > 6:
			frame = jpegFrame{progressive: marker == progressiveFrame, components: body[6:]}
		case marker == app1 && s.orientation == 0:
			s.orientation = exifOrientation(body)
		case marker == app2 && len(body) > 14 && bytes.HasPrefix(body, []byte("ICC_PROFILE\x00")):
			if len(s.profile) > maxProfile { // too large to be used
				continue
			}
			s.profile = append(s.profile, body[14:]...)
		}
	}
	return frame, 0, ErrDamaged
}
