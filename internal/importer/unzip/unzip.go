// Package unzip unpacks an export that comes as a zip file.
package unzip

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"plaza/internal/core/charset"
)

// The limits on what a zip file unpacks to. Text packs about ten to one, and pictures not at all.
const (
	MaxFiles = 200_000
	MaxBytes = 20 << 30
	MaxRatio = 100      // to the zip file's size
	anyRatio = 64 << 20 // up to this size
)

// IsZip reports whether a file starts as a zip file does.
func IsZip(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 4)
	_, err = io.ReadFull(file, start)
	return err == nil && (string(start) == "PK\x03\x04" || string(start) == "PK\x05\x06")
}

// To unpacks a zip file into an empty folder, and returns the names of the links, which it leaves out. It checks all
// names and sizes before it writes anything. The encoding is that of names that are not UTF-8.
func To(ctx context.Context, folder, name, encoding string) (links []string, err error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	archive, err := zip.OpenReader(name)
	if err != nil {
		return nil, fmt.Errorf("the zip file is cut short or damaged; download it again: %w", err)
	}
	defer archive.Close()
	err = check(archive.File, min(max(anyRatio, MaxRatio*uint64(info.Size())), MaxBytes), encoding)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, file := range archive.File {
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case file.Mode().IsDir(), strings.HasSuffix(file.Name, "/"), strings.HasPrefix(file.Name, "__MACOSX/"):
		case !file.Mode().IsRegular():
			links = append(links, file.Name)
		default:
			err := unpack(root, file)
			if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
				err = pathErr.Err // without the temporary folder
			}
			if err != nil {
				return nil, fmt.Errorf("%.200q cannot be unpacked from the zip file: %w", file.Name, err)
			}
		}
	}
	return links, nil
}

// check also spells each name with slashes and in UTF-8. Package zip holds each file to the size that it states.
func check(files []*zip.File, limit uint64, encoding string) error {
	if len(files) > MaxFiles {
		return fmt.Errorf("the zip file holds more than %d files; unpack it, and import the folder", MaxFiles)
	}
	var total uint64
	for _, file := range files {
		name, err := charset.Decode([]byte(file.Name), encoding)
		if err != nil {
			return fmt.Errorf("the name %.200q in the zip file cannot be read: %w", file.Name, err)
		}
		file.Name = strings.ReplaceAll(string(name), `\`, "/")
		if !filepath.IsLocal(file.Name) && file.Name != "/" {
			return fmt.Errorf("the zip file would unpack %.200q outside its folder", file.Name)
		}
		total += min(file.UncompressedSize64, limit+1)
		if total > limit {
			return fmt.Errorf("the zip file unpacks to more than %s, which is too much for its size; "+
				"if you trust it, unpack it and import the folder", humanize.IBytes(limit))
		}
	}
	return nil
}

func unpack(root *os.Root, file *zip.File) error {
	err := root.MkdirAll(path.Dir(file.Name), 0o700)
	if err != nil {
		return err
	}
	packed, err := file.Open()
	if err != nil {
		return err
	}
	defer packed.Close()
	out, err := root.OpenFile(file.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.CopyN(out, packed, int64(file.UncompressedSize64)+1) // reaching its end checks its checksum
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(err, out.Close())
}
