//go:build !linux

package picture

import "errors"

// Only Linux can limit the memory of another process, so elsewhere ffmpeg decodes no pictures.
const canLimitMemory = false

func limitMemory(int, int64) error { return errors.ErrUnsupported }
