package picture

import (
	"fmt"

	"golang.org/x/sys/unix"
)

const canLimitMemory = true

// limitMemory bounds all that a process can write to: its heap, its mappings and its threads' stacks.
func limitMemory(pid int, bytes int64) error {
	err := unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: uint64(bytes), Max: uint64(bytes)}, nil)
	if err != nil {
		return fmt.Errorf("limit its memory: %w", err)
	}
	return nil
}
