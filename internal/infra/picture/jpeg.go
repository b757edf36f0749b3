package picture

import (
	"bytes"
	"encoding/binary"

	"github.com/kovidgoyal/imaging/jpeg"
)

// maxScans bounds the time for a progressive JPEG, each of whose scans passes over all pixels. Encoders write 10 to 18.
const maxScans = 64

func (j *job) readJPEG(data []byte) (*still, error) {
	var s still
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err == nil {
		if err := j.admit(config.Width, config.Height, 1); err != nil {
			return nil, err
		}
	}
	if err := s.readSegments(data); err != nil {
		return nil, err
	}
	if err == nil {
		s.Image, err = jpeg.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return nil, damaged(err)
	}
	return &s, nil
}

// readSegments picks up the orientation and the colour profile, and checks that the image reaches its end marker.
func (s *still) readSegments(data []byte) error {
	const app1, app2, startOfScan, endOfImage = 0xe1, 0xe2, 0xda, 0xd9
	for scans := 0; scans <= maxScans; {
		i := bytes.IndexByte(data, 0xff)
		if i < 0 || i+1 == len(data) {
			return ErrTruncated
		}
		marker := data[i+1]
		data = data[i+1:]
		switch {
		case marker == endOfImage:
			return nil
		case marker == 0 || marker == 0xff || marker >= 0xd0 && marker <= 0xd8: // these have no body
			continue
		case len(data) < 3 || int(binary.BigEndian.Uint16(data[1:])) >= len(data):
			return ErrTruncated
		}
		end := 1 + max(2, int(binary.BigEndian.Uint16(data[1:])))
		body := data[3:end]
		data = data[end:]
		switch {
		case marker == startOfScan:
			scans++
		case marker == app1 && s.orientation == 0:
			s.orientation = exifOrientation(body)
		case marker == app2 && len(body) > 14 && bytes.HasPrefix(body, []byte("ICC_PROFILE\x00")):
			s.profile = append(s.profile, body[14:]...)
		}
	}
	return ErrDamaged
}
