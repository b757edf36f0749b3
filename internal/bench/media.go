package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	// clipFrames of uncompressed 720p take just over 500 MB, and must be encoded again.
	clipFrames         = 362
	uploadMemoryTarget = 30e6
	// pagePause is the reader's pause between pages, which leaves ffmpeg time to run.
	pagePause      = 10 * time.Millisecond
	pagesPerPoll   = 20
	transcodeLimit = 10 * time.Minute
)

// mediaReport holds what one large video costs the server and its readers.
type mediaReport struct {
	cfg                 Config
	size                int64
	sending, processing time.Duration
	before              int64 // resident bytes
	peakSent, peakReady int64
	quiet, busy         probe
}

func (r *rig) measureMedia(ctx context.Context) (_ *mediaReport, err error) {
	r.log.Info("making a video of 500 MB")
	clip, err := makeClip(ctx, r.dir)
	if err != nil {
		return nil, err
	}
	if _, _, err := r.rest(ctx); err != nil {
		return nil, err
	}
	report := &mediaReport{cfg: r.cfg}
	for _, times := range []*probe{{}, &report.quiet} { // the first round fills the caches
		until := time.Now().Add(r.cfg.Duration)
		if err := r.readPages(ctx, times, func() (bool, error) { return time.Now().After(until), nil }); err != nil {
			return nil, err
		}
	}
	if report.before, err = r.server.memory("VmRSS"); err != nil {
		return nil, err
	}

	r.log.Info("uploading and transcoding")
	began, token := time.Now(), r.site.members[0].AccessToken
	video, err := r.upload(ctx, token, clip, report)
	if err != nil {
		return nil, err
	}
	report.sending, began = time.Since(began), time.Now()
	if report.peakSent, err = r.server.memory("VmHWM"); err != nil {
		return nil, err
	}
	err = r.readPages(ctx, &report.busy, func() (bool, error) {
		var now struct{ State, Error string }
		err := r.server.api.call(ctx, request{method: http.MethodGet, path: "/api/v1/media/" + video, token: token, status: http.StatusOK}, &now)
		if err == nil && (now.State == "failed" || time.Since(began) > transcodeLimit) {
			err = fmt.Errorf("the video did not become ready: %s %s", now.State, now.Error)
		}
		return now.State == "ready", err
	})
	if err != nil {
		return nil, err
	}
	report.processing = time.Since(began)
	if report.peakReady, err = r.server.memory("VmHWM"); err != nil {
		return nil, err
	}
	return report, r.server.check(ctx)
}

func makeClip(ctx context.Context, dir string) (string, error) {
	path := filepath.Join(dir, "clip.mkv")
	args := fmt.Sprintf("-v error -f lavfi -i testsrc2=s=720x1280:r=30 -f lavfi -i sine -frames:v %d -shortest -c:v rawvideo -pix_fmt yuv420p -c:a flac", clipFrames)
	if output, err := exec.CommandContext(ctx, "ffmpeg", append(strings.Fields(args), path)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("this measurement needs ffmpeg: %w: %s", err, excerpt(output))
	}
	return path, nil
}

// upload announces, sends and confirms a video, and returns its id.
func (r *rig) upload(ctx context.Context, token, path string, report *mediaReport) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	report.size = info.Size()
	var invited struct {
		ID     string
		Upload struct {
			Method, URL string
			Headers     map[string]string
		}
	}
	api, body := r.server.api, map[string]any{"purpose": "video", "content_type": "video/x-matroska", "size": report.size}
	if err := api.call(ctx, request{method: http.MethodPost, path: "/api/v1/uploads", token: token, body: body, status: http.StatusCreated}, &invited); err != nil {
		return "", err
	}
	send, err := http.NewRequestWithContext(ctx, invited.Upload.Method, invited.Upload.URL, file)
	if err != nil {
		return "", err
	}
	send.ContentLength = report.size
	for name, value := range invited.Upload.Headers {
		send.Header.Set(name, value)
	}
	reply, err := api.http.Do(send)
	if err != nil {
		return "", err
	}
	if err := reply.Body.Close(); err != nil || reply.StatusCode != http.StatusOK {
		return "", errors.Join(fmt.Errorf("sending the video: got %s", reply.Status), err)
	}
	_, err = api.send(ctx, request{method: http.MethodPost, path: "/api/v1/uploads/" + invited.ID + "/complete", token: token, status: http.StatusOK})
	return invited.ID, err
}

// readPages times one visitor, who reads the pages of posts in turn until done says so.
func (r *rig) readPages(ctx context.Context, times *probe, done func() (bool, error)) error {
	for n := 0; ; n++ {
		p, began := r.site.posts[n%len(r.site.posts)], time.Now()
		page, err := r.server.api.send(ctx, get("/p/"+p.ID))
		if err != nil {
			return err
		}
		times.took = append(times.took, time.Since(began))
		if !bytes.Contains(page, []byte(p.Author.Username)) {
			return fmt.Errorf("the page of post %s lacks its author: %s", p.ID, excerpt(page))
		}
		if n%pagesPerPoll == 0 {
			if finished, err := done(); finished || err != nil {
				return err
			}
		}
		if err := sleep(ctx, pagePause); err != nil {
			return err
		}
	}
}

func (r *mediaReport) Missed() []string {
	if r.peakReady-r.before >= uploadMemoryTarget {
		return []string{"memory"}
	}
	return nil
}

func (r *mediaReport) WriteTo(w io.Writer) (int64, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s, %d posts; %d cores, shared with ffmpeg and the client\n\n", r.cfg.engine(), r.cfg.Posts, runtime.NumCPU())
	fmt.Fprintf(&out, "A video of %.0f MB: sent and confirmed in %.1f s, processed in %.1f s.\n", float64(r.size)/1e6, r.sending.Seconds(), r.processing.Seconds())
	fmt.Fprintf(&out, "Resident memory: %.1f MB before; the peak is %.1f MB more once confirmed, and %.1f MB more once ready (target: under %.0f).\n",
		float64(r.before)/1e6, float64(r.peakSent-r.before)/1e6, float64(r.peakReady-r.before)/1e6, uploadMemoryTarget/1e6)
	pages := func(when string, p *probe) {
		fmt.Fprintf(&out, "%d pages %s: p50 %.1f ms, p95 %.1f ms, p99 %.1f ms.\n",
			len(p.took), when, millis(p.percentile(.5)), millis(p.percentile(.95)), millis(p.percentile(.99)))
	}
	pages("without a transcode", &r.quiet)
	pages("during the transcode", &r.busy)
	return out.WriteTo(w)
}
