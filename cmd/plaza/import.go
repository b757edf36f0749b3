package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize/english"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/core/site"
	"plaza/internal/core/when"
	"plaza/internal/importer"
	"plaza/internal/importer/source"
)

type importPostsCommand struct {
	Path           string     `arg:"" help:"A Hugo, Hexo or Jekyll site; a WordPress, Ghost, Substack or Plaza export; Markdown; or JSON Lines."`
	Author         string     `required:"" placeholder:"NAME" help:"The member whose posts these become."`
	OldURL         string     `name:"old-url" placeholder:"URL" help:"Where the blog was, if its files do not say."`
	FetchImages    bool       `help:"Download the pictures that are on other hosts."`
	DryRun         bool       `help:"Report what would happen, and change nothing."`
	RestoreDeleted bool       `help:"Import the posts that were deleted on the site again."`
	TimeZone       string     `placeholder:"ZONE" help:"The zone of dates that name none, such as Asia/Shanghai (default: the blog's, or UTC)."`
	DateOrder      when.Order `enum:"dmy,mdy," default:"" placeholder:"dmy|mdy" help:"How to read a date like 01/02/2024."`
	Encoding       string     `placeholder:"NAME" help:"The encoding of files that are not UTF-8, such as gbk."`
}

func (c *importPostsCommand) Run(ctx context.Context, settings config.Settings, env app.Env) (err error) {
	options := source.Options{DateOrder: c.DateOrder, Encoding: c.Encoding}
	if c.TimeZone != "" {
		options.Zone, err = time.LoadLocation(c.TimeZone)
		if err != nil {
			return fmt.Errorf("--time-zone: %w", err)
		}
	}
	options.OldURL, err = importer.ParseOldURL(c.OldURL)
	if err != nil {
		return fmt.Errorf("--old-url: %w", err)
	}
	env.KeepSchema = c.DryRun
	a, err := app.OpenExisting(ctx, settings, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	from, release, err := a.Importer.Open(ctx, c.Path, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, release()) }()

	progress := newProgress(os.Stderr, "Importing", from.Len)
	tally, err := a.Importer.Run(ctx, from, importer.Request{
		Author: c.Author, FetchImages: c.FetchImages, DryRun: c.DryRun, RestoreDeleted: c.RestoreDeleted,
		Report: func(note importer.Note) { c.printNote(progress, note) }, Progress: func(int) { progress.add(1) },
	})
	progress.finish()
	if err == nil || tally != (importer.Tally{}) {
		c.printTally(from.Format, tally)
	}
	if errors.Is(err, context.Canceled) {
		return errors.New("the import was interrupted; run it again to go on from here")
	}
	if err == nil && tally.Failed > 0 {
		return errors.New(
			"some posts were not imported; correct them and run this again, which adds only what is missing")
	}
	return err
}

// printNote writes failures and losses to standard error, and the rest of the report to standard output.
func (c *importPostsCommand) printNote(progress *progress, note importer.Note) {
	at := ""
	if note.Post != 0 {
		at = " at " + site.Post(note.Post)
	}
	line := note.Place() + ": "
	switch note.Kind {
	case importer.Failed:
		line += note.Detail
	case importer.Lost:
		line += "warning: " + note.Detail
	case importer.Exposed:
		line += "still open" + at + ", but " + note.Detail
	case importer.LeftAlone:
		line += "left alone" + at + ": " + note.Detail
	case importer.Skipped, importer.Drafted:
		line += string(note.Kind) + ": " + note.Detail
	case importer.Added, importer.Updated:
		line += string(note.Kind) + at
		if note.Detail != "" {
			line += ", " + note.Detail
		}
	}
	if note.InExport && note.Title != "" {
		line += fmt.Sprintf(" (“%.80s”)", note.Title)
	}
	if note.Kind == importer.Failed || note.Kind == importer.Lost {
		progress.say(line)
		return
	}
	progress.finish()
	fmt.Println(printable(line))
}

func (c *importPostsCommand) printTally(format string, t importer.Tally) {
	imported, brought, updated := "Imported", "Brought along", "updated"
	if c.DryRun {
		imported, brought, updated = "Would import", "Would bring along", "to update"
	}
	fmt.Printf("Read as %s.\n", format)
	fmt.Printf("%s %d posts and %d drafts; %d were there already, and %d failed.\n",
		imported, t.Published, t.Drafts, t.Known, t.Failed)
	if t.Updated+t.LeftAlone > 0 {
		fmt.Printf("Of those that were there: %d %s, and %d left alone.\n", t.Updated, updated, t.LeftAlone)
	}
	if t.Files+t.Comments+t.Redirects > 0 {
		fmt.Printf("%s %s, %s and %s.\n", brought, english.Plural(t.Files, "file", ""),
			english.Plural(t.Comments, "comment", ""), english.Plural(t.Redirects, "old address", "old addresses"))
	}
	if t.Skipped > 0 {
		fmt.Printf("Skipped %s, as named above.\n", english.Plural(t.Skipped, "entry", "entries"))
	}
	if t.Losses > 0 {
		fmt.Printf("%s did not come whole; see the %s above.\n",
			english.Plural(t.Lossy, "post", ""), english.Plural(t.Losses, "warning", ""))
	}
	if t.Unfetched > 0 {
		fmt.Printf("To copy %s from other hosts, run this again with --fetch-images.\n",
			english.Plural(t.Unfetched, "file", ""))
	}
	if t.Exposed > 0 {
		fmt.Printf("Warning: %s more open here than at the source, as named above. Nothing there was changed; "+
			"edit or make private what should not show.\n", english.Plural(t.Exposed, "post is", "posts are"))
	}
	if c.DryRun {
		fmt.Println("This was a dry run, and nothing was changed. It does not download or decode pictures.")
	}
}
