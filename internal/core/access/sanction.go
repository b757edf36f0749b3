package access

import (
	"math"
	"time"

	"plaza/internal/core/fault"
)

// Forever is the stored end of a sanction that has none.
const Forever = math.MaxInt64

var (
	errMuted = fault.New(fault.Forbidden, "muted",
		"You are muted, so you cannot write for now. The moderators' reason: {reason}")
	errBanned = fault.New(fault.Forbidden, "banned",
		"This account is banned. The moderators' reason: {reason}")
	errBannedUntil = fault.New(fault.Forbidden, "banned_until",
		"This account is banned until {until}. The moderators' reason: {reason}")
	errStaff = fault.New(fault.Forbidden, "staff_member",
		"Staff cannot be banned or muted. An admin must take their role first.")
	errSanctioned = fault.New(fault.Conflict, "member_sanctioned",
		"A member who is banned or muted cannot be staff. Lift that first.")
)

// Sanction is a ban or a mute.
type Sanction struct {
	Reason string
	Until  time.Time // zero if it has no end
}

// InForce returns a stored sanction, or nil if it is over. Both times are Unix milliseconds.
func InForce(until int64, reason string, now int64) *Sanction {
	switch {
	case until <= now:
		return nil
	case until == Forever:
		return &Sanction{Reason: reason}
	}
	return &Sanction{Reason: reason, Until: time.UnixMilli(until).UTC()}
}

// AccountStatus is what decides whether a member is hidden.
type AccountStatus struct {
	Activated, Approved, Deleted bool
	BannedUntil                  int64 // in Unix milliseconds
}

// Hidden reports whether the member and all that they wrote are hidden from everyone else: until they are activated
// and approved, while they are banned, and once they are deleted.
func (s AccountStatus) Hidden(now int64) bool {
	return !s.Activated || !s.Approved || s.Deleted || s.BannedUntil > now
}

// Act is a kind of thing that a viewer does, as far as a mute or a ban is concerned.
type Act int

const (
	// Publish puts words or pictures before others, or shows old ones to more people.
	Publish Act = iota
	// Browse is all else that uses the site: reading, liking, following, buying, reporting and taking things back.
	Browse
	// Essential protects one's account, finishes orders, exports or leaves. No sanction takes it away.
	Essential
)

// May returns the fault of a sanction that forbids the act, or nil.
func (v Viewer) May(act Act) error {
	switch {
	case act == Essential:
		return nil
	case v.Ban != nil && v.Ban.Until.IsZero():
		return errBanned.With("reason", v.Ban.Reason)
	case v.Ban != nil:
		return errBannedUntil.With("reason", v.Ban.Reason).With("until", v.Ban.Until.Format("2006-01-02 15:04 MST"))
	case v.Mute != nil && act != Browse:
		return errMuted.With("reason", v.Mute.Reason)
	}
	return nil
}

// MayHold refuses a staff role to a member who is under a sanction.
func (v Viewer) MayHold(role Role) error {
	if role.IsStaff() && (v.Ban != nil || v.Mute != nil) {
		return errSanctioned
	}
	return nil
}

// MayBeSanctioned refuses a mute or a ban for staff.
func (v Viewer) MayBeSanctioned() error {
	if v.IsStaff() {
		return errStaff
	}
	return nil
}
