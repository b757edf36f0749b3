package profile

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/notify"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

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
