package mathml

import (
	"math"
	"strconv"
	"strings"
)

// palette lists the colours that the style sheet has a shade of for each theme, with the names that they stand in
// for. "ink" is the colour of the text, which black and white become so that neither theme hides them.
var palette = map[string]string{
	"red":    "crimson darkred maroon firebrick brickred tomato salmon indianred",
	"orange": "darkorange orangered coral burntorange redorange peach apricot",
	"yellow": "gold goldenrod olive khaki dandelion",
	"green":  "lime darkgreen forestgreen limegreen seagreen olivegreen lightgreen springgreen yellowgreen",
	"teal":   "cyan aqua turquoise darkcyan aquamarine tealblue",
	"blue":   "navy darkblue royalblue skyblue steelblue dodgerblue lightblue navyblue midnightblue cornflowerblue",
	"purple": "violet indigo darkviolet blueviolet orchid plum",
	"pink":   "magenta fuchsia hotpink deeppink",
	"brown":  "chocolate sienna tan sepia",
	"gray":   "grey darkgray darkgrey lightgray lightgrey silver dimgray",
	"ink":    "black white",
}

var colourNames = func() map[string]string {
	index := map[string]string{}
	for colour, others := range palette {
		for name := range strings.FieldsSeq(colour + " " + others) {
			index[name] = colour
		}
	}
	return index
}()

// colourSwitch reads \color, which lasts to the end of its group. Directly before a group it colours only that, as
// in MathJax 2, for which much was written.
func (p *parser) colourSwitch(name token) {
	colour := p.colour(name)
	if p.peekRaw() == "{" {
		p.push(`\textcolor`, token(colour))
	} else {
		p.scope.colour = colour
	}
}

// colour reads a colour, and returns the nearest of the palette.
func (p *parser) colour(command token) string {
	model, _ := p.rawOption()
	value := strings.ToLower(p.word(command))
	if colourNames[value] != "" {
		return colourNames[value]
	}
	parts := strings.Split(value, ",")
	if len(parts) == 3 {
		var rgb [3]float64
		for i, part := range parts {
			number, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
			if err != nil {
				return "ink"
			}
			rgb[i] = number
			if join(model) == "RGB" {
				rgb[i] /= 255
			}
		}
		return nearest(rgb[0], rgb[1], rgb[2])
	}
	return hexColour(strings.TrimPrefix(value, "#"))
}

func hexColour(digits string) string {
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	rgb, err := strconv.ParseUint(digits, 16, 24)
	if err != nil || len(digits) != 6 {
		return "ink"
	}
	return nearest(float64(rgb>>16)/255, float64(rgb>>8&255)/255, float64(rgb&255)/255)
}

// hues gives the angle on the colour wheel at which each colour ends.
var hues = []struct {
	end    float64
	colour string
}{{15, "red"}, {45, "orange"}, {70, "yellow"}, {160, "green"}, {195, "teal"}, {255, "blue"}, {295, "purple"},
	{340, "pink"}}

func nearest(r, g, b float64) string {
	light := max(r, g, b)
	if light-min(r, g, b) < 0.12 {
		if light > 0.25 && light < 0.85 {
			return "gray"
		}
		return "ink"
	}
	angle := math.Mod(math.Atan2(math.Sqrt(3)*(g-b), 2*r-g-b)*180/math.Pi+360, 360)
	for _, hue := range hues {
		if angle < hue.end {
			return hue.colour
		}
	}
	return "red"
}

// coloured gives n a colour, unless it has one of its own.
func coloured(n *node, colour string) *node {
	if n.isColoured {
		return n
	}
	n.isColoured = true
	return n.withClass(colour)
}
