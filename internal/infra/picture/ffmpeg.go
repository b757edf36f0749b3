package picture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"plaza/internal/infra/isobox"
)

var errNotForFFmpeg = errors.New("ffmpeg cannot decode this picture")

// frameStart is AV1's temporal delimiter, which a stream has before each frame and an AVIF leaves out.
const frameStart = "\x12\x00"

// decodeWithFFmpeg gives ffmpeg bare AV1 frames, since its reading of AVIF files differs from version to version.
// It returns the planes with their colours as they were coded.
func (j *job) decodeWithFFmpeg(ctx context.Context, data []byte, own, all []isobox.Box, s *still) (image.Image, error) {
	t, ok := readTiles(data)
	size := claimedSize(firstOf("ispe", own))
	if !ok || area(size) == 0 || !slices.ContainsFunc(own, hasKnownMatrix) {
		return nil, errNotForFFmpeg
	}
	format, ratio, chroma := "yuv420p", image.YCbCrSubsampleRatio420, size.Add(image.Pt(1, 1)).Div(2)
	const halfHeightChroma = 0x04
	config := firstOf("av1C", slices.Concat(own, all)).Body // a grid has none of its own
	if len(config) > 2 && config[2]&halfHeightChroma == 0 {
		format, ratio, chroma = "yuv444p", image.YCbCrSubsampleRatio444, size
	}
	filters := "scale=in_range=tv:out_range=tv,format=" + format // the same range, so that it is left alone
	if len(t.frames) > 1 {
		filters += fmt.Sprintf(",tile=%dx%d,crop=%d:%d:0:0:exact=1", t.columns, t.rows, size.X, size.Y)
	}
	var stream []io.Reader
	for _, frame := range t.frames {
		stream = append(stream, strings.NewReader(frameStart), bytes.NewReader(frame))
	}

	var env []string
	libraries := os.Getenv("LD_LIBRARY_PATH")
	if libraries != "" {
		env = append(env, "LD_LIBRARY_PATH="+libraries)
	}

	var img *image.YCbCr
	err := j.runChild(ctx, child{
		program: j.ffmpeg, name: j.ffmpeg, env: env,
		args: strings.Fields("-v fatal -xerror -filter_threads 1 -threads 1 -probesize 32 -f obu -i pipe:0 -vf " +
			filters + " -frames:v 1 -threads 1 -f rawvideo pipe:1"),
		input: io.MultiReader(stream...), allowance: allowanceFor(data, all, MaxMemory), byKernel: true,
	}, func(output *os.File) error {
		info, err := output.Stat()
		if err != nil {
			return fmt.Errorf("measure the pixels: %w", err)
		}
		if info.Size() != area(size)+2*area(chroma) {
			return errNotForFFmpeg
		}
		err = j.reserveDecoded(ctx, data, s)(size, info.Size())
		if err != nil {
			return err
		}
		img = image.NewYCbCr(image.Rectangle{Max: size}, ratio)
		for _, plane := range [][]byte{img.Y, img.Cb, img.Cr} {
			_, err = io.ReadFull(output, plane)
			if err != nil {
				return fmt.Errorf("read the pixels: %w", err)
			}
		}
		return nil
	})
	_, failed := errors.AsType[*exec.ExitError](err)
	if failed {
		return nil, errNotForFFmpeg
	}
	if err != nil {
		return nil, err
	}
	return img, nil
}

func firstOf(kind string, properties []isobox.Box) isobox.Box {
	for _, p := range properties {
		if p.Type == kind {
			return p
		}
	}
	return isobox.Box{}
}

// hasKnownMatrix reports whether a property names colours that readColourBoxes converts: BT.709, 601 or 2020.
func hasKnownMatrix(p isobox.Box) bool {
	return p.Type == "colr" && len(p.Body) >= 11 && string(p.Body[:4]) == "nclx" &&
		slices.Contains([]byte{1, 2, 5, 6, 9}, p.Body[9])
}
