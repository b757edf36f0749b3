package demo

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/post"
	"plaza/internal/feature/readership"
)

func (f *filler) startSeries(ctx context.Context) error {
	all, err := readList[sampleSeries]("series.yaml")
	if err != nil {
		return err
	}
	f.series = map[string]id.ID{}
	for _, s := range all {
		made, _, err := f.Posts.CreateSeries(ctx, f.as(s.Author), s.Title, s.Description)
		if err != nil {
			return fmt.Errorf("start the series %q: %w", s.Title, err)
		}
		_, err = f.Posts.EditSeries(ctx, f.viewers[s.Author], made.ID, post.SeriesChange{Paid: &s.Paid})
		if err != nil {
			return fmt.Errorf("say whether the series %q is paid: %w", s.Title, err)
		}
		f.series[s.Title] = made.ID
	}
	return nil
}

// revisions returns each text that a post has had, from the first.
func revisions(body string, edits []sampleEdit) ([]string, error) {
	texts := []string{body}
	for _, edit := range slices.Backward(edits) {
		if !strings.Contains(texts[0], edit.Now) {
			return nil, fmt.Errorf("its text lacks the edit %q", edit.Now)
		}
		texts = slices.Insert(texts, 0, strings.Replace(texts[0], edit.Now, edit.Was, 1))
	}
	return texts, nil
}

func (f *filler) revise(ctx context.Context, author string, postID id.ID, texts []string) error {
	for _, body := range texts {
		_, err := f.Posts.Edit(ctx, f.as(author), postID, post.Change{Body: &body})
		if err != nil {
			return fmt.Errorf("revise it: %w", err)
		}
	}
	return nil
}

const sampleBrowser = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"

// sampleReferrers are taken in turn, so one that is listed twice sends twice the readers.
var sampleReferrers = []string{
	"", "https://news.example.com/", "https://search.example.com/", "", "https://news.example.com/",
	"https://forum.example.com/", "https://news.example.com/", "", "https://search.example.com/", "",
}

// read has visitors view a post on each day since it came out.
func (f *filler) read(ctx context.Context, made *post.Post, p samplePost) error {
	for day, views := range p.Views {
		f.Clock.set(time.Duration(max(p.HoursAgo-24*day-1, 0)) * time.Hour)
		for i := range views {
			visit := readership.Visit{UserAgent: sampleBrowser, Referrer: sampleReferrers[i%len(sampleReferrers)]}
			f.Readership.Viewed(access.Viewer{}, made, visit)
		}
		err := f.Readership.SaveViews(ctx)
		if err != nil {
			return fmt.Errorf("save its views: %w", err)
		}
	}
	f.Clock.set(f.ago)
	return nil
}
