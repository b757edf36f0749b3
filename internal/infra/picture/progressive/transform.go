package progressive

import "math"

// unzigzag gives the place, row by row, of each coefficient (figure A.6).
var unzigzag = [64]uint8{
	0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4, 5,
	12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6, 7, 14, 21, 28,
	35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
	58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
}

// maxSamples is the side of a block of the most subsampled component.
const maxSamples = 32

// transform is an inverse DCT (A.3.3) that gives any number of samples, and so scales as it goes.
type transform struct {
	width, height int
	across, down  [8][maxSamples]float32 // each frequency's weight in each sample
}

func newTransform(width, height int) *transform {
	return &transform{width: width, height: height, across: cosines(width), down: cosines(height)}
}

// cosines leaves out the frequencies that so few samples cannot show.
func cosines(samples int) (weights [8][maxSamples]float32) {
	for u := range min(8, samples) {
		for x := range samples {
			weight := math.Cos(float64((2*x+1)*u)*math.Pi/float64(2*samples)) / 2
			if u == 0 {
				weight /= math.Sqrt2
			}
			weights[u][x] = float32(weight)
		}
	}
	return weights
}

// apply writes a block's samples at the start of out.
func (t *transform) apply(b *block, quantization *[64]uint16, out []byte, stride int) {
	var rows [8][maxSamples]float32
	used := 0
	for k, coefficient := range b {
		if coefficient == 0 {
			continue
		}
		u, v := unzigzag[k]%8, int(unzigzag[k]/8)
		value := float32(coefficient) * float32(quantization[k])
		for x, weight := range t.across[u][:t.width] {
			rows[v][x] += value * weight
		}
		used = max(used, v+1)
	}
	for y := range t.height {
		for x := range t.width {
			sample := float32(128.5)
			for v := range used {
				sample += rows[v][x] * t.down[v][y]
			}
			out[y*stride+x] = uint8(min(max(sample, 0), 255))
		}
	}
}
