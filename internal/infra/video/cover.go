package video

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"os"
	"strings"
	"time"
)

// enoughContrast is a standard deviation of brightness, of 255, that a fade or a blank frame stays under.
const enoughContrast = 20

// pickCover takes the first of a few frames that shows something, or else the one that shows most.
func (t *tools) pickCover(ctx context.Context, picture *stream, result *Result) error {
	// A JPEG always has the colour matrix of BT.601.
	filter := "scale=in_color_matrix=" + forScaler(picture.matrix()) +
		":flags=accurate_rnd+full_chroma_int,format=rgb24," +
		"scale=out_color_matrix=bt601:out_range=pc,format=yuvj420p"
	var best []byte
	bestContrast, failure := -1.0, error(ErrDamaged)
	d := result.Duration
	for _, at := range []time.Duration{min(d/10, time.Second), d / 3, d * 3 / 5, d * 5 / 6, 0} {
		err := t.runFFmpeg(ctx, quickLimit, func(time.Duration) {}, []string{"-ss", fmt.Sprintf("%.3f", at.Seconds())},
			input(result.Path),
			strings.Fields("-map 0:v:0 -frames:v 1 -q:v 2 -flags +bitexact -f mjpeg"), []string{
				"-vf", filter, "file:" + result.CoverPath,
			})
		if errors.Is(err, ErrDamaged) { // the sound may go on after the last frame
			failure = err
			continue
		} else if err != nil {
			return err
		}
		data, err := os.ReadFile(result.CoverPath)
		if err != nil {
			return err
		}
		if frame, err := jpeg.Decode(bytes.NewReader(data)); err == nil && contrast(frame) > bestContrast {
			best, bestContrast = data, contrast(frame)
		}
		if bestContrast >= enoughContrast {
			break
		}
	}
	if best == nil {
		return failure
	}
	return os.WriteFile(result.CoverPath, best, 0o600)
}

// contrast is the standard deviation of the brightness at a grid of points.
func contrast(img image.Image) float64 {
	const side = 48
	var sum, squares float64
	size := img.Bounds().Size()
	for i := range side * side {
		v := float64(color.GrayModel.Convert(img.At(i%side*size.X/side, i/side*size.Y/side)).(color.Gray).Y)
		sum, squares = sum+v, squares+v*v
	}
	mean := sum / (side * side)
	return math.Sqrt(max(0, squares/(side*side)-mean*mean))
}
