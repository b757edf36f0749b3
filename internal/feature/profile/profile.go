// Package profile registers reports on a member's profile, and the notification of a new follower. The features that
// own profiles and follows cannot, because the registries are built on them.
package profile

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/profile/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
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

// targetType lets members report a name, a bio, links and pictures. A profile has its member's id.
func (p profiles) targetType() moderation.TargetType {
	return moderation.TargetType{
		Name: access.UserTarget, Find: p.findReported, SetModeration: p.setModeration,
		Load: func(ctx context.Context, q db.Querier, member id.ID) (moderation.Target, error) {
			row, err := store.New(q).Reported(ctx, member)
			if err != nil {
				return moderation.Target{}, fmt.Errorf("read the reported profile: %w", err)
			}
			return moderation.Target{
				Author: member, Moderation: row.Moderation, Title: row.DisplayName, Lead: row.Bio, Rest: row.Links,
			}, nil
		},
		// A spammer's profile is removed with the ban.
		ByAuthor: func(context.Context, *db.Tx, id.ID) ([]id.ID, error) { return nil, nil },
		Path: func(_ id.ID, author *account.Member) string {
			if author == nil || author.Deleted {
				return ""
			}
			return site.Profile(author.Username)
		},
	}
}

// findReported takes an id or a username.
func (p profiles) findReported(ctx context.Context, _ access.Viewer, name string) (id.ID, error) {
	member, err := p.accounts.Member(ctx, id.OrNone(name))
	if errors.Is(err, fault.ErrNotFound) {
		member, err = p.accounts.Find(ctx, name)
	}
	if err != nil {
		return 0, err
	}
	return member.ID, nil
}

// setModeration withholds a member's name and bio together with their pictures' files, or shows them again.
func (p profiles) setModeration(ctx context.Context, tx *db.Tx, member id.ID, to access.Moderation) error {
	if err := p.accounts.SetModeration(ctx, tx, member, to); err != nil {
		return err
	}
	return p.media.Show(ctx, tx, member, member, media.EveryoneIf(to == ""))
}

const (
	followKind     = "follow"
	waitingMessage = "notification.followed_and_waits"
)

func (p profiles) registerNotifications(events *outbox.Outbox) {
	p.notify.Register(notify.Kind{
		Name: followKind, Message: "notification.followed", Icon: "person", Switch: 5, Grouped: true,
	}, waitingMessage)
	p.notify.OnLoad(p.describeNotifications)
	outbox.Subscribe(events, outbox.Notification, notify.Consumer, p.notifyOfRelations)
}

func (p profiles) describeNotifications(
	ctx context.Context, v access.Viewer, all []*notify.Notification, whole bool,
) error {
	for _, n := range all {
		switch {
		case n.Kind != followKind || !whole:
		case n.Actor.Relation.NeedsApproval():
			n.Message, n.Path = waitingMessage, "/me/follow-requests"
		case n.Actors > 1:
			me, err := p.accounts.Everyone(ctx, []id.ID{v.ID})
			if err != nil {
				return err
			}
			n.Path = site.Profile(me[0].Username) + "/followers"
		default:
			n.Path = site.Profile(n.Actor.Username)
		}
	}
	return nil
}

// notifyOfRelations looks both ways, since a block ends both follows.
func (p profiles) notifyOfRelations(ctx context.Context, batch []event.RelationChanged) error {
	var follows []notify.Cause
	for _, e := range batch {
		for recipient, actor := range map[id.ID]id.ID{e.Member: e.Other, e.Other: e.Member} {
			p.notify.RefreshBadge(recipient) // what they may see has changed
			follows = append(follows, notify.Cause{
				Recipient: recipient, Actor: actor, Kinds: []string{followKind},
				Applies: func(_ *db.Tx, rel access.Relation) (bool, error) {
					if rel.FollowedBy && actor != e.Member {
						return false, notify.ErrSuperseded // that follow has an event of its own
					}
					return rel.FollowedBy, nil
				},
			})
		}
	}
	// This passes through each recipient's lock. After it, a cause that was being
	// recorded while the block came is committed, and so can be found.
	if err := p.notify.Record(ctx, follows); err != nil {
		return err
	}
	for _, f := range follows {
		if err := p.notify.WithdrawIfBlocked(ctx, f.Recipient, f.Actor); err != nil {
			return err
		}
	}
	return nil
}
