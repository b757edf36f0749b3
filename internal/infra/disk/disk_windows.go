package disk

import (
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// Measure returns the usage of the file system that holds a folder.
func Measure(folder string) (Usage, error) {
	name, err := windows.UTF16PtrFromString(folder)
	if err != nil {
		return Usage{}, err
	}
	var free, total uint64
	if err := windows.GetDiskFreeSpaceEx(name, &free, &total, nil); err != nil {
		return Usage{}, fmt.Errorf("measure the room in %s: %w", folder, err)
	}
	return Usage{Free: int64(free), Total: int64(total)}, nil
}

// Same reports whether two folders are on one drive.
func Same(one, other string) bool {
	first, firstErr := filepath.Abs(one)
	second, secondErr := filepath.Abs(other)
	return firstErr == nil && secondErr == nil &&
		strings.EqualFold(filepath.VolumeName(first), filepath.VolumeName(second))
}
