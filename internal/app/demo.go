package app

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"plaza/internal/config"
	"plaza/internal/demo"
)

// startDemo fills the site if it is empty, and says how to sign in to it, or
// nil if its content is not the demo's. It opens the site on a clock of its
// own, so that the samples can be written in the past.
func startDemo(ctx context.Context, settings config.Settings, env Env) (login *demo.Login, err error) {
	clock := demo.NewClock(env.Now)
	settings.SMTPURL, settings.MailRate = "", "off" // no sample address is ever mailed
	a, err := Open(ctx, settings, Env{Log: env.Log, Now: clock.Now, NoSync: env.NoSync, Locked: env.Locked, demo: true})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	site := demo.Site{Features: a.Features, Clock: clock, Log: env.Log, Settle: a.Outbox.Drain}
	if a.Media.Limits().Transcodes {
		site.FFmpeg = cmp.Or(settings.FFmpeg, "ffmpeg")
	}
	return demo.Ensure(ctx, site, filepath.Join(settings.Data, "demo-password"))
}
