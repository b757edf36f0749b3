package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"golang.org/x/term"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/ops"
)

type serveCommand struct {
	config.ServerSettings `embed:""`

	Open bool `env:"PLAZA_OPEN" default:"true" negatable:"" help:"With --demo in a terminal, open the site in the browser."`
}

func (c *serveCommand) Run(ctx context.Context, settings config.Settings, env app.Env) error {
	for _, m := range config.Misspelt(os.Environ()) {
		env.Log.Warn("no setting has this name, so it is ignored", "name", m.Name, "nearest", m.Nearest)
	}
	env.Archiver = ops.NewArchiver
	site, err := app.Start(ctx, settings, c.ServerSettings, env)
	if err != nil {
		return err
	}
	go tuneCollector(ctx)
	fmt.Print(c.greeting(site))
	if c.Demo && c.Open && term.IsTerminal(int(os.Stdout.Fd())) {
		go func() {
			if err := openBrowser(site.URL); err != nil {
				env.Log.Debug("could not open a browser", "error", err)
			}
		}()
	}
	return errors.Join(site.Wait(ctx), site.Stop())
}

// greeting is printed in one piece, so that no log line comes between its parts.
func (c *serveCommand) greeting(site *app.Site) string {
	var b strings.Builder
	if len(site.Certificates) > 0 && site.Certificates[0].Expires.Before(time.Now()) {
		fmt.Fprintf(&b, "Plaza has started, but %s does not work until it has a certificate.\n", site.URL)
	} else {
		fmt.Fprintf(&b, "Plaza is running at %s\n", site.URL)
	}
	for _, certificate := range site.Certificates {
		if certificate.Problem != nil {
			fmt.Fprintln(&b, certificate.Problem.Explain(certificate.Name))
		}
	}
	if site.URL != "http://"+site.Address {
		fmt.Fprintf(&b, "It listens on %s\n", site.Address)
	}
	if site.MetricsURL != "" {
		fmt.Fprintf(&b, "Its metrics are at %s\n", site.MetricsURL)
	}
	switch {
	case site.Demo != nil:
		fmt.Fprintf(&b, "Sign in to the demo as %s with the password %s\n", site.Demo.Username, site.Demo.Password)
	case c.Demo:
		fmt.Fprintln(&b, "This site already has members, so --demo added nothing.")
	}
	if site.SetupURL != "" {
		fmt.Fprintf(&b, "Become its admin through this one-time link: %s\n", site.SetupURL)
	}
	return b.String()
}

func openBrowser(url string) error {
	switch {
	case runtime.GOOS == "darwin":
		return exec.Command("open", url).Run()
	case runtime.GOOS == "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", url).Run()
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		return exec.Command("xdg-open", url).Run()
	}
	return errors.New("there is no display")
}
