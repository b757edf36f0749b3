package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
)

type sampleClip struct {
	Author, Title, Body, Section string
	Subtitle                     string // in English
	Tags                         []string
	Landscape                    int
}

// cover uploads the nth landscape, or returns 0 if n is 0.
func (f *filler) cover(ctx context.Context, author string, n int) (id.ID, error) {
	if n == 0 {
		return 0, nil
	}
	picture, err := landscape(n, 880, 495)
	if err != nil {
		return 0, err
	}
	return f.upload(ctx, author, media.Image, "", picture)
}

func (f *filler) upload(ctx context.Context, author, purpose, name string, file []byte) (id.ID, error) {
	return f.Media.Import(ctx, f.viewers[author].ID, purpose, name,
		io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
}

// film posts the sample videos, which come out once the server has processed them.
func (f *filler) film(ctx context.Context) error {
	clips, err := readList[sampleClip]("clips.yaml")
	if err != nil || f.FFmpeg == "" {
		return err
	}
	for _, c := range clips {
		still, err := landscape(c.Landscape, 720, 640)
		if err != nil {
			return err
		}
		clip, err := pan(ctx, f.FFmpeg, still)
		if err != nil {
			f.Log.Warn("the demo has no videos", "error", err)
			return nil
		}
		video, err := f.upload(ctx, c.Author, media.Video, "", clip)
		if err != nil {
			return err
		}
		if c.Subtitle != "" {
			cues := "WEBVTT\n\n00:00.500 --> 00:04.000\n" + c.Subtitle
			track := media.SubtitleFile{Language: "en", Content: []byte(cues)}
			if _, err := f.Media.SetSubtitles(ctx, f.viewers[c.Author], video, track); err != nil {
				return fmt.Errorf("subtitle %q: %w", c.Title, err)
			}
		}
		content := post.Content{
			Title: c.Title, Body: c.Body, Section: c.Section, Tags: c.Tags, MediaIDs: []id.ID{video},
		}
		if _, err := f.Posts.Create(ctx, f.as(c.Author), content); err != nil {
			return fmt.Errorf("%q: %w", c.Title, err)
		}
	}
	return nil
}

// pan makes a vertical clip that sways across a still, and ends where it began.
func pan(ctx context.Context, ffmpeg string, still []byte) ([]byte, error) {
	const args = "-v error -f image2pipe -framerate 24 -i - " +
		"-vf scale=out_range=tv,format=yuv420p,loop=119:1,crop=360:640:180+150*sin(2*PI*n/120):0:exact=1 " +
		"-c:v libx264 -preset ultrafast -f matroska -"
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, ffmpeg, strings.Fields(args)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(still), &complaint
	clip, err := cmd.Output()
	if err != nil {
		return nil, errors.Join(err, errors.New(complaint.String()))
	}
	return clip, nil
}
