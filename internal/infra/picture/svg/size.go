package svg

import (
	"encoding/xml"
	"image"
	"math"
	"strconv"
	"strings"
)

// maxSide keeps a picture that claims to be miles long from pushing the rest of its page away.
const maxSide = 10_000

var pixelsPer = map[string]float64{
	"": 1, "px": 1, "pt": 96.0 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "em": 16, "ex": 8,
}

// sizeOf takes what the width and the height leave open from the view box, or else from a browser's defaults.
func sizeOf(root xml.StartElement) image.Point {
	width, height := pixels(attribute(root, "width")), pixels(attribute(root, "height"))
	boxWidth, boxHeight := 300.0, 150.0
	box := strings.Fields(strings.ReplaceAll(attribute(root, "viewBox"), ",", " "))
	if len(box) == 4 && pixels(box[2]) > 0 && pixels(box[3]) > 0 {
		boxWidth, boxHeight = pixels(box[2]), pixels(box[3])
	}
	switch {
	case width == 0 && height == 0:
		width, height = boxWidth, boxHeight
	case width == 0:
		width = height * boxWidth / boxHeight
	case height == 0:
		height = width * boxHeight / boxWidth
	}
	scale := min(1, maxSide/max(width, height))
	return image.Pt(max(1, int(math.Round(width*scale))), max(1, int(math.Round(height*scale))))
}

// pixels returns 0 for what is no fixed length, such as 100%.
func pixels(length string) float64 {
	number := strings.TrimRight(length, "abcdefghijklmnopqrstuvwxyz")
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || math.IsNaN(value) || value < 1e-6 || value > 1e12 {
		return 0
	}
	return value * pixelsPer[length[len(number):]]
}
