package progressive

import (
	"slices"
)

// scan is one pass over the image. It carries some bits of a band of coefficients (G.1.1).
type scan struct {
	parts       []part
	first, last int  // the band
	refines     bool // it adds one bit to what earlier scans gave
	shift       byte // the place of its lowest bit
	restart     int  // MCUs between restart markers, or 0
	data        []byte
}

type part struct {
	component int
	codes     *huffman
}

type scanDecoder struct {
	scan
	bitReader

	previousDC  [3]int
	emptyBlocks int // the end-of-band run
}

// decodeScan adds to blocks what a scan has of one component.
func (f *File) decodeScan(s scan, wanted int, blocks []block) error {
	if !slices.ContainsFunc(s.parts, func(p part) bool { return p.component == wanted }) {
		return nil
	}
	own := f.components[wanted]
	across, down := f.mcus()
	stride := across * own.h
	interleaved := len(s.parts) > 1
	if !interleaved { // an MCU is then one block, and none lies wholly outside the image (A.2.2)
		across, down = ceilDiv(f.width*own.h, 8*f.maxH), ceilDiv(f.height*own.v, 8*f.maxV)
	}
	d := scanDecoder{scan: s, bitReader: bitReader{data: s.data}}
	var unwanted block
	for mcu := range across * down {
		if s.restart > 0 && mcu > 0 && mcu%s.restart == 0 {
			d.skipRestart()
			d.previousDC, d.emptyBlocks = [3]int{}, 0
		}
		x, y := mcu%across, mcu/across
		for _, p := range s.parts {
			c := f.components[p.component]
			if !interleaved {
				c.h, c.v = 1, 1
			}
			for i := range c.h * c.v {
				into := &unwanted
				if p.component == wanted {
					into = &blocks[(y*c.v+i/c.h)*stride+x*c.h+i%c.h]
				}
				d.decodeBlock(p, into)
			}
		}
		if d.failed {
			return errFormat
		}
	}
	return nil
}

func (d *scanDecoder) decodeBlock(p part, b *block) {
	switch {
	case d.first == 0 && d.refines:
		b[0] |= int16(d.bit() << d.shift)
	case d.first == 0:
		d.previousDC[p.component] += d.signed(d.symbol(p.codes) & 15)
		b[0] = int16(d.previousDC[p.component] << d.shift)
	case d.refines:
		d.refineBand(p.codes, b)
	default:
		d.readBand(p.codes, b)
	}
}

// readBand reads the first bits of AC coefficients (G.1.2.2).
func (d *scanDecoder) readBand(codes *huffman, b *block) {
	for k := d.first; k <= d.last && d.emptyBlocks == 0; k++ {
		symbol := d.symbol(codes)
		zeros, size := symbol>>4, symbol&15
		if size == 0 && zeros < 15 {
			d.emptyBlocks = 1<<zeros + d.bits(zeros)
			break
		}
		k += zeros
		if size > 0 && k <= d.last {
			b[k] = int16(d.signed(size) << d.shift)
		}
	}
	d.emptyBlocks = max(0, d.emptyBlocks-1)
}

// refineBand reads one more bit of AC coefficients (G.1.2.3).
func (d *scanDecoder) refineBand(codes *huffman, b *block) {
	k := d.first
	for ; k <= d.last && d.emptyBlocks == 0; k++ {
		symbol := d.symbol(codes)
		zeros, size := symbol>>4, symbol&15
		if size == 0 && zeros < 15 {
			d.emptyBlocks = 1<<zeros + d.bits(zeros)
			break
		}
		value := 0
		if size > 0 {
			value = d.signed(1) << d.shift
		}
		k = d.skipZeros(b, k, zeros)
		if k > d.last {
			d.failed = true
			return
		}
		b[k] = int16(value)
	}
	if d.emptyBlocks > 0 {
		d.skipZeros(b, k, len(b))
		d.emptyBlocks--
	}
}

// skipZeros passes so many coefficients that are still zero, refining the others on its way. It returns the place of
// the next zero.
func (d *scanDecoder) skipZeros(b *block, k, zeros int) int {
	for ; k <= d.last; k++ {
		switch {
		case b[k] == 0 && zeros == 0:
			return k
		case b[k] == 0:
			zeros--
		case b[k] > 0:
			b[k] += int16(d.bit() << d.shift)
		default:
			b[k] -= int16(d.bit() << d.shift)
		}
	}
	return k
}

// huffman is a table as the file gives it: how many codes have each length, and their symbols.
type huffman struct {
	counts, symbols []byte
}

// bitReader reads the data of a scan. After an error it gives zeros, so callers check failed once for each MCU.
type bitReader struct {
	data    []byte
	current byte
	left    uint8 // bits of current
	failed  bool
}

func (r *bitReader) bit() int {
	if r.left == 0 {
		r.load()
	}
	r.left--
	return int(r.current>>r.left) & 1
}

func (r *bitReader) load() {
	r.left = 8
	switch {
	case len(r.data) > 0 && r.data[0] != 0xff:
		r.current, r.data = r.data[0], r.data[1:]
	case len(r.data) > 1 && r.data[1] == 0: // a stuffed byte
		r.current, r.data = 0xff, r.data[2:]
	default:
		r.current, r.failed = 0, true
	}
}

func (r *bitReader) bits(n int) int {
	value := 0
	for range n {
		value = value<<1 | r.bit()
	}
	return value
}

// signed reads a coefficient of n bits (F.2.2.1).
func (r *bitReader) signed(n int) int {
	value := r.bits(n)
	if n > 0 && value < 1<<(n-1) {
		value -= 1<<n - 1
	}
	return value
}

// symbol reads one Huffman code (F.2.2.3).
func (r *bitReader) symbol(h *huffman) int {
	code, first, index := 0, 0, 0
	for _, count := range h.counts {
		code = code<<1 | r.bit()
		if code-first < int(count) {
			return int(h.symbols[index+code-first])
		}
		index += int(count)
		first = (first + int(count)) << 1
	}
	r.failed = true
	return 0
}

// skipRestart moves past the next restart marker.
func (r *bitReader) skipRestart() {
	r.left = 0
	for ; len(r.data) > 1; r.data = r.data[1:] {
		if r.data[0] == 0xff && r.data[1] >= firstRestart && r.data[1] <= lastRestart {
			r.data = r.data[2:]
			return
		}
	}
	r.failed = true
}
