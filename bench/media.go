package bench

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	// makeClip has ffmpeg write just over 500 MB of uncompressed 720p, which must be encoded again.
	makeClip = "-v error -f lavfi -i testsrc2=s=720x1280:r=30 -f lavfi -i sine -frames:v 362 -shortest " +
		"-c:v rawvideo -pix_fmt yuv420p -c:a flac"
	uploadMemoryTarget = 30 // MB
)

// measureMedia shows what one large video costs the server and its readers.
func measureMedia(s *site, r *report) {
	slog.Info("making a video of 500 MB")
	path := filepath.Join(s.dir, "clip.mkv")
	output(exec.CommandContext(s.ctx, "ffmpeg", append(strings.Fields(makeClip), path)...))
	clip, err := os.Open(path)
	check(err, "opening the video")
	defer clip.Close()
	info, err := clip.Stat()
	check(err, "opening the video")

	s.rest()
	s.readPages(func() { s.sleep(s.Duration) }) // fills the caches
	quiet := s.readPages(func() { s.sleep(s.Duration) })
	before := s.megabytes("VmRSS")

	slog.Info("uploading and transcoding")
	began := time.Now()
	video := s.upload("video", "video/x-matroska", io.NewSectionReader(clip, 0, info.Size()), http.StatusOK)
	sent, confirmed := time.Now(), s.megabytes("VmHWM")-before
	busy := s.readPages(func() {
		s.await("the video to be ready", pollLimit, 200*time.Millisecond, func() bool {
			now := decode[struct{ State, Error string }](s.get(s.members[0], "/api/v1/media/"+video))
			if now.State == "failed" {
				fatalf("the video has failed: %s", now.Error)
			}
			return now.State == "ready"
		})
	})
	ready := s.megabytes("VmHWM") - before

	r.printf("A video of %.0f MB: sent and confirmed in %.1f s, processed in %.1f s.",
		float64(info.Size())/1e6, sent.Sub(began).Seconds(), time.Since(sent).Seconds())
	r.row("Resident memory", ready >= uploadMemoryTarget,
		": %.1f MB before; the peak is %.1f MB more once confirmed, and %.1f MB more once ready (target: under %d).",
		before, confirmed, ready, uploadMemoryTarget)
	r.printf("\na post's page\tread\tp50 ms\tp95 ms\tp99 ms\t")
	for i, t := range []timings{quiet, busy} {
		r.printf("%s\t%d\t%.1f\t%.1f\t%.1f\t", []string{"without a transcode", "during the transcode"}[i],
			len(t), t.percentile(.5), t.percentile(.95), t.percentile(.99))
	}
}

// readPages times one visitor, who reads the pages of posts in turn during work. The pauses leave ffmpeg time to run.
func (s *site) readPages(work func()) (t timings) {
	s.during(work, loop{10 * time.Millisecond, func(n int) {
		p := s.posts[n%len(s.posts)]
		var html []byte
		t.time(func() { html = s.get(visitor, "/p/"+p.ID) })
		if !bytes.Contains(html, []byte(p.Author.Username)) {
			fatalf("the page of post %s lacks its author: %.500s", p.ID, html)
		}
	}})
	return t
}
