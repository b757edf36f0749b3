package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/core/access"
	"plaza/internal/feature/account"
)

type userCommands struct {
	Add             userAddCommand             `cmd:"" help:"Make an active account."`
	Reset           userResetCommand           `cmd:"" help:"Print a one-time link that sets a new password."`
	SetAddress      userSetAddressCommand      `cmd:"" help:"Change a member's email address or phone number."`
	ClearSecondStep userClearSecondStepCommand `cmd:"" help:"Turn off a member's two-step sign-in."`
}

type userAddCommand struct {
	Name          string      `arg:"" help:"The username."`
	Email         string      `required:"" help:"The email address."`
	Role          access.Role `enum:"admin,moderator,seller,member" default:"member" help:"One of ${enum}."`
	PasswordStdin bool        `help:"Read the password from standard input instead of asking for it."`
}

func (c *userAddCommand) Run(ctx context.Context, settings config.Settings, env app.Env) (err error) {
	password, err := c.password()
	if err != nil {
		return err
	}
	fresh := settings.RequireSite() != nil
	a, err := app.Open(ctx, settings, env)
	if err != nil {
		return err
	}
	if fresh {
		fmt.Fprintf(os.Stderr,
			"Made a new site in %s. If you meant another, name its folder with --data or PLAZA_DATA.\n", settings.Data)
	}
	defer func() { err = errors.Join(err, a.Close()) }()

	member, err := a.Accounts.Add(ctx, account.SignUpForm{Username: c.Name, Email: c.Email, Password: password},
		account.Privileges{Role: c.Role})
	if err != nil {
		return err
	}
	fmt.Printf("Added %s as %s.\n", member.Username, member.Role)
	return nil
}

func (c *userAddCommand) password() (string, error) {
	if c.PasswordStdin {
		// Anything longer is over the limit in any encoding, and is refused as such.
		input, err := io.ReadAll(io.LimitReader(os.Stdin, 16*account.MaxPassword))
		line := strings.TrimPrefix(string(input), "\ufeff")
		return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), err
	}
	stdin := int(os.Stdin.Fd())
	if !term.IsTerminal(stdin) {
		return "", errors.New("give the password on standard input with --password-stdin")
	}
	fmt.Fprint(os.Stderr, "Password: ")
	defer fmt.Fprintln(os.Stderr)
	typed, err := term.ReadPassword(stdin)
	return string(typed), err
}
