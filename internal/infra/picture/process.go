package picture

import (
	"bufio"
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
	"runtime/debug"
	"time"
)

// HEIC and AVIF are decoded by a second copy of this program. Their decoders are WebAssembly, which the Go runtime
// cannot interrupt: inside the server one would stall every request for seconds at the next collection, could not be
// cancelled, and would keep its compiled code in memory for good.
const (
	heicFlag     = "--decode-heic"
	avifFlag     = "--decode-avif"
	decoderLimit = 2 * time.Minute
)

// RunDecoder does that copy's work and exits, if this process is one. A program that takes these formats calls it first
// in main. The caller brings the decoders, since importing them doubles the time to link a test.
func RunDecoder(heic, avif func(io.Reader) (image.Image, error)) {
	if len(os.Args) != 2 || os.Args[1] != heicFlag && os.Args[1] != avifFlag {
		return
	}
	decode := heic
	if os.Args[1] == avifFlag {
		decode = avif
		// Its memory is copied each time that it grows. Collecting the old copies at once saves over a third.
		debug.SetGCPercent(25)
		debug.SetMemoryLimit(64 << 20)
	}
	if err := serveAsDecoder(decode, os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// planes carries an image between the processes, in one of its fields. Its pixels follow it as plain bytes, since gob
// would hold a second copy of them.
type planes struct {
	YCbCr *image.YCbCr
	Gray  *image.Gray
	NRGBA *image.NRGBA
	RGBA  *image.RGBA
	Sizes []int // of its buffers
}

func (p *planes) image() (img image.Image, buffers []*[]byte) {
	switch {
	case p.YCbCr != nil:
		return p.YCbCr, []*[]byte{&p.YCbCr.Y, &p.YCbCr.Cb, &p.YCbCr.Cr}
	case p.Gray != nil:
		return p.Gray, []*[]byte{&p.Gray.Pix}
	case p.NRGBA != nil:
		return p.NRGBA, []*[]byte{&p.NRGBA.Pix}
	case p.RGBA != nil:
		return p.RGBA, []*[]byte{&p.RGBA.Pix}
	}
	return nil, nil
}

func serveAsDecoder(decode func(io.Reader) (image.Image, error), in io.Reader, out io.Writer) error {
	img, err := decode(in)
	if err != nil {
		return err
	}
	deep, isDeep := img.(*image.RGBA64)
	if isDeep {
		img = eightBits(deep)
	}
	var p planes
	p.YCbCr, _ = img.(*image.YCbCr)
	p.Gray, _ = img.(*image.Gray)
	p.NRGBA, _ = img.(*image.NRGBA)
	p.RGBA, _ = img.(*image.RGBA)
	var pixels []io.Reader
	_, buffers := p.image()
	for _, buffer := range buffers {
		pixels = append(pixels, bytes.NewReader(*buffer))
		p.Sizes = append(p.Sizes, len(*buffer))
		*buffer = nil
	}
	err = gob.NewEncoder(out).Encode(p)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.MultiReader(pixels...))
	return err
}

// eightBits keeps the high byte of each channel, in the same memory.
func eightBits(deep *image.RGBA64) *image.RGBA {
	pixels := deep.Pix[:len(deep.Pix)/2]
	for i := range pixels {
		pixels[i] = deep.Pix[2*i]
	}
	return &image.RGBA{Pix: pixels, Stride: deep.Stride / 2, Rect: deep.Rect}
}

// receivePlanes reads the decoder's answer. It asks reserve before it takes any memory for the pixels.
func receivePlanes(in *bufio.Reader, reserve func(size image.Point, bytes int64) error) (image.Image, error) {
	var p planes
	err := gob.NewDecoder(in).Decode(&p)
	if err != nil {
		return nil, damaged(err)
	}
	img, buffers := p.image()
	if img == nil || len(buffers) != len(p.Sizes) {
		return nil, ErrDamaged
	}
	var total int64
	for _, size := range p.Sizes {
		total += int64(size)
	}
	err = reserve(img.Bounds().Size(), total)
	if err != nil {
		return nil, err
	}
	for i, buffer := range buffers {
		*buffer = make([]byte, p.Sizes[i])
		_, err = io.ReadFull(in, *buffer)
		if err != nil {
			return nil, damaged(err)
		}
	}
	return img, nil
}

func decodeApart(
	parent context.Context, flag string, data []byte, reserve func(image.Point, int64) error,
) (image.Image, error) {
	self, err := os.Executable()
	if _, absent := os.Stat("/proc/self/exe"); runtime.GOOS == "linux" && absent == nil {
		self, err = "/proc/self/exe", nil // still this program after an upgrade has replaced its file
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(parent, decoderLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, self, flag)
	cmd.Env, cmd.Stdin = []string{}, bytes.NewReader(data)
	cmd.Args[0] = os.Args[0]
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, fmt.Errorf("connect to the image decoder: %w", err)
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start the image decoder: %w", err)
	}
	img, refused := receivePlanes(bufio.NewReader(out), reserve)
	if refused != nil && !errors.Is(refused, ErrDamaged) {
		cancel()
		_ = cmd.Wait() // it was killed
		return nil, refused
	}
	err = cmd.Wait()
	switch exit, ran := errors.AsType[*exec.ExitError](err); {
	case parent.Err() != nil:
		return nil, parent.Err()
	case ctx.Err() != nil:
		return nil, ErrTooSlow
	case ran && exit.Exited():
		return nil, damaged(fmt.Errorf("%w: %.200s", err, bytes.TrimSpace(stderr.Bytes())))
	case err != nil:
		return nil, fmt.Errorf("run the image decoder: %w", err)
	}
	return img, refused
}
