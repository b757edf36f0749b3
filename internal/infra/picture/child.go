package picture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/infra/isobox"
)

const (
	// The most memory that the built-in decoders get. It admits a phone's HEIC of 64 megapixels, and an AVIF of 12.
	maxHEICMemory, maxAVIFMemory = 512 << 20, 320 << 20

	childTime = 2 * time.Minute
)

// ErrDecoderMemory refuses a HEIC or AVIF whose decoder was stopped at its limit.
var ErrDecoderMemory = fault.New(fault.TooLarge, "image_decoder_memory",
	"Reading this image takes more memory than is allowed. Save it as JPEG, or scale it down.")

// allowanceFor returns the memory that a decoder gets: ample for the size that the file claims, and no more than most.
// A file that understates its size only lowers its own limit.
func allowanceFor(data []byte, properties []isobox.Box, most int64) int64 {
	const base, perPixel = 64 << 20, 80
	var pixels int64
	for _, p := range properties {
		if p.Type == "ispe" {
			pixels = max(pixels, area(claimedSize(p)))
		}
	}
	return min(base+3*int64(len(data))+perPixel*pixels, most)
}

// child is a decoder's process.
type child struct {
	program, name string
	args, env     []string
	input         io.Reader
	allowance     int64
	byKernel      bool // the kernel holds it to its allowance, since it does not do so itself
}

// runChild runs a decoder under a share of the budget, and then calls read. The output waits in a file, so that the
// decoder's memory and the server's copy of the pixels are never held together.
func (j *job) runChild(ctx context.Context, c child, read func(output *os.File) error) (err error) {
	output, err := os.CreateTemp(j.dir, "decoded-")
	if err != nil {
		return fmt.Errorf("make a file for the pixels: %w", err)
	}
	defer func() {
		failed := errors.Join(output.Close(), os.Remove(output.Name()))
		if failed != nil {
			err = errors.Join(err, failed)
		}
	}()
	release, err := j.acquire(ctx, min(c.allowance, MaxMemory))
	if err != nil {
		return err
	}
	err = c.run(ctx, output)
	release()
	if err != nil {
		return err
	}
	_, err = output.Seek(0, io.SeekStart)
	if err != nil {
		return fmt.Errorf("rewind the pixels: %w", err)
	}
	return read(output)
}

func (c child) run(parent context.Context, output io.Writer) error {
	ctx, cancel := context.WithTimeout(parent, childTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.program, c.args...)
	cmd.Args[0], cmd.Env = c.name, append([]string{}, c.env...) // the server's own environment holds secrets
	var stderr bytes.Buffer
	// Through a pipe, a full disk is an error here, and is not taken for the decoder's verdict on the file.
	stored := &recordingWriter{Writer: output}
	cmd.Stdout, cmd.Stderr = stored, &stderr
	input, err := cmd.StdinPipe()
	if err != nil {
		return fmt.Errorf("connect to the image decoder: %w", err)
	}
	err = cmd.Start()
	if err != nil {
		return fmt.Errorf("start the image decoder: %w", err)
	}
	if c.byKernel {
		err = limitMemory(cmd.Process.Pid, c.allowance) // before it has any input
	}
	if err == nil {
		_, _ = io.Copy(input, c.input) // if it stops reading, its status says why
	}
	_ = input.Close()
	err = errors.Join(err, cmd.Wait())
	switch {
	case parent.Err() != nil:
		return parent.Err()
	case ctx.Err() != nil:
		return ErrTooSlow
	case stored.err != nil:
		return fmt.Errorf("store the pixels: %w", stored.err)
	case err != nil:
		return fmt.Errorf("run the image decoder: %w: %.200s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return nil
}

// recordingWriter keeps its last error, which exec drops if the program fails because of it.
type recordingWriter struct {
	io.Writer

	err error
}

func (w *recordingWriter) Write(p []byte) (n int, err error) {
	n, w.err = w.Writer.Write(p)
	return n, w.err
}
