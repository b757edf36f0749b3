package picture_test

import (
	"bytes"
	"errors"
	"image/jpeg"
	"slices"
	"testing"

	"plaza/internal/infra/picture"
	"plaza/internal/infra/picture/picturetest"
)

func TestAJPEGMayHaveATrailerInPlaceOfItsEnd(t *testing.T) {
	t.Parallel()
	var photo bytes.Buffer
	err := jpeg.Encode(&photo, picturetest.Quarters(128, 64), &jpeg.Options{Quality: 95})
	if err != nil {
		t.Fatal(err)
	}
	withoutEnd := photo.Bytes()[:photo.Len()-2]
	stepwise := picturetest.LargeJPEG(128, 64, picturetest.JPEGLayout{Progressive: true})
	for _, trailer := range []string{
		"", "\x00\x00\x01\x0aImage_UTC_Data" + picturetest.Secret + "SEFT",
		"\x01\xff\xda\xff\xff\xff\xc4\x00\x09\xff\xd9\xff",
	} {
		wantQuarters(t, shown(t, slices.Concat(withoutEnd, []byte(trailer)), picture.Whole), 128, 64,
			red, green, blue, white)
		wantQuarters(t, shown(t, slices.Concat(stepwise[:len(stepwise)-2], []byte(trailer)), picture.Whole), 128, 64)
	}

	lastScan := bytes.LastIndex(stepwise, []byte{0xff, 0xda})
	for name, part := range map[string][]byte{
		"its last bytes": withoutEnd[:len(withoutEnd)-8], "its last scan": stepwise[:lastScan],
	} {
		_, err := try(t, part, picture.Whole)
		if !errors.Is(err, picture.ErrTruncated) {
			t.Errorf("without %s: %v", name, err)
		}
	}
}
