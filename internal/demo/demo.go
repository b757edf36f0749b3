// Package demo fills an empty site with sample members and posts, through the
// same services that real members use.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/server"
)

// visitor is the sample member whom people are told to sign in as.
const visitor = "demo"

// Login signs in to the demo. All sample members share its password.
type Login struct {
	Username, Password string
}

// Clock is a clock that the demo sets back while it writes.
type Clock struct {
	now  func() time.Time
	back atomic.Int64
}

// NewClock returns a clock that starts at the present.
func NewClock(now func() time.Time) *Clock { return &Clock{now: now} }

// Now reads the clock.
func (c *Clock) Now() time.Time { return c.now().Add(-time.Duration(c.back.Load())) }

func (c *Clock) set(ago time.Duration) { c.back.Store(int64(ago)) }

// Site is what the demo writes through.
type Site struct {
	server.Features

	Clock *Clock
	Log   *slog.Logger
	// FFmpeg is the program that makes the sample videos. If it is empty, there are none.
	FFmpeg string
	// Settle handles the events so far, so that their effects get the clock's time.
	Settle func(context.Context) error
}

// Ensure fills the site if it has no members, and returns the demo's login, or
// nil if the site holds something else. The password is random, in case the
// site is later opened to the public, and is kept in a file to be told again.
func Ensure(ctx context.Context, site Site, passwordFile string) (*Login, error) {
	used, err := site.Accounts.Any(ctx)
	if err != nil {
		return nil, fmt.Errorf("look for members: %w", err)
	}
	if used {
		return recall(ctx, site.Features, passwordFile)
	}
	password := strings.ToLower(rand.Text()[:12])
	if err := os.WriteFile(passwordFile, []byte(password+"\n"), 0o600); err != nil {
		return nil, err
	}
	// Half a demo would never be completed, since the site is no longer empty.
	if err := fill(context.WithoutCancel(ctx), site, password); err != nil {
		return nil, fmt.Errorf("fill the demo: %w", err)
	}
	return &Login{Username: visitor, Password: password}, nil
}

func recall(ctx context.Context, features server.Features, passwordFile string) (*Login, error) {
	member, findErr := features.Accounts.Find(ctx, visitor)
	password, readErr := os.ReadFile(passwordFile)
	if errors.Is(findErr, fault.ErrNotFound) || errors.Is(readErr, fs.ErrNotExist) {
		return nil, nil
	}
	if err := errors.Join(findErr, readErr); err != nil || !member.Sample {
		return nil, err
	}
	return &Login{Username: visitor, Password: strings.TrimSpace(string(password))}, nil
}
