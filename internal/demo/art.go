package demo

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"math/rand/v2"
)

// palette holds the colours of a landscape.
type palette struct{ sky, horizon, sun, ground color.RGBA }

func rgb(hex uint32) color.RGBA {
	return color.RGBA{R: uint8(hex >> 16 & 0xff), G: uint8(hex >> 8 & 0xff), B: uint8(hex & 0xff), A: 0xff}
}

func paletteOf(n int) palette {
	all := [][4]uint32{
		{0x5b7db8, 0xffd3a5, 0xfff4d6, 0x2b2d52}, {0x8fd0d6, 0xf6f3d8, 0xffffff, 0x1d5c4d},
		{0xe9786b, 0xfde2b0, 0xfffbe8, 0x6b2737},
		{0x141b41, 0x6f6fb5, 0xf5f0dc, 0x0b0f26}, {0xf2c572, 0xfdf1d6, 0xe2603f, 0x8a4b2a},
		{0xa9c6e8, 0xf7e4ea, 0xffffff, 0x34557f},
		{0xcfe0c3, 0xfbf7e8, 0xf0a35e, 0x3f5e3a},
	}
	p := all[n%len(all)]
	return palette{rgb(p[0]), rgb(p[1]), rgb(p[2]), rgb(p[3])}
}

// landscape paints the nth of an endless series of hills under a sun, as a JPEG.
func landscape(n, width, height int) ([]byte, error) {
	const ridges = 5
	colours, dice := paletteOf(n), rand.New(rand.NewPCG(uint64(n), 1)) //nolint:gosec // only art depends on it
	w, h := float64(width), float64(height)
	sunX, sunY, radius := w*(.3+.4*dice.Float64()), h*(.26+.12*dice.Float64()), min(w, h)*(.08+.05*dice.Float64())
	var phases [ridges]float64
	for i := range phases {
		phases[i] = 100 * dice.Float64()
	}
	canvas := image.NewRGBA(image.Rect(0, 0, width, height))
	for x := range width {
		var tops [ridges]float64
		for i, phase := range phases {
			along := float64(x)/h*(5-.6*float64(i)) + phase
			tops[i] = h * (.5 + .1*float64(i) + .05*math.Sin(along) + .025*math.Sin(2.3*along+phase) +
				.006*math.Sin(6.1*along))
		}
		for y := range height {
			dx, dy := float64(x)-sunX, float64(y)-sunY
			beyond := math.Sqrt(dx*dx+dy*dy) - radius
			c := mix(mix(colours.sky, colours.horizon, float64(y)/(.55*h)), colours.sun,
				max(1-beyond, .3-beyond/(7*radius)))
			for i, top := range tops {
				if below := float64(y) - top; below > 0 {
					c = mix(c, mix(colours.horizon, colours.ground, .3+.175*float64(i)-below/h*.6), below)
				}
			}
			canvas.SetRGBA(x, y, c)
		}
	}
	var out bytes.Buffer
	err := jpeg.Encode(&out, canvas, &jpeg.Options{Quality: 95})
	return out.Bytes(), err
}

// mix returns a with a share of b, which is kept between 0 and 1.
func mix(a, b color.RGBA, share float64) color.RGBA {
	if share <= 0 {
		return a
	} else if share >= 1 {
		return b
	}
	part := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*share + .5) }
	return color.RGBA{R: part(a.R, b.R), G: part(a.G, b.G), B: part(a.B, b.B), A: 0xff}
}
