package archive_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"plaza/internal/ops/archive"
)

var site = fstest.MapFS{
	"plaza.db":        {Data: []byte(strings.Repeat("rows ", 100))},
	"media/1/照片.jpg":  {Data: []byte("pixels")},
	"media/2/empty":   {},
	"tmp/not-for-you": {Data: []byte("scratch")},
}

func ignore(int) {}

var label = archive.Label{Backup: "7", Site: "A", Name: "广场", Admin: "amy", Folder: "/srv/plaza"}

func pack(t *testing.T) []byte {
	t.Helper()
	var packed bytes.Buffer
	if err := archive.Pack(t.Context(), &packed, label, site, ignore, "plaza.db", "media", "absent"); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

// unpack returns the content of each file that came out.
func unpack(t *testing.T, packed []byte) (map[string]string, error) {
	t.Helper()
	parent := t.TempDir()
	folder := filepath.Join(parent, "site")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	unpackErr := archive.Unpack(t.Context(), bytes.NewReader(packed), folder, ignore)
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(parent), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(parent, name))
		files[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files, unpackErr
}

// forge makes an archive with a format mark and one more entry, as Pack never would.
func forge(t *testing.T, mark string, entry tar.Header) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	out := tar.NewWriter(zipped)
	headerErr := out.WriteHeader(&tar.Header{Name: "plaza-backup", Size: int64(len(mark))})
	_, markErr := out.Write([]byte(mark))
	if err := errors.Join(headerErr, markErr, out.WriteHeader(&entry), out.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestTheNamedFilesComeBackAndNoOthers(t *testing.T) {
	got, err := unpack(t, pack(t))
	want := map[string]string{
		"site/plaza.db": string(site["plaza.db"].Data), "site/media/1/照片.jpg": "pixels", "site/media/2/empty": "",
	}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestProgressAddsUpToTheSize(t *testing.T) {
	var told int64
	err := archive.Pack(t.Context(), new(bytes.Buffer), label, site, func(n int) { told += int64(n) },
		"plaza.db", "media")
	size, sizeErr := archive.Size(site, "plaza.db", "media")
	if err != nil || sizeErr != nil || size != 506 || told != size {
		t.Errorf("told of %d of %d bytes: %v, %v", told, size, err, sizeErr)
	}
}

func TestOnlyAnArchiveHasALabel(t *testing.T) {
	if got, isArchive := archive.ReadLabel(bytes.NewReader(pack(t))); got != label || !isArchive {
		t.Errorf("got %q, %t", got, isArchive)
	}
	var other bytes.Buffer
	zipped := gzip.NewWriter(&other)
	out := tar.NewWriter(zipped)
	if err := errors.Join(out.WriteHeader(&tar.Header{Name: "notes"}), out.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	for _, content := range [][]byte{nil, []byte("my notes"), other.Bytes()} {
		if _, isArchive := archive.ReadLabel(bytes.NewReader(content)); isArchive {
			t.Errorf("%q passes for an archive", content)
		}
	}
}

func TestAnArchiveThatIsCutAnywhereIsRefused(t *testing.T) {
	packed := pack(t)
	for length := 0; length < len(packed); length += 1 + (len(packed)-length)/10 {
		if _, err := unpack(t, packed[:length]); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("with %d of %d bytes: %v", length, len(packed), err)
		}
	}
}

func TestAWrongChecksumIsNoticedAfterTheLastFile(t *testing.T) {
	packed := pack(t)
	packed[len(packed)-8] ^= 1 // gzip ends with its checksum and its length
	if _, err := unpack(t, packed); !errors.Is(err, archive.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestNothingButPlainFilesInsideTheFolderIsUnpacked(t *testing.T) {
	for _, entry := range []tar.Header{
		{Name: "../beside"},
		{Name: "media/../../beside"},
		{Name: "link", Typeflag: tar.TypeSymlink, Linkname: ".."},
	} {
		files, err := unpack(t, forge(t, "format 1\n", entry))
		if !errors.Is(err, archive.ErrDamaged) || len(files) > 0 {
			t.Errorf("%s: got %v, %v", entry.Name, files, err)
		}
	}
}

func TestANewerFormatIsRefusedBeforeAnyFile(t *testing.T) {
	files, err := unpack(t, forge(t, "format 2\n", tar.Header{Name: "plaza.db"}))
	if err == nil || !strings.Contains(err.Error(), "newer version") || len(files) > 0 {
		t.Errorf("got %v, %v", files, err)
	}
}

func TestAnInterruptionIsNotTakenForDamage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := archive.Unpack(ctx, bytes.NewReader(pack(t)), t.TempDir(), ignore)
	if !errors.Is(err, context.Canceled) || errors.Is(err, archive.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}
