package moderation

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

const rulingKind = "moderation"

// Announcement is how a member is notified of an action that concerns them.
type Announcement struct {
	// Message is the key of the notification's wording. MailSubject, unless empty, is that of a mail.
	Message, MailSubject string
	// Path is where the notification leads, if not to the target or the site's rules.
	Path string
}

// Ruling is what staff did about a member or something of theirs. It does not say who.
type Ruling struct {
	Action, TargetType string // as the staff's log has them
	Target             id.ID
	Reason             string
}

// Announce makes an action notify the member whom it concerns. Other actions are only logged.
func (s *Service) Announce(action string, a Announcement) {
	s.announcements[action] = a
	s.notify.AddWordings(a.Message)
}

func (s *Service) registerNotifications(events *outbox.Outbox) {
	s.notify.Register(notify.Kind{Name: rulingKind, Message: "ruling.remove", Icon: "shield"})
	for action, subject := range map[string]string{
		Remove: "mail.target_removed", Restore: "mail.target_restored", Ban: "mail.banned", Clear: "mail.banned",
		Unban: "mail.unbanned", Mute: "mail.muted", Unmute: "mail.unmuted",
	} {
		s.Announce(action, Announcement{Message: "ruling." + action, MailSubject: subject})
	}
	s.notify.OnLoad(s.describeNotifications)
	outbox.Subscribe(events, outbox.Notification, notify.Consumer, s.notifyOfActions)
}

// announce notifies the member whom a logged action concerns, if the action has an Announcement.
func (s *Service) announce(ctx context.Context, tx *db.Tx, action id.ID, e Entry) error {
	a, announced := s.announcements[e.Action]
	if !announced || e.MemberID == 0 {
		return nil
	}
	if a.MailSubject != "" {
		mail := account.Notice{
			Subject: a.MailSubject, Lines: []string{a.MailSubject}, Button: "mail.read_rules", Path: "/rules",
			Noun: nounKey(e.TargetType),
		}
		if e.Detail != "" {
			mail.Lines, mail.Data = []string{"mail.moderators_reason"}, map[string]string{"Reason": e.Detail}
		}
		if err := s.accounts.Mail(ctx, tx, e.MemberID, mail); err != nil {
			return err
		}
	}
	return s.outbox.Emit(ctx, tx, event.StaffActed{Action: action})
}

func (s *Service) notifyOfActions(ctx context.Context, events []event.StaffActed) error {
	actions, err := store.New(s.db).Actions(ctx, id.Map(events, func(e event.StaffActed) id.ID { return e.Action }))
	if err != nil {
		return fmt.Errorf("read the staff's log: %w", err)
	}
	return feature.WriteEach(ctx, s.db, actions, func(tx *db.Tx, a store.StaffAction) error {
		// The member stands in as the actor, so that no moderator is named.
		_, err := s.notify.Send(ctx, tx, notify.Notice{
			ID: a.ID, Kind: rulingKind, Recipient: a.MemberID, Actor: a.MemberID, Subject: a.ID, At: a.At,
		})
		return err
	})
}

// describeNotifications gives each its *Ruling as details.
func (s *Service) describeNotifications(
	ctx context.Context, _ access.Viewer, all []*notify.Notification, whole bool,
) error {
	about, ids := notify.Select(all, notify.SubjectsOf(rulingKind))
	if len(ids) == 0 || !whole {
		return nil
	}
	actions, err := store.New(s.db).Actions(ctx, ids)
	if err != nil {
		return fmt.Errorf("read the staff's log: %w", err)
	}
	for _, a := range actions {
		n := about[slices.Index(ids, a.ID)]
		announcement, t := s.announcements[a.Action], s.typeNamed(a.TargetType)
		n.Details = &Ruling{Action: a.Action, TargetType: a.TargetType, Target: a.TargetID, Reason: a.Detail}
		n.Message, n.Reason, n.Impersonal, n.FromSite = announcement.Message, a.Detail, true, true
		n.Path = cmp.Or(announcement.Path, t.path(a.TargetID, n.Actor.Member), t.OwnerPath, "/rules")
		n.Noun = nounKey(a.TargetType)
	}
	return nil
}

// nounKey returns the key of the word for a target type, such as "post", or nothing for an action without a target.
func nounKey(targetType string) string {
	if targetType == "" {
		return ""
	}
	return "target_noun." + targetType
}
