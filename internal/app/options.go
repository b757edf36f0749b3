package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"

	"plaza/internal/config"
	"plaza/internal/feature/account"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/media"
	"plaza/internal/feature/newsletter"
	"plaza/internal/infra/blob/folder"
	"plaza/internal/infra/blob/s3"
	"plaza/internal/infra/captcha"
	"plaza/internal/infra/datadir"
	"plaza/internal/infra/gate"
	"plaza/internal/infra/keyring"
	"plaza/internal/infra/mail"
	"plaza/internal/infra/video"
)

func (a *App) accountOptions(
	ctx context.Context, settings config.Settings, env Env, keys *keyring.Ring, baseURL string,
) (opts account.Options, err error) {
	opts = account.Options{
		BaseURL: baseURL, SendsMail: settings.SMTPURL != "", Captcha: cmp.Or(settings.Captcha, account.CaptchaAuto),
		Log: env.Log,
	}
	opts.Providers, err = settings.Providers()
	if err != nil {
		return opts, err
	}
	a.mailers, err = settings.Mailers(baseURL)
	if err != nil {
		return opts, err
	}
	opts.Sealer, err = keys.Sealer(ctx, keyring.Stored)
	if err != nil {
		return opts, err
	}
	opts.Tickets, err = keys.Sealer(ctx, "ticket")
	if err != nil {
		return opts, err
	}
	codeKey, err := keys.Key(ctx, "code", keyring.Random)
	if err != nil {
		return opts, err
	}
	captchaKey, err := keys.Key(ctx, "captcha", keyring.Random)
	if err != nil {
		return opts, err
	}
	a.Captchas = captcha.New(a.DB, a.Outbox, captchaKey.Material)
	opts.Mail = mail.New(a.DB, a.Outbox, opts.Sealer, a.mailers.Email, a.mailers.SMS)
	opts.SendsSMS = a.mailers.SMS != nil
	opts.Captchas, opts.CodeSecret = a.Captchas, codeKey.Material
	return opts, nil
}

func (a *App) mediaOptions(
	ctx context.Context, settings config.Settings, env Env, keys *keyring.Ring,
) (opts media.Options, err error) {
	opts = media.Options{
		Scratch:  filepath.Join(settings.Data, cmp.Or(env.scratch, datadir.ServerScratch)),
		AssetURL: settings.AssetBase(), Log: env.Log,
	}
	opts.Limits, err = settings.MediaLimits()
	if err != nil {
		return opts, err
	}
	opts.Videos, err = video.New(video.Options{MaxDuration: opts.Limits.VideoLength, FFmpeg: settings.FFmpeg})
	if err != nil {
		return opts, fmt.Errorf("PLAZA_FFMPEG: %w", err)
	}
	passKey, err := keys.Key(ctx, "media", keyring.Random)
	if err != nil {
		return opts, err
	}
	uploadKey, err := keys.Key(ctx, "upload", keyring.Random)
	if err != nil {
		return opts, err
	}
	opts.Secret = passKey.Material
	if settings.S3URL == "" {
		a.folder = folder.New(settings.Data, opts.Scratch, uploadKey.Material, env.Now)
		a.Files = a.folder
	} else {
		a.bucket, err = s3.Open(ctx, settings.S3URL)
		if err != nil {
			return opts, fmt.Errorf("PLAZA_S3_URL: %w", err)
		}
		a.Files = a.bucket
	}
	opts.Files, opts.Memory = a.Files, a.Memory
	return opts, nil
}

func (a *App) dropOptions(ctx context.Context, env Env, keys *keyring.Ring) (drop.Options, error) {
	passKey, err := keys.Key(ctx, "pass", keyring.Random)
	if err != nil {
		return drop.Options{}, err
	}
	return drop.Options{
		Secret: passKey.Material, Captchas: a.Captchas, Gates: gate.Factory{Redis: a.Redis, Now: env.Now},
	}, nil
}

// bulkMailer returns nil on a site that cannot send newsletters. Without a mail server, a site that only this machine
// can reach saves them as files, so that they can be tried. Any other must not promise its readers a mail.
func (a *App) bulkMailer(env Env, baseURL string) newsletter.Deliverer {
	if a.mailers.Bulk != nil {
		return a.mailers.Bulk
	}
	if folder, saves := a.mailers.Email.(mail.Folder); saves && (env.demo || isLoopback(baseURL)) {
		return folder
	}
	return nil
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// checkCDN refuses a CDN for a site whose files only members may fetch.
func (a *App) checkCDN(ctx context.Context) error {
	site, err := a.Policy.Site(ctx)
	if err != nil {
		return err
	}
	if site.MembersOnly && a.Media.HasCDN() {
		return errors.New("PLAZA_ASSET_URL: reading this site needs an account, and a CDN cannot tell who is " +
			"signed in; unset it, or let visitors read the site first")
	}
	return nil
}
