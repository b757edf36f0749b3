package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/core/fault"
	"plaza/internal/feature/admin"
)

type userResetCommand struct {
	Name    string `arg:"" help:"The username."`
	BaseURL string `env:"PLAZA_BASE_URL" placeholder:"URL" help:"The public address (default: from the listen address)."`
	Domain  string `env:"PLAZA_DOMAIN" placeholder:"NAME" help:"The name that the server speaks HTTPS for."`
	Listen  string `env:"PLAZA_LISTEN" default:"127.0.0.1:8080" help:"The address that the server listens on."`
}

func (c *userResetCommand) Run(ctx context.Context, settings config.Settings, env app.Env) error {
	serving := config.ServerSettings{BaseURL: c.BaseURL, Listen: c.Listen}
	serving.Domain = c.Domain
	base, err := serving.PublicURL()
	if err != nil {
		return err
	}
	path, err := rescue(ctx, settings, env, admin.Recovery{Username: c.Name, Action: admin.ResetLink})
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Give this link to %s. It sets a new password, once, within 24 hours.\n", c.Name)
	fmt.Println(base + path)
	return nil
}

type userSetAddressCommand struct {
	Name    string `arg:"" help:"The username."`
	Address string `arg:"" help:"The email address or phone number."`
}

func (c *userSetAddressCommand) Run(ctx context.Context, settings config.Settings, env app.Env) error {
	step := admin.Recovery{Username: c.Name, Action: admin.SetAddress, Address: c.Address}
	if _, err := rescue(ctx, settings, env, step); err != nil {
		return err
	}
	fmt.Printf("%s now has the address %s.\n", c.Name, c.Address)
	return nil
}

type userClearSecondStepCommand struct {
	Name string `arg:"" help:"The username."`
}

func (c *userClearSecondStepCommand) Run(ctx context.Context, settings config.Settings, env app.Env) error {
	step := admin.Recovery{Username: c.Name, Action: admin.ClearSecondStep}
	if _, err := rescue(ctx, settings, env, step); err != nil {
		return err
	}
	fmt.Printf("Two-step sign-in is off for %s.\n", c.Name)
	return nil
}

func rescue(ctx context.Context, settings config.Settings, env app.Env, step admin.Recovery) (path string, err error) {
	a, err := app.OpenExisting(ctx, settings, env)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	path, err = a.Admin.RecoverAccountAsOperator(ctx, step)
	if errors.Is(err, fault.ErrNotFound) {
		return "", fmt.Errorf("there is no member named %q", step.Username)
	}
	return path, err
}
