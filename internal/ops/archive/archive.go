// Package archive packs a folder into one file, and unpacks it. The file is a tar in
// gzip, whose checksum covers every byte, and it starts with a mark that names its format.
package archive

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
)

const (
	markName = "plaza-backup"
	mark     = "format 1\n"
)

// ErrDamaged refuses a file that is not a whole archive.
var ErrDamaged = errors.New("the archive is damaged or incomplete, or is no Plaza backup")

// Label says where an archive is from. It stands at the start, so reading it costs the same for any size.
type Label struct {
	Backup string `json:"-"`    // its id
	Site   string `json:"site"` // an id; this and the rest are empty in an archive of v0.1.0

	// By these a person recognises the site.
	Name   string `json:"name"`
	Admin  string `json:"admin"`
	Folder string `json:"folder"`
}

// labelRecord is a record of the mark's header that every tar ignores.
const labelRecord = "comment"

// ReadLabel returns the label that Pack was given, and whether the file begins as an archive does.
func ReadLabel(r io.Reader) (label Label, isArchive bool) {
	_, _, label, err := begin(r)
	return label, err == nil
}

// begin reads as far as the content of the mark.
func begin(r io.Reader) (packed *gzip.Reader, in *tar.Reader, label Label, err error) {
	packed, err = gzip.NewReader(r)
	if err != nil {
		return nil, nil, label, err
	}
	in = tar.NewReader(packed)
	first, err := in.Next()
	if err != nil {
		return nil, nil, label, err
	}
	if first.Name != markName {
		return nil, nil, label, tar.ErrHeader
	}
	label.Backup = packed.Comment
	if record, labelled := first.PAXRecords[labelRecord]; labelled {
		err = json.Unmarshal([]byte(record), &label)
	}
	return packed, in, label, err
}

// Size returns the number of bytes in the files below some names.
func Size(folder fs.FS, names ...string) (total int64, err error) {
	err = walk(folder, names, func(_ string, info fs.FileInfo) error { total += info.Size(); return nil })
	return total, err
}

func walk(folder fs.FS, names []string, visit func(name string, info fs.FileInfo) error) error {
	for _, root := range names {
		err := fs.WalkDir(folder, root, func(name string, entry fs.DirEntry, err error) error {
			if name == root && errors.Is(err, fs.ErrNotExist) {
				return nil
			} else if err != nil || entry.IsDir() {
				return err
			}
			info, err := entry.Info()
			if err != nil {
				return err
			}
			return visit(name, info)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Pack writes the files below some names. progress is called for each piece that it has read.
func Pack(
	ctx context.Context, w io.Writer, label Label, folder fs.FS, progress func(bytes int), names ...string,
) error {
	packed, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return err
	}
	packed.Comment = label.Backup
	record, err := json.Marshal(label)
	if err != nil {
		return err
	}
	out := tar.NewWriter(packed)
	err = out.WriteHeader(&tar.Header{
		Name: markName, Mode: 0o600, Size: int64(len(mark)), PAXRecords: map[string]string{labelRecord: string(record)},
	})
	if err != nil {
		return err
	}
	if _, err := io.WriteString(out, mark); err != nil {
		return err
	}
	err = walk(folder, names, func(name string, info fs.FileInfo) error {
		file, err := folder.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		err = out.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: info.Size(), ModTime: info.ModTime()})
		if err != nil {
			return err
		}
		_, err = io.Copy(out, watched{ctx, file, progress})
		return err
	})
	if err != nil {
		return err
	}
	return errors.Join(out.Close(), packed.Close())
}

// Unpack writes an archive's files into an empty folder, and returns nil only if all of it was sound.
func Unpack(ctx context.Context, r io.Reader, folder string, progress func(bytes int)) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return read(ctx, r, progress, func(name string, content io.Reader) error { return extract(root, name, content) })
}

// Verify reads a whole archive, and returns nil only if all of it was sound.
func Verify(ctx context.Context, r io.Reader) error {
	return read(ctx, r, func(int) {}, func(string, io.Reader) error { return nil })
}

func read(ctx context.Context, r io.Reader, progress func(int), visit func(string, io.Reader) error) error {
	packed, in, _, err := begin(watched{ctx, r, progress})
	if err != nil {
		return damaged(ctx, err)
	}
	if format, err := io.ReadAll(io.LimitReader(in, 64)); err != nil || string(format) != mark {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return errors.New("the archive is damaged, or was made by a newer version of Plaza")
	}
	for {
		header, err := in.Next()
		if errors.Is(err, io.EOF) {
			if _, err := io.Copy(io.Discard, packed); err != nil { // the checksum comes last
				return damaged(ctx, err)
			}
			return nil
		}
		if err != nil || header.Typeflag != tar.TypeReg || !fs.ValidPath(header.Name) {
			return damaged(ctx, err)
		}
		if err := visit(header.Name, in); err != nil {
			if _, onDisk := errors.AsType[*fs.PathError](err); !onDisk {
				return damaged(ctx, err)
			}
			return err
		}
	}
}

func damaged(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if cause == nil {
		return ErrDamaged
	}
	return fmt.Errorf("%w: %w", ErrDamaged, cause)
}

func extract(root *os.Root, name string, content io.Reader) error {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// watched is a reader that reports its progress, and stops when its context ends.
type watched struct {
	ctx      context.Context
	reader   io.Reader
	progress func(int)
}

func (w watched) Read(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.reader.Read(p)
	w.progress(n)
	return n, err
}
