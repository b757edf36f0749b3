package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/core/email"
	"plaza/internal/doctor"
	"plaza/internal/feature/upkeep"
)

type doctorCommand struct {
	config.ServerSettings `embed:""`

	MailTo string `placeholder:"ADDRESS" help:"Also send a test message to this address."`
}

func (c *doctorCommand) Run(ctx context.Context, settings config.Settings, env app.Env) error {
	to, err := email.Parse(c.MailTo)
	if err != nil && c.MailTo != "" {
		return errors.New("--mail-to must be a bare address like amy@example.com")
	}
	catalog, err := app.LoadStrings()
	if err != nil {
		return err
	}
	english := catalog.Find("en")
	d := doctor.New(settings, c.ServerSettings, env.Now, "")
	findings := d.Examine(ctx)
	if c.MailTo != "" && ctx.Err() == nil {
		findings = append(findings, d.SendTest(ctx, to, english))
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var failed []string
	for _, f := range findings {
		title := english.T("doctor_topic." + f.Topic)
		if f.Level != upkeep.OK && f.Setting != "" {
			title += " (" + f.Setting + ")"
		}
		fmt.Printf("%-7s  %s: %s\n", f.Level, title, printable(f.Text(english)))
		if f.Detail != "" {
			fmt.Printf("%-7s  %s\n", "", printable(f.Detail))
		}
		if f.Level == upkeep.Problem && !slices.Contains(failed, title) {
			failed = append(failed, title)
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("problems found: %s", strings.Join(failed, ", "))
	}
	fmt.Println("No problems found.")
	return nil
}
