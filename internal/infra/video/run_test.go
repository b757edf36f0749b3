package video

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"plaza/internal/infra/video/videotest"
)

func TestAPlaylistCannotReachAnotherFile(t *testing.T) {
	t.Parallel()
	private := videotest.Clip(t, "private.ts", videotest.Picture(32, 32, 1)...)
	c, err := New(Options{})
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"list.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:1,\nprivate.ts\n" +
			"#EXT-X-ENDLIST\n",
		"list.ffconcat": "ffconcat version 1.0\nfile private.ts\n",
	} {
		playlist := filepath.Join(filepath.Dir(private), name)
		if err := os.WriteFile(playlist, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if len(videotest.Probe(t, playlist).Streams) == 0 {
			t.Fatalf("%s leads nowhere even without the guards", name)
		}
		if _, err := c.Convert(t.Context(), playlist, t.TempDir(), nil); !errors.Is(err, ErrFormat) {
			t.Errorf("%s gives %v", name, err)
		}
		// The whitelist holds on its own, should a file get past Sniff.
		_, err := c.tools.probe(t.Context(), playlist)
		if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "whitelist") {
			t.Errorf("probing %s gives %v", name, err)
		}
	}
}

func TestARunEndsAtItsTimeLimit(t *testing.T) {
	t.Parallel()
	videotest.Need(t)
	endless := strings.Fields("-nostdin -re -f lavfi -i color=size=16x16 -f null -")
	if err := run(t.Context(), 50*time.Millisecond, io.Discard, "ffmpeg", endless...); !errors.Is(err, ErrTooSlow) {
		t.Errorf("got %v", err)
	}
}
