package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/core/when"
	"plaza/internal/importer"
	"plaza/internal/importer/postfile"
)

type importPostsCommand struct {
	Path      string     `arg:"" help:"A Hugo, Hexo or Jekyll folder, one Markdown file, or a JSON Lines file."`
	Author    string     `required:"" placeholder:"NAME" help:"The member whose posts these become."`
	TimeZone  string     `default:"UTC" help:"The zone of dates that name none, such as Asia/Shanghai."`
	DateOrder when.Order `enum:"dmy,mdy," default:"" placeholder:"dmy|mdy" help:"How to read a date like 01/02/2024."`
	Encoding  string     `placeholder:"NAME" help:"The encoding of files that are not UTF-8, such as gbk."`
}

func (c *importPostsCommand) Run(ctx context.Context, settings config.Settings, env app.Env) (err error) {
	zone, err := time.LoadLocation(c.TimeZone)
	if err != nil {
		return fmt.Errorf("--time-zone: %w", err)
	}
	source, err := postfile.Open(c.Path, postfile.Options{Zone: zone, DateOrder: c.DateOrder, Encoding: c.Encoding})
	if err != nil {
		return err
	}
	a, err := app.OpenExisting(ctx, settings, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()

	progress := newProgress(os.Stderr, "Importing", source.Len())
	report, err := a.ImportPosts(ctx, c.Author, source.All(), func(where string, problem error) {
		if problem != nil {
			progress.say(where + ": " + strings.ReplaceAll(problem.Error(), "\n", "\n"+where+": "))
		}
		progress.add(1)
	})
	progress.finish()
	for _, note := range report.Drafted {
		fmt.Println(printable(fmt.Sprintf("%s: draft: %s", note.Where, note.Reason)))
	}
	for _, note := range report.Exposed {
		fmt.Println(printable(fmt.Sprintf("%s: public at %s, but %s", note.Where, note.Address, note.Reason)))
	}
	if err == nil || report.Tally != (importer.Tally{}) {
		fmt.Printf("Imported %d posts and %d drafts; %d were there already, and %d failed.\n",
			report.Published, report.Drafts, report.Known, report.Failed)
	}
	if report.Images+report.ImagesLeftOut > 0 {
		fmt.Printf("Brought along %d images and attachments, and left out %d.\n", report.Images, report.ImagesLeftOut)
	}
	if len(report.Exposed) > 0 {
		fmt.Printf("Warning: %d posts that were there already show everyone what their source hides. "+
			"They are named above and were not changed; their author can edit them or make them private.\n",
			len(report.Exposed))
	}
	if err == nil && report.Failed > 0 {
		return errors.New(
			"some posts were not imported; correct them and run this again, which adds only what is missing")
	}
	return err
}
