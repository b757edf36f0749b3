package picture

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"

	"plaza/internal/infra/isobox"
)

// HEIC and AVIF are decoded by a second copy of this program. Their decoders are WebAssembly, which the Go runtime
// cannot interrupt: inside the server one would stall every request for seconds at the next collection, could not be
// cancelled, and would keep its compiled code in memory for good.
const (
	heicFlag = "--decode-heic"
	avifFlag = "--decode-avif"
	// exitNoMemory is that copy's status when it has reached its limit.
	exitNoMemory = 3
)

// A Decoder reads a file within limit bytes of memory, or fails with ErrDecoderMemory.
type Decoder func(file io.Reader, limit int64) (image.Image, error)

// RunDecoder does that copy's work and exits, if this process is one. A program that takes these formats calls it first
// in main. The caller brings the decoders, since importing them doubles the time to link a test.
func RunDecoder(heic, avif Decoder) {
	if len(os.Args) != 3 || os.Args[1] != heicFlag && os.Args[1] != avifFlag {
		return
	}
	decode := heic
	if os.Args[1] == avifFlag {
		decode = avif
	}
	err := serveAsDecoder(decode, os.Args[2])
	if errors.Is(err, ErrDecoderMemory) {
		os.Exit(exitNoMemory)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serveAsDecoder(decode Decoder, limit string) error {
	most, err := strconv.ParseInt(limit, 10, 64)
	if err != nil {
		return fmt.Errorf("read the limit: %w", err)
	}
	img, err := decode(os.Stdin, most)
	if err != nil {
		return err
	}
	return sendPlanes(img, os.Stdout)
}

func (j *job) decodeApart(
	ctx context.Context, flag string, data []byte, properties []isobox.Box, s *still,
) (image.Image, error) {
	self, err := executable()
	if err != nil {
		return nil, fmt.Errorf("find the image decoder: %w", err)
	}
	most := int64(maxAVIFMemory)
	if flag == heicFlag {
		most = maxHEICMemory
	}
	// The decoder holds two copies of the file outside the memory that it can limit.
	allowance := allowanceFor(data, properties, most)
	limit := allowance - 2*int64(len(data))
	var img image.Image
	err = j.runChild(ctx, child{
		program: self, name: os.Args[0], args: []string{flag, strconv.FormatInt(limit, 10)},
		input: bytes.NewReader(data), allowance: allowance,
	}, func(output *os.File) (err error) {
		img, err = receivePlanes(bufio.NewReader(output), j.reserveDecoded(ctx, data, s))
		return err
	})
	exit, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case ran && exit.ExitCode() == exitNoMemory:
		return nil, ErrDecoderMemory
	case ran && exit.Exited():
		return nil, damaged(err)
	}
	return img, err
}

func executable() (string, error) {
	const self = "/proc/self/exe" // still this program after an upgrade has replaced its file
	_, absent := os.Stat(self)
	if runtime.GOOS == "linux" && absent == nil {
		return self, nil
	}
	return os.Executable()
}

// reserveDecoded returns what takes the memory for a decoder's answer.
func (j *job) reserveDecoded(ctx context.Context, data []byte, s *still) func(image.Point, int64) error {
	return func(size image.Point, bytes int64) error {
		err := checkSize(size.X, size.Y, 1)
		if err != nil {
			return err
		}
		opaque := bytes < 4*area(size)
		return j.reserve(ctx, footprint{size: size, decoded: bytes, working: int64(len(data)), opaque: opaque}, s)
	}
}
