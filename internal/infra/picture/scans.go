package picture

import (
	"bytes"
	"math"
)

// scanProgress tells when a JPEG's scans have brought all of its pixels.
type scanProgress map[byte]uint64 // by component: the coefficients that are whole

// add takes a scan's header: its components, its band of coefficients, and how many low bits it leaves for later.
func (p scanProgress) add(frame jpegFrame, header []byte) {
	if len(header) == 0 || len(header) < 4+2*int(header[0]) {
		return
	}
	components, band := header[1:][:2*int(header[0])], header[1+2*int(header[0]):]
	whole := uint64(math.MaxUint64)
	if frame.progressive {
		if band[2]&15 != 0 || band[1] > 63 {
			return
		}
		whole = whole >> (63 - band[1]) >> band[0] << band[0]
	}
	for ; len(components) > 0; components = components[2:] {
		p[components[0]] |= whole
	}
}

func (p scanProgress) complete(frame jpegFrame) bool {
	for c := frame.components; len(c) >= 3; c = c[3:] {
		if p[c[0]] != math.MaxUint64 {
			return false
		}
	}
	return len(frame.components) >= 3
}

// scanLength returns the length of a scan's coded data, which ends at the first marker other than a restart.
func scanLength(data []byte) int {
	for at := 0; ; at += 2 {
		i := bytes.IndexByte(data[at:], 0xff)
		if i < 0 {
			return len(data)
		}
		at += i
		for at+1 < len(data) && data[at+1] == 0xff { // padding
			at++
		}
		if at+1 == len(data) || data[at+1] != 0 && (data[at+1] < 0xd0 || data[at+1] > 0xd7) {
			return at
		}
	}
}
