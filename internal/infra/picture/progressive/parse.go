package progressive

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// The markers of table B.1.
const (
	startOfFrame    = 0xc2
	huffmanTables   = 0xc4
	firstRestart    = 0xd0
	lastRestart     = 0xd7
	startOfImage    = 0xd8
	endOfImage      = 0xd9
	startOfScan     = 0xda
	quantizers      = 0xdb
	restartInterval = 0xdd
)

// parser holds what earlier segments have defined for the scans that follow.
type parser struct {
	File

	huffman [2][4]*huffman // DC and AC
	restart int
}

// Parse reads the segments of a file, and decodes nothing. The result refers to data.
func Parse(data []byte) (*File, error) {
	var p parser
	for {
		data = data[nextMarker(data):]
		if len(data) < 2 {
			return nil, errFormat
		}
		marker := data[1]
		data = data[2:]
		if marker == endOfImage && len(p.scans) > 0 {
			return &p.File, nil
		}
		if marker == startOfImage {
			continue
		}
		if len(data) < 2 {
			return nil, errFormat
		}
		size := int(binary.BigEndian.Uint16(data))
		if size < 2 || size > len(data) {
			return nil, errFormat
		}
		body := data[2:size]
		data = data[size:]
		valid := true
		switch marker {
		case startOfFrame:
			valid = p.readFrame(body)
		case huffmanTables:
			valid = p.readHuffmanTables(body)
		case quantizers:
			valid = p.readQuantizers(body)
		case restartInterval:
			valid = len(body) == 2
			if valid {
				p.restart = int(binary.BigEndian.Uint16(body))
			}
		case startOfScan:
			valid = p.readScan(body, data[:nextMarker(data)])
		}
		if !valid {
			return nil, errFormat
		}
	}
}

// nextMarker returns the offset of the first marker that is no part of a scan, or else the length.
func nextMarker(data []byte) int {
	for at := 0; ; at++ {
		i := bytes.IndexByte(data[at:], 0xff)
		if i < 0 || at+i+1 == len(data) {
			return len(data)
		}
		at += i
		if m := data[at+1]; m != 0 && m != 0xff && (m < firstRestart || m > lastRestart) {
			return at
		}
	}
}

func (p *parser) readFrame(body []byte) bool {
	if p.components != nil || len(body) != 9 && len(body) != 15 || body[0] != 8 {
		return false
	}
	p.height, p.width = int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))
	for spec := range slices.Chunk(body[6:], 3) {
		c := component{id: spec[0], h: int(spec[1] >> 4), v: int(spec[1] & 15), table: spec[2]}
		if len(body) == 9 {
			c.h, c.v = 1, 1 // a lone component is never interleaved
		}
		factors := []int{1, 2, 4}
		if !slices.Contains(factors, c.h) || !slices.Contains(factors, c.v) || c.table > 3 {
			return false
		}
		p.maxH, p.maxV = max(p.maxH, c.h), max(p.maxV, c.v)
		p.components = append(p.components, c)
	}
	return p.width > 0 && p.height > 0
}

func (p *parser) readQuantizers(body []byte) bool {
	for len(body) > 0 {
		width, table := 1+int(body[0]>>4), body[0]&15
		if width > 2 || table > 3 || len(body) < 1+64*width {
			return false
		}
		for i := range 64 {
			if width == 1 {
				p.quantization[table][i] = uint16(body[1+i])
			} else {
				p.quantization[table][i] = binary.BigEndian.Uint16(body[1+2*i:])
			}
		}
		body = body[1+64*width:]
	}
	return true
}

func (p *parser) readHuffmanTables(body []byte) bool {
	for len(body) > 0 {
		class, table := body[0]>>4, body[0]&15
		if class > 1 || table > 3 || len(body) < 17 {
			return false
		}
		end := 17
		for _, count := range body[1:17] {
			end += int(count)
		}
		if end > len(body) {
			return false
		}
		p.huffman[class][table] = &huffman{counts: body[1:17], symbols: body[17:end]}
		body = body[end:]
	}
	return true
}

func (p *parser) readScan(header, data []byte) bool {
	if len(header) < 6 || len(header) > 10 || len(header) != 4+2*int(header[0]) {
		return false
	}
	band := header[len(header)-3:]
	s := scan{
		first: int(band[0]), last: int(band[1]), refines: band[2]>>4 != 0, shift: band[2] & 15,
		restart: p.restart, data: data,
	}
	isDC := s.first == 0
	if s.first > s.last || s.last > 63 || isDC && s.last != 0 || !isDC && header[0] != 1 {
		return false
	}
	for spec := range slices.Chunk(header[1:len(header)-3], 2) {
		index := slices.IndexFunc(p.components, func(c component) bool { return c.id == spec[0] })
		if index < 0 || spec[1]>>4 > 3 || spec[1]&15 > 3 {
			return false
		}
		codes := p.huffman[1][spec[1]&15]
		if isDC {
			codes = p.huffman[0][spec[1]>>4]
		}
		if codes == nil && (!isDC || !s.refines) {
			return false
		}
		s.parts = append(s.parts, part{component: index, codes: codes})
	}
	p.scans = append(p.scans, s)
	return true
}
