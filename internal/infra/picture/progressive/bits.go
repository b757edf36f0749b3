package progressive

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
