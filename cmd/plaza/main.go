// Plaza is a self-hosted home for creators and their audience.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
	_ "time/tzdata" // zones work on machines that have none

	"github.com/alecthomas/kong"

	"plaza/internal/app"
)

type commands struct {
	app.Settings `embed:""`

	Serve serveCommand `cmd:"" help:"Run the site."`
	User  struct {
		Add userAddCommand `cmd:"" help:"Make an active account."`
	} `cmd:"" help:"Manage accounts."`
	Import struct {
		Posts importPostsCommand `cmd:"" help:"Import a folder of Markdown files, or JSON Lines."`
	} `cmd:"" help:"Bring content from elsewhere."`
	Check checkCommand `cmd:"" help:"Verify every count against its facts."`
	Jobs  struct {
		List  jobsListCommand  `cmd:"" default:"1" help:"List the background jobs that are failing or parked."`
		Retry jobsRetryCommand `cmd:"" help:"Give the parked jobs a fresh set of attempts."`
	} `cmd:"" help:"Look after background jobs."`
}

func main() {
	var cli commands
	command := kong.Parse(&cli, kong.Name("plaza"), kong.Description("A self-hosted home for creators and their audience."),
		kong.ShortUsageOnError(), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	command.BindTo(ctx, (*context.Context)(nil))
	command.FatalIfErrorf(command.Run(cli.Settings, app.Env{Log: cli.Logger(os.Stderr), Now: time.Now}))
}
