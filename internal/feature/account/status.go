package account

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/text"
	"plaza/internal/feature"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
)

// What staff do to an account. Whoever calls these has checked that they may, and logs it.

// NewcomerFor is how long a new account has lower limits.
const NewcomerFor = 24 * time.Hour

// IsNewcomer reports whether an account is new. Whoever has been given a role is established.
func IsNewcomer(role access.Role, joined, now time.Time) bool {
	return role == access.Member && now.Sub(joined) < NewcomerFor
}

var errLastAdmin = fault.New(fault.Conflict, "last_admin", "The site needs an admin. Make someone else one first.")

// sanction returns a stored ban or mute, or nil if it is over.
func (s *Service) sanction(until int64, reason string) *access.Sanction {
	return access.InForce(until, reason, s.db.Now().UnixMilli())
}

// asViewer returns a stored member as the rules of access know them.
func (s *Service) asViewer(member store.Member) access.Viewer {
	return access.Viewer{
		ID: member.ID, Role: member.Role,
		Mute: s.sanction(member.MutedUntil, member.MuteReason), Ban: s.sanction(member.BannedUntil, member.BanReason),
	}
}

// lockForSanction locks a member's row, so that they cannot become staff meanwhile. Lifting is always allowed.
func (s *Service) lockForSanction(ctx context.Context, tx *db.Tx, member id.ID, sanction *access.Sanction) error {
	row, err := store.New(tx).LockRow(ctx, member)
	if err != nil || sanction == nil {
		return err
	}
	return s.asViewer(row).MayBeSanctioned()
}

func stored(sanction *access.Sanction) (until int64, reason string) {
	switch {
	case sanction == nil:
		return 0, ""
	case sanction.Until.IsZero():
		return access.Forever, sanction.Reason
	}
	return sanction.Until.UnixMilli(), sanction.Reason
}

// SetBan bans a member, which ends their logins and hides all they have written. nil lifts it.
func (s *Service) SetBan(ctx context.Context, tx *db.Tx, member id.ID, ban *access.Sanction) error {
	err := s.lockForSanction(ctx, tx, member, ban)
	if err != nil {
		return err
	}
	until, reason := stored(ban)
	err = store.New(tx).SetBan(ctx, store.SetBanParams{ID: member, BannedUntil: until, BanReason: reason})
	if err != nil {
		return fmt.Errorf("store a ban: %w", err)
	}
	if ban != nil {
		err = s.endOtherLogins(ctx, tx, member, 0)
		if err != nil {
			return err
		}
	}
	err = s.statusChanged(ctx, tx, member)
	if err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.BanChanged{Member: member})
}

// awaitEndOfBans schedules the event again for when a ban runs out.
func (s *Service) awaitEndOfBans(ctx context.Context, changes []event.BanChanged) error {
	return feature.WriteEach(ctx, s.db, changes, func(tx *db.Tx, e event.BanChanged) error {
		row, err := store.New(tx).AccountStatus(ctx, e.Member)
		if db.OrAbsent(err, nil) != nil {
			return fmt.Errorf("read the end of a ban: %w", err)
		}
		ban := access.InForce(row.BannedUntil, "", tx.Now())
		if ban == nil || ban.Until.IsZero() {
			return nil
		}
		return s.outbox.EmitAt(ctx, tx, e, ban.Until)
	})
}

// SetMute keeps a member from writing. nil lifts it.
func (s *Service) SetMute(ctx context.Context, tx *db.Tx, member id.ID, mute *access.Sanction) error {
	err := s.lockForSanction(ctx, tx, member, mute)
	if err != nil {
		return err
	}
	until, reason := stored(mute)
	err = store.New(tx).SetMute(ctx, store.SetMuteParams{ID: member, MutedUntil: until, MuteReason: reason})
	if err != nil {
		return fmt.Errorf("set mute: %w", err)
	}
	return s.statusChanged(ctx, tx, member)
}

// SetRole gives a member a role, unless that leaves the site without an admin.
func (s *Service) SetRole(ctx context.Context, tx *db.Tx, member id.ID, role access.Role) error {
	if role != access.Admin {
		if err := keepAnAdmin(ctx, tx, member); err != nil {
			return err
		}
	}
	row, err := store.New(tx).LockRow(ctx, member)
	if err != nil {
		return fmt.Errorf("lock the member: %w", err)
	}
	err = s.asViewer(row).MayHold(role)
	if err != nil {
		return err
	}
	if err := store.New(tx).SetRole(ctx, store.SetRoleParams{ID: member, Role: role}); err != nil {
		return fmt.Errorf("set role: %w", err)
	}
	return s.statusChanged(ctx, tx, member)
}

// keepAnAdmin locks the admins who can sign in, so that the last two cannot both step down at once.
func keepAnAdmin(ctx context.Context, tx *db.Tx, leaving id.ID) error {
	admins, err := store.New(tx).LockAdmins(ctx, tx.Now())
	if err != nil {
		return fmt.Errorf("lock admins: %w", err)
	}
	if len(admins) == 1 && admins[0] == leaving {
		return errLastAdmin
	}
	return nil
}

// statusChanged invalidates the caches, so that a change applies to the member's next request.
func (s *Service) statusChanged(ctx context.Context, tx *db.Tx, member id.ID) error {
	logins, err := store.New(tx).LoginsOf(ctx, member)
	if err != nil {
		return fmt.Errorf("list the logins: %w", err)
	}
	if err := s.logins.Invalidate(ctx, tx, logins...); err != nil {
		return err
	}
	if err := s.refreshAPIKeys(ctx, tx, member); err != nil {
		return err
	}
	if err := s.announce(ctx, tx, event.MemberUpdated, member); err != nil {
		return err
	}
	return s.changed(ctx, tx, member)
}

// SetModeration hides or shows a member's display name, bio and picture.
func (s *Service) SetModeration(ctx context.Context, tx *db.Tx, member id.ID, to access.Moderation) error {
	if err := store.New(tx).SetModeration(ctx, store.SetModerationParams{ID: member, Moderation: to}); err != nil {
		return fmt.Errorf("set moderation: %w", err)
	}
	if err := s.announce(ctx, tx, event.MemberUpdated, member); err != nil {
		return err
	}
	return s.changed(ctx, tx, member)
}

// LockApplicant reports whether a member waits for approval, and locks their row until tx ends.
func (s *Service) LockApplicant(ctx context.Context, tx *db.Tx, member id.ID) (bool, error) {
	row, err := store.New(tx).LockRow(ctx, member)
	if err != nil {
		return false, fmt.Errorf("lock applicant: %w", err)
	}
	return !row.Approved, nil
}

// Approve lets a member in who was waiting for that.
func (s *Service) Approve(ctx context.Context, tx *db.Tx, member id.ID) error {
	if approved, err := store.New(tx).Approve(ctx, member); approved == 0 {
		return err
	}
	if err := s.Mail(ctx, tx, member, approvedNotice); err != nil {
		return err
	}
	status, err := store.New(tx).AccountStatus(ctx, member)
	if err == nil && status.Activated {
		err = s.announce(ctx, tx, event.MemberJoined, member)
	}
	if err != nil {
		return err
	}
	return s.changed(ctx, tx, member)
}

// Remove hides an account at once and frees its name and address. Each feature then
// erases what it has of the member. The row stays, empty, for the records that name it.
func (s *Service) Remove(ctx context.Context, tx *db.Tx, member id.ID) error {
	q := store.New(tx)
	if err := keepAnAdmin(ctx, tx, member); err != nil {
		return err
	}
	for _, prepare := range s.beforeDeletion {
		err := prepare(ctx, tx, member)
		if err != nil {
			return err
		}
	}
	old, err := q.LockRow(ctx, member)
	if err != nil {
		return fmt.Errorf("lock member: %w", err)
	}
	if !old.Approved { // an applicant cannot sign in to leave, so staff have turned them down
		if err := s.Mail(ctx, tx, member, rejectedNotice); err != nil {
			return err
		}
	}
	for _, step := range []func(context.Context, id.ID) error{
		q.AnonymizeMember, q.DeleteIdentities, q.DeleteAuthenticator, q.DeleteActivations, q.DeleteResetLink,
		q.DeleteSecurityEvents,
	} {
		if err := step(ctx, member); err != nil {
			return err
		}
	}
	if err := s.endOtherLogins(ctx, tx, member, 0); err != nil {
		return err
	}
	if err := s.revokeAPIKeys(ctx, tx, member); err != nil {
		return err
	}
	if err := s.changed(ctx, tx, member, old.UsernameKey); err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.MemberDeleted{Member: member})
}

// Delete removes the viewer's own account, for good.
func (s *Service) Delete(ctx context.Context, v access.Viewer, password string) error {
	if err := s.Reconfirm(ctx, v, password); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.Remove(ctx, tx, v.ID) })
}

// Lookup returns the whole account with a username, hidden or not, for staff.
func (s *Service) Lookup(ctx context.Context, username string) (*Profile, error) {
	name, err := text.ParseUsername(username)
	if err != nil {
		return nil, fault.ErrNotFound
	}
	member, err := store.New(s.db).MemberIDByUsername(ctx, name.Key())
	if err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	return s.Profile(ctx, access.Viewer{ID: member})
}

// ListMembers returns the keys of accounts for staff, the newest first. only is empty, or one
// of waiting, banned, muted and a role; words is the start of a username or an address.
func (s *Service) ListMembers(ctx context.Context, only, words string) page.KeyFunc {
	return func(after page.Key, n int) ([]page.Key, error) {
		return page.Keys(store.New(s.db.Standby()).ListMembers(ctx, store.ListMembersParams{
			Before: after.ID, Filter: only, Prefix: text.Fold(words), Now: s.db.Now().UnixMilli(), N: int64(n),
		}))
	}
}

// Invitation lets some people sign up while the site takes only those who are invited.
type Invitation struct {
	ID        id.ID
	Code      string
	UsesLeft  int64
	ExpiresAt time.Time
}

// Invite makes an invitation.
func (s *Service) Invite(ctx context.Context, tx *db.Tx, uses int64, life time.Duration) (Invitation, error) {
	row := store.InsertInvitationParams{
		ID: tx.NewID(), Code: rand.Text()[:16], UsesLeft: uses, ExpiresAt: tx.Now() + life.Milliseconds(),
	}
	return invitationOf(store.Invitation(row)), store.New(tx).InsertInvitation(ctx, row)
}

// Revoke ends an invitation.
func (s *Service) Revoke(ctx context.Context, tx *db.Tx, invitation id.ID) error {
	if deleted, err := store.New(tx).DeleteInvitation(ctx, invitation); deleted == 0 {
		return fault.ErrNotFound.Unless(err)
	}
	return nil
}

// Invitations lists the newest 200 that can still be used.
func (s *Service) Invitations(ctx context.Context) (all []Invitation, err error) {
	rows, err := store.New(s.db).Invitations(ctx, s.db.Now().UnixMilli())
	if err != nil {
		return nil, fmt.Errorf("read invitations: %w", err)
	}
	for _, row := range rows {
		all = append(all, invitationOf(row))
	}
	return all, nil
}

func invitationOf(row store.Invitation) Invitation {
	return Invitation{ID: row.ID, Code: row.Code, UsesLeft: row.UsesLeft, ExpiresAt: db.Time(row.ExpiresAt)}
}

// BeforeDeletion has a feature take part in the transaction that deletes an account, which its error prevents.
func (s *Service) BeforeDeletion(prepare func(ctx context.Context, tx *db.Tx, member id.ID) error) {
	s.beforeDeletion = append(s.beforeDeletion, prepare)
}
