//go:build e2e

package picture_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"testing"

	"plaza/internal/infra/picture"
	"plaza/internal/infra/picture/picturetest"
)

func TestHEICNamedAsJPEGIsConverted(t *testing.T) {
	t.Parallel()
	photo := picturetest.HEIC(t, picturetest.Quarters(256, 128), 3)
	wantQuarters(t, shown(t, photo, picture.Whole), 128, 256, blue, red, white, green)
	if _, err := try(t, photo[:len(photo)-20], picture.Whole); !errors.Is(err, picture.ErrTruncated) {
		t.Errorf("a part of it gives %v", err)
	}
	_, err := try(t, bytes.Replace(photo, []byte("hvcC"), []byte("junk"), 1), picture.Whole)
	if !errors.Is(err, picture.ErrDamaged) {
		t.Errorf("a damaged one gives %v", err)
	}
	binary.BigEndian.PutUint32(photo[bytes.Index(photo, []byte("ispe"))+8:], 1<<20)
	if _, err := try(t, photo, picture.Whole); !errors.Is(err, picture.ErrPixels) {
		t.Errorf("a huge one gives %v", err)
	}
}

func TestATinyHEICIsRefusedRatherThanGarbled(t *testing.T) {
	t.Parallel()
	wantQuarters(t, shown(t, picturetest.HEIC(t, picturetest.Quarters(104, 104), 1), picture.Whole), 104, 104, green,
		white, red, blue)
	_, err := try(t, picturetest.HEIC(t, picturetest.Quarters(96, 128), 0), picture.Whole)
	if !errors.Is(err, picture.ErrTinyHEIC) {
		t.Errorf("got %v", err)
	}
}

func TestAHEICInTilesKeepsItsColours(t *testing.T) {
	t.Parallel()
	brown := color.NRGBA{200, 120, 60, 255}
	photo := picturetest.GridHEIC(t, flat(256, 256, brown), image.Pt(500, 500))
	wantQuarters(t, shown(t, photo, picture.Whole), 500, 500, brown, brown, brown, brown)
}
