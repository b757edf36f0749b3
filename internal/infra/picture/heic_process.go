package picture

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/gen2brain/heic"
)

// HEIC is decoded by a second copy of this program. The decoder is WebAssembly, which the Go runtime cannot interrupt:
// inside the server it would stall every request for seconds at the next collection, could not be cancelled, and
// would keep its compiled code in memory for good.
const (
	decoderVariable = "_PLAZA_HEIC_DECODER"
	decoderLimit    = 2 * time.Minute
)

// init makes any program that imports this package, a test included, able to serve as that copy.
func init() {
	if os.Getenv(decoderVariable) == "" {
		return
	}
	if err := serveAsDecoder(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// planes carries an image between the processes, in one of its fields.
type planes struct {
	YCbCr *image.YCbCr
	Gray  *image.Gray
	NRGBA *image.NRGBA
	RGBA  *image.RGBA
}

func serveAsDecoder(in io.Reader, out io.Writer) error {
	img, err := heic.Decode(in)
	if err != nil {
		return err
	}
	var p planes
	p.YCbCr, _ = img.(*image.YCbCr)
	p.Gray, _ = img.(*image.Gray)
	p.NRGBA, _ = img.(*image.NRGBA)
	p.RGBA, _ = img.(*image.RGBA)
	return gob.NewEncoder(out).Encode(p)
}

func decodeHEIC(parent context.Context, data []byte) (image.Image, error) {
	self, err := os.Executable()
	if _, absent := os.Stat("/proc/self/exe"); runtime.GOOS == "linux" && absent == nil {
		self, err = "/proc/self/exe", nil // still this program after an upgrade has replaced its file
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(parent, decoderLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, self)
	cmd.Env, cmd.Stdin = []string{decoderVariable + "=1"}, bytes.NewReader(data)
	out, err := cmd.Output()
	switch exit, ran := errors.AsType[*exec.ExitError](err); {
	case parent.Err() != nil:
		return nil, parent.Err()
	case ctx.Err() != nil:
		return nil, ErrTooSlow
	case ran && exit.Exited():
		return nil, damaged(fmt.Errorf("%w: %.200s", err, bytes.TrimSpace(exit.Stderr)))
	case err != nil:
		return nil, fmt.Errorf("run the HEIC decoder: %w", err)
	}
	var p planes
	switch err := gob.NewDecoder(bytes.NewReader(out)).Decode(&p); {
	case err != nil:
		return nil, damaged(err)
	case p.YCbCr != nil:
		return p.YCbCr, nil
	case p.Gray != nil:
		return p.Gray, nil
	case p.NRGBA != nil:
		return p.NRGBA, nil
	case p.RGBA != nil:
		return p.RGBA, nil
	}
	return nil, ErrDamaged
}
