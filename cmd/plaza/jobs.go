package main

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/app"
	"plaza/internal/config"
)

const maxJobsListed = 200

type jobsListCommand struct{}

func (*jobsListCommand) Run(ctx context.Context, settings config.Settings, env app.Env) (err error) {
	a, err := app.OpenExisting(ctx, settings, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()

	pending, parked, err := a.Outbox.Backlog(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("%d pending, %d parked\n", pending, parked)
	failures, err := a.Outbox.Failures(ctx, maxJobsListed)
	if err != nil {
		return err
	}
	for _, f := range failures {
		state := "retrying"
		if f.Parked {
			state = "parked"
		}
		if f.GivenUp {
			state = "given up"
		}
		fmt.Printf("%s after %d attempts: %s %s for %s\n  %s\n", state, f.Attempts, f.Topic, f.Payload, f.Consumer,
			printable(f.LastError))
	}
	return nil
}

type jobsRetryCommand struct{}

func (*jobsRetryCommand) Run(ctx context.Context, settings config.Settings, env app.Env) (err error) {
	a, err := app.OpenExisting(ctx, settings, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()

	n, err := a.Outbox.Unpark(ctx)
	if err == nil {
		fmt.Printf("Jobs that will be tried again: %d.\n", n)
	}
	return err
}
