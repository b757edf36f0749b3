// Command plaza-bench measures a real Plaza server against a bare HTTP handler.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"plaza/bench"
)

const description = `Measures a real Plaza server with wrk, as a share of the floor: a bare HTTP handler on the
same machine.

The server's data goes below TMPDIR, which should be on a disk for fsync to cost what it does in use.
The exit status is 1 if a reply is wrong, a write is lost or a target is missed.`

func main() {
	var flags bench.Flags
	cli := kong.Parse(&flags, kong.Description(description), kong.Vars(bench.HelpVariables()))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := bench.Run(ctx, flags, os.Stdout)
	stop()
	cli.FatalIfErrorf(err)
}
