package picture_test

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/kovidgoyal/imaging/webp"

	"plaza/internal/core/fault"
	"plaza/internal/infra/picture"
	"plaza/internal/infra/picture/picturetest"
	"plaza/internal/infra/picture/wasm"
)

func TestMain(m *testing.M) {
	picture.RunDecoder(wasm.HEIC, wasm.AVIF)
	m.Run()
}

func TestAPhotoComesOutUprightWithoutItsPlace(t *testing.T) {
	t.Parallel()
	for orientation, want := range map[int][]color.NRGBA{
		1: {red, green, blue, white}, 2: {green, red, white, blue}, 3: {white, blue, green, red},
		4: {blue, white, red, green}, 5: {red, blue, green, white}, 6: {blue, red, white, green},
		7: {white, green, blue, red}, 8: {green, white, red, blue},
	} {
		t.Run(fmt.Sprint(orientation), func(t *testing.T) {
			width, height := 128, 64
			if orientation >= 5 {
				width, height = height, width
			}
			wantQuarters(t, shown(t, picturetest.JPEG(t, 128, 64, orientation), picture.Whole), width, height, want...)
			png := picturetest.WithPNGChunk(picturetest.PNG(t, picturetest.Quarters(128, 64)), "eXIf",
				picturetest.EXIF(t, orientation))
			wantQuarters(t, shown(t, png, picture.Whole), width, height, want...)
		})
	}
}

func TestBrokenEXIFDoesNotRefuseAPhoto(t *testing.T) {
	t.Parallel()
	photo := bytes.Replace(picturetest.JPEG(t, 128, 64, 6), []byte("II*\x00\x08\x00\x00\x00"),
		[]byte("II*\x00\xff\xff\xff\xff"), 1)
	wantQuarters(t, shown(t, photo, picture.Whole), 128, 64, red, green, blue, white)
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	t.Parallel()
	src := filepath.Join(t.TempDir(), "a")
	if err := errors.Join(os.WriteFile(src, nil, 0o600), os.Truncate(src, picture.MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	_, err := newProcessor().Process(t.Context(), src, t.TempDir(), picture.Whole)
	if !errors.Is(err, picture.ErrBytes) {
		t.Errorf("got %v", err)
	}
}

func TestRenditionsAreNeverEnlargedOrCrushed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		width, height, orientation int
		want                       string
	}{
		{1, 1, 1, "[(1,1)]"},
		{500, 300, 1, "[(500,300)]"},
		{1000, 500, 1, "[(480,240) (1000,500)]"},
		{600, 2400, 6, "[(480,120) (960,240) (2048,512)]"},
		{600, 9000, 1, "[(480,7200) (600,9000)]"},
		{20, 64_000, 1, "[(10,32000)]"},
		{9000, 1, 1, "[(480,1) (960,1) (2048,1)]"},
	} {
		var got []image.Point
		for _, file := range process(t, picturetest.JPEG(t, c.width, c.height, c.orientation), picture.Whole) {
			got = append(got, image.Pt(file.Width, file.Height))
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%+v gives %v", c, got)
		}
	}
}

func TestAnAvatarIsOneStillFromTheCentre(t *testing.T) {
	t.Parallel()
	wantQuarters(t, shown(t, picturetest.JPEG(t, 1200, 400, 6), picture.Square), 256, 256, blue, red, white, green)
	wantQuarters(t, shown(t, picturetest.JPEG(t, 300, 64, 1), picture.Square), 64, 64, red, green, blue, white)
	wantQuarters(t, shown(t, picturetest.PNG(t, picturetest.Quarters(40, 200)), picture.Square), 40, 40, red,
		green, blue, white)
	files := process(t, picturetest.GIF(t, 600, 300, 3), picture.Square)
	if len(files) != 1 || files[0].Ext != "png" || files[0].Width != 256 {
		t.Errorf("an animation gives %+v", files)
	}
}

func TestEveryKindOfPixelIsScaledAndCropped(t *testing.T) {
	t.Parallel()
	bounds := image.Rect(0, 0, 601, 301)
	for _, img := range []draw.Image{
		image.NewNRGBA(bounds), image.NewNRGBA64(bounds), image.NewGray(bounds), image.NewGray16(bounds),
		image.NewPaletted(bounds, color.Palette{red, green, blue, white}),
	} {
		t.Run(fmt.Sprintf("%T", img), func(t *testing.T) {
			draw.Draw(img, bounds, picturetest.Quarters(601, 301), image.Point{}, draw.Src)
			at := func(x, y int) color.NRGBA { return color.NRGBAModel.Convert(img.At(x, y)).(color.NRGBA) }
			data := picturetest.WithPNGChunk(picturetest.PNG(t, img), "eXIf", picturetest.EXIF(t, 3))
			wantQuarters(t, shown(t, data, picture.Whole), 601, 301, at(600, 300), at(0, 300), at(600, 0), at(0, 0))
			wantQuarters(t, shown(t, data, picture.Square), 256, 256, at(600, 300), at(0, 300), at(600, 0), at(0, 0))
		})
	}
}

func TestTransparencyIsKept(t *testing.T) {
	t.Parallel()
	glass := color.NRGBA{200, 40, 40, 128}
	wantQuarters(t, shown(t, picturetest.PNG(t, flat(2200, 22, glass)), picture.Whole), 2048, 20, glass)
	for _, lossless := range []string{"0", "1"} {
		data := picturetest.Encoded(t, flat(400, 300, glass), "a.webp", "-c:v", "libwebp", "-lossless", lossless)
		wantQuarters(t, shown(t, data, picture.Whole), 400, 300, glass)
		wantQuarters(t, shown(t, data, picture.Square), 256, 256, glass)
	}
}

func TestLossyWebPKeepsItsContrast(t *testing.T) {
	t.Parallel()
	data := picturetest.Encoded(t, picturetest.Quarters(64, 64), "a.webp", "-c:v", "libwebp", "-quality", "100")
	wantQuarters(t, shown(t, data, picture.Whole), 64, 64, red, green, blue, white)
}

// swappingProfile describes a screen with linear light, whose red is sRGB's blue and whose blue is sRGB's red.
func swappingProfile(curvePoints uint32) []byte {
	be := binary.BigEndian
	profile := be.AppendUint32(make([]byte, 128), 7)
	copy(profile[8:], "\x02\x10\x00\x00mntrRGB XYZ ")
	copy(profile[36:], "acsp")
	xyz := func(values ...float64) []byte {
		tag := []byte("XYZ \x00\x00\x00\x00")
		for _, v := range values {
			tag = be.AppendUint32(tag, uint32(v*65536+0.5))
		}
		return tag
	}
	d50, curve := xyz(0.9642, 1, 0.8249), be.AppendUint32([]byte("curv\x00\x00\x00\x00"), curvePoints)
	copy(profile[68:], d50[8:])
	var bodies []byte
	for name, body := range map[string][]byte{
		"bXYZ": xyz(0.4361, 0.2225, 0.0139), "gXYZ": xyz(0.3851, 0.7169, 0.0971), "rXYZ": xyz(0.1431, 0.0606, 0.7141),
		"wtpt": d50, "rTRC": curve, "gTRC": curve, "bTRC": curve,
	} {
		profile = be.AppendUint32(be.AppendUint32(append(profile, name...), uint32(132+7*12+len(bodies))),
			uint32(len(body)))
		bodies = append(bodies, body...)
	}
	profile = append(profile, bodies...)
	be.PutUint32(profile, uint32(len(profile)))
	return profile
}

func withProfile(photo, profile []byte) []byte {
	length := binary.BigEndian.AppendUint16(nil, uint16(16+len(profile)))
	return slices.Concat(photo[:2], []byte{0xff, 0xe2}, length, []byte("ICC_PROFILE\x00\x01\x01"), profile, photo[2:])
}

func TestColoursAreConvertedToSRGB(t *testing.T) {
	t.Parallel()
	packed := bytes.NewBufferString("name\x00\x00")
	w := zlib.NewWriter(packed)
	if _, err := w.Write(swappingProfile(0)); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	png := picturetest.PNG(t, flat(8, 8, color.NRGBA{200, 100, 50, 255}))
	wantQuarters(t, shown(t, picturetest.WithPNGChunk(png, "iCCP", packed.Bytes()), picture.Whole), 8, 8,
		color.NRGBA{122, 168, 229, 255})
	wantQuarters(t, shown(t, picturetest.WithPNGChunk(png, "cICP", []byte{12, 13, 0, 1}), picture.Whole), 8, 8,
		color.NRGBA{215, 93, 31, 255})

	photo := picturetest.JPEG(t, 64, 64, 1)
	if got := shown(t, withProfile(photo, swappingProfile(0)), picture.Whole).At(16, 16); distance(got, blue) > 30 {
		t.Errorf("a JPEG's profile turns red into %v", got)
	}
	manyTags := swappingProfile(0)
	binary.BigEndian.PutUint32(manyTags[128:], 1<<32-1)
	for _, broken := range [][]byte{swappingProfile(1<<32 - 1), manyTags, []byte("nonsense")} {
		wantQuarters(t, shown(t, withProfile(photo, broken), picture.Whole), 64, 64, red, green, blue, white)
	}
}

func TestAGIFStaysAnimated(t *testing.T) {
	t.Parallel()
	files := process(t, append(picturetest.GIF(t, 40, 30, 5), picturetest.Secret...), picture.Whole)
	animation, err := gif.DecodeAll(bytes.NewReader(read(t, files[0].Path)))
	if err != nil || len(files) != 1 || !slices.Equal(animation.Delay, []int{10, 10, 10, 10, 10}) ||
		animation.LoopCount != 0 {
		t.Fatalf("got %+v with %+v: %v", files, animation, err)
	}
	if distance(animation.Image[1].At(0, 0), blue) > 0 {
		t.Error("the second frame is not the second frame")
	}
}

func TestAWebPStaysAnimated(t *testing.T) {
	t.Parallel()
	data := picturetest.Encoded(t, picturetest.Quarters(64, 64), "a.webp", "-vf", "loop=2:1,hue=h=n*90", "-c:v",
		"libwebp_anim", "-quality", "100")
	data = append(data, "XMP \x0c\x00\x00\x00"+picturetest.Secret...)
	binary.LittleEndian.PutUint32(data[4:], uint32(len(data)-8))
	files := process(t, append(data, picturetest.Secret...), picture.Whole)
	animation, err := webp.DecodeAnimated(bytes.NewReader(read(t, files[0].Path)))
	if err != nil || len(animation.Frames) != 3 {
		t.Fatalf("got %+v: %v", animation, err)
	}
	wantQuarters(t, shown(t, data, picture.Square), 64, 64, red, green, blue, white)
	if _, err := try(t, data[:len(data)/2], picture.Whole); !errors.Is(err, picture.ErrTruncated) {
		t.Errorf("half of it gives %v", err)
	}
}

func TestEachBadFileGetsItsOwnReason(t *testing.T) {
	t.Parallel()
	photo, png, animation := picturetest.JPEG(t, 200, 200, 1), picturetest.PNG(t,
		picturetest.Quarters(64, 64)), picturetest.GIF(t, 8, 8, 9)
	hugePhoto, hugeAnimation, flipped := slices.Clone(photo), slices.Clone(animation), slices.Clone(png)
	copy(hugePhoto[bytes.Index(photo, []byte{0xff, 0xc0})+5:], "\x40\x00\x40\x00")
	copy(hugeAnimation[6:], "\x88\x13\x88\x13")
	flipped[len(png)-30] ^= 0xff
	for name, c := range map[string]struct {
		data string
		want error
	}{
		"empty":           {"", picture.ErrEmpty},
		"text":            {"hello", picture.ErrFormat},
		"page":            {"<html><script>alert(1)</script>", picture.ErrFormat},
		"an AVIF's head":  {"\x00\x00\x00\x14ftypavif\x00\x00\x00\x00mif1", picture.ErrTruncated},
		"half an SVG":     {"\ufeff<?xml version='1.0'?>\n<svg><g>", picture.ErrTruncated},
		"page with SVG":   {"<html><svg/></html>", picture.ErrFormat},
		"huge SVG":        {"<svg>" + string(make([]byte, 5<<20)), picture.ErrBytes},
		"MP4":             {"\x00\x00\x00\x14ftypisom\x00\x00\x00\x00mp41", picture.ErrVideo},
		"WebM":            {"\x1a\x45\xdf\xa3", picture.ErrVideo},
		"half a JPEG":     {string(photo[:len(photo)-200]), picture.ErrTruncated},
		"a JPEG's head":   {string(photo[:30]), picture.ErrTruncated},
		"half a PNG":      {string(png[:len(png)/2]), picture.ErrTruncated},
		"half a GIF":      {string(animation[:len(animation)/2]), picture.ErrTruncated},
		"flipped bits":    {string(flipped), picture.ErrDamaged},
		"huge JPEG":       {string(hugePhoto), picture.ErrPixels},
		"huge PNG":        {string(picturetest.HugePNG(8100, 8100)), picture.ErrPixels},
		"thread of a PNG": {string(picturetest.HugePNG(1, 1_000_000)), picture.ErrPixels},
		"huge WebP": {
			"RIFF\x16\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x00\x00\x00\x00\xff\x3f\x00\xff\x3f\x00", picture.ErrPixels,
		},
		"huge frames":      {string(hugeAnimation), picture.ErrAnimation},
		"too many frames":  {string(picturetest.GIF(t, 1, 1, picture.MaxFrames+1)), picture.ErrAnimation},
		"50 MP, no pixels": {string(picturetest.HugePNG(8160, 6144)), picture.ErrMemory},
		"32 MP, no pixels": {string(picturetest.HugePNG(6528, 4896)), picture.ErrDamaged},
	} {
		if _, err := try(t, []byte(c.data), picture.Whole); !errors.Is(fault.From(err), c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestTroubleWithTheMachineIsNotTheFilesFault(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	src := filepath.Join(dir, "a")
	if err := os.WriteFile(src, picturetest.JPEG(t, 8, 8, 1), 0o600); err != nil {
		t.Fatal(err)
	}
	p := newProcessor()
	_, err := p.Process(t.Context(), src, filepath.Join(dir, "absent"), picture.Whole)
	if !errors.Is(err, os.ErrNotExist) || !errors.Is(fault.From(err), fault.ErrInternal) {
		t.Errorf("a missing folder gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Process(ctx, src, dir, picture.Whole); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gives %v", err)
	}
}

func TestConcurrentImagesAllGetTheirTurn(t *testing.T) {
	t.Parallel()
	p := newProcessor()
	var group sync.WaitGroup
	for width := 1; width <= 8; width++ {
		dir := t.TempDir()
		src := filepath.Join(dir, "a")
		if err := os.WriteFile(src, picturetest.JPEG(t, width, 8, 1), 0o600); err != nil {
			t.Fatal(err)
		}
		group.Go(func() {
			if files, err := p.Process(t.Context(), src, dir, picture.Whole); err != nil || files[0].Width != width {
				t.Errorf("got %+v, %v", files, err)
			}
		})
	}
	group.Wait()
}

func FuzzProcess(f *testing.F) {
	for _, seed := range [][]byte{
		picturetest.JPEG(f, 16, 8, 6), withProfile(picturetest.JPEG(f, 8, 8, 1), swappingProfile(0)),
		picturetest.PNG(f, picturetest.Quarters(4, 4)), picturetest.GIF(f, 4, 4, 2),
		[]byte("RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"),
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, data []byte, square bool) {
		shape := picture.Whole
		if square {
			shape = picture.Square
		}
		files, err := try(t, data, shape)
		if err != nil && errors.Is(fault.From(err), fault.ErrInternal) || err == nil && len(files) == 0 {
			t.Fatalf("got %+v, %v", files, err)
		}
	})
}
