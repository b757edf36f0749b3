//go:build unix

package disk

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// Measure returns the usage of the file system that holds a folder.
func Measure(folder string) (Usage, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(folder, &stat); err != nil {
		return Usage{}, fmt.Errorf("measure the room in %s: %w", folder, err)
	}
	block := int64(stat.Bsize) //nolint:unconvert // its type differs between systems
	return Usage{Free: int64(stat.Bavail) * block, Total: int64(stat.Blocks) * block}, nil
}

// Same reports whether two folders exist on one file system.
func Same(one, other string) bool {
	var first, second unix.Stat_t
	return unix.Stat(one, &first) == nil && unix.Stat(other, &second) == nil && first.Dev == second.Dev
}
