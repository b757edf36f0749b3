// Plaza is a self-hosted home for creators and their audience.
package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
	_ "time/tzdata" // zones work on machines that have none

	"github.com/alecthomas/kong"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/infra/picture"
	"plaza/internal/infra/picture/wasm"
)

type commands struct {
	config.Settings `embed:""`

	Serve  serveCommand `cmd:"" help:"Run the site."`
	User   userCommands `cmd:"" help:"Manage accounts."`
	Import struct {
		Posts importPostsCommand `cmd:"" help:"Import a blog, with its pictures and old addresses."`
	} `cmd:"" help:"Bring content from elsewhere."`
	Doctor    doctorCommand    `cmd:"" help:"Try the settings and every server that they name, and say what to do."`
	Check     checkCommand     `cmd:"" help:"Verify the database, its counts and the uploads."`
	Backup    backupCommand    `cmd:"" help:"Write the whole site into one archive, while it runs."`
	BackupKey backupKeyCommand `cmd:"" help:"Make a pair of keys for encrypted backups. This needs no site."`
	Restore   restoreCommand   `cmd:"" help:"Fill an empty site from an archive."`
	MigrateTo migrateToCommand `cmd:"" help:"Copy a stopped site from its data folder to PostgreSQL and S3."`
	Reindex   reindexCommand   `cmd:"" help:"Rebuild the search index, while the site runs."`
	Jobs      struct {
		List  jobsListCommand  `cmd:"" default:"1" help:"List the background jobs that are failing or parked."`
		Retry jobsRetryCommand `cmd:"" help:"Give the parked jobs a fresh set of attempts."`
	} `cmd:"" help:"Look after background jobs."`
	VerifyDraw verifyDrawCommand `cmd:"" help:"Check the record of a draw. This needs no site."`
	Version    versionCommand    `cmd:"" help:"Name this build."`
}

func main() {
	picture.RunDecoder(wasm.HEIC, wasm.AVIF)
	dropEmptyVariables()
	if len(os.Args) > 1 && os.Args[1] == "help" {
		os.Args = append(slices.Delete(os.Args, 1, 2), "--help")
	}
	var cli commands
	command := kong.Parse(&cli, kong.Name("plaza"),
		kong.Description("A self-hosted home for creators and their audience."),
		kong.ShortUsageOnError(), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	command.BindTo(ctx, (*context.Context)(nil))
	command.FatalIfErrorf(command.Run(cli.Settings, app.Env{Log: cli.Logger(os.Stderr), Now: time.Now}))
}

// dropEmptyVariables gives the default to a setting that is set to nothing, as
// Compose files and unit files do with a value that was left out.
func dropEmptyVariables() {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value == "" && strings.HasPrefix(name, "PLAZA_") {
			_ = os.Unsetenv(name) // it fails only for a name that could not have been set
		}
	}
}
