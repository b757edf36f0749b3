// Package profile registers reports on a member's profile, and the notification of a new follower. The features that
// own profiles and follows cannot, because the registries are built on them.
package profile

import (
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/notify"
)

type profiles struct {
	accounts *account.Service
	media    *media.Service
	notify   *notify.Service
}

// Register adds the feature, which nothing calls.
func Register(
	d feature.Deps, accounts *account.Service, uploads *media.Service,
	notifications *notify.Service, reports *moderation.Service,
) {
	p := profiles{accounts: accounts, media: uploads, notify: notifications}
	reports.Register(p.targetType())
	p.registerNotifications(d.Outbox)
}
