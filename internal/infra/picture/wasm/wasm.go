// Package wasm runs the WebAssembly decoders for HEIC and AVIF within a fixed amount of memory. It is for the decoder's
// own process, which decodes one picture and exits.
//
// Left alone, the libraries let a decoder grow to 4 GB and copy all its memory whenever it grows, which doubles the
// peak. They have no setting for either, so this package reaches their runtimes by name. If an upgrade renames one,
// TestAHeaderThatUnderstatesTheSizeCannotPassTheMemoryLimit fails.
package wasm

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"io"
	"runtime/debug"
	_ "unsafe" // for go:linkname

	"github.com/gen2brain/avif"
	"github.com/gen2brain/heic"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"plaza/internal/infra/picture"
)

//go:linkname heicRuntime github.com/gen2brain/heic.rt
var heicRuntime wazero.Runtime

//go:linkname avifRuntime github.com/gen2brain/avif.rtd
var avifRuntime wazero.Runtime

// These make the libraries prefer the system's libheif and libavif, whose memory nothing here would bound.
var (
	//go:linkname systemHEIC github.com/gen2brain/heic.dynamic
	systemHEIC bool
	//go:linkname systemAVIF github.com/gen2brain/avif.dynamic
	systemAVIF bool
)

// HEIC is a picture.Decoder.
func HEIC(file io.Reader, limit int64) (image.Image, error) {
	memory := newMemory(limit)
	systemHEIC = false
	heic.Init()
	heicRuntime = boundedRuntime{heicRuntime, memory}
	debug.FreeOSMemory() // the compiler's garbage
	return heic.Decode(file)
}

// AVIF is a picture.Decoder.
func AVIF(file io.Reader, limit int64) (image.Image, error) {
	memory := newMemory(limit)
	systemAVIF = false
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, fmt.Errorf("read the file: %w", err)
	}
	config, err := avif.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("read the header: %w", err)
	}
	if config.ColorModel == color.RGBA64Model {
		const copies = 2 * 8 // the library makes two of a deep picture, outside the decoder's memory
		memory.limit -= copies * int64(config.Width) * int64(config.Height)
	}
	if memory.limit < limit/4 {
		return nil, picture.ErrDecoderMemory
	}
	avifRuntime = boundedRuntime{avifRuntime, memory}
	debug.FreeOSMemory() // the compiler's garbage
	return avif.Decode(bytes.NewReader(data))
}

// boundedRuntime gives its one module the memory.
type boundedRuntime struct {
	wazero.Runtime

	memory *fixedMemory
}

func (r boundedRuntime) InstantiateModule(
	ctx context.Context, compiled wazero.CompiledModule, config wazero.ModuleConfig,
) (api.Module, error) {
	return r.Runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, r.memory), compiled, config)
}

// fixedMemory grows in place, up to its limit.
type fixedMemory struct {
	buffer []byte
	limit  int64
}

// newMemory must come before other large allocations. The buffer is then fresh from the system, so a page of it
// costs nothing until it is used.
func newMemory(limit int64) *fixedMemory {
	debug.SetGCPercent(5) // the unused buffer counts as live, and would let as much garbage gather
	return &fixedMemory{buffer: make([]byte, limit), limit: limit}
}

func (m *fixedMemory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

// Reallocate panics at the limit, which wazero returns as the call's error. A decoder that was merely refused the
// memory would go on and write to address zero.
func (m *fixedMemory) Reallocate(size uint64) []byte {
	if size > uint64(m.limit) {
		panic(picture.ErrDecoderMemory)
	}
	return m.buffer[:size]
}

// Free keeps the buffer, since the decoded picture lies in it.
func (*fixedMemory) Free() {}
