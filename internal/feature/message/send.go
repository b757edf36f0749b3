package message

import (
	"context"
	"fmt"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media"
	"plaza/internal/feature/message/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
)

// The length of a message's fields, in characters.
const (
	MaxBody      = 10_000
	MaxClientKey = 128
)

var (
	errSelf = fault.New(fault.Invalid, "self_message", "You cannot write to yourself.").On("username")

	sends = limit.Rule{Name: "message", Count: 120, Per: time.Minute, Newcomers: 40}
)

// Draft is a message to be sent.
type Draft struct {
	Body    string
	Post    id.ID // to share, or 0
	Picture id.ID // an image of the sender's, or 0
	// ClientKey makes sending safe to repeat: the same key to the same person
	// gives the first message again.
	ClientKey string
	// Notice sends it in the site's name, past the recipient's settings, block and ban. Only an
	// admin may.
	Notice bool
}

// Send writes to a member, and says whether that made a new message.
func (s *Service) Send(
	ctx context.Context, v access.Viewer, username string, d Draft,
) (m *Message, fresh bool, err error) {
	if err := s.limits.Admit(sends, v); err != nil {
		return nil, false, err
	}
	draft, err := d.validate(v)
	if err != nil {
		return nil, false, err
	}
	draft.Moderation, err = s.filter.Screen(ctx, v, filter.Text{Field: "body", Value: draft.Body})
	if err != nil {
		return nil, false, err
	}
	if d.Picture != 0 {
		if _, err := s.media.Attachable(ctx, v.ID, d.Picture, "picture_id", media.Image); err != nil {
			return nil, false, err
		}
	}
	find := s.social.Find
	if d.Notice {
		find = s.social.FindAnyone
	}
	to, err := find(ctx, v, username)
	if err != nil || to.ID == v.ID {
		return nil, false, errSelf.Unless(err)
	}
	draft.RecipientID = to.ID

	var row store.Message
	err = s.db.Write(ctx, func(tx *db.Tx) (err error) {
		row = draft
		fresh, err = s.deliver(ctx, tx, v, &row)
		return err
	})
	if err != nil {
		return nil, false, err
	}
	shown, err := s.present(ctx, v, []id.ID{row.ID}, []store.Message{row})
	if err != nil || shown[0] == nil {
		return nil, false, errBlocked.Unless(err)
	}
	return shown[0], fresh, nil
}

func (d Draft) validate(v access.Viewer) (store.Message, error) {
	body, err := text.Block("body", strings.TrimSpace(d.Body), MaxBody)
	if err != nil {
		return store.Message{}, err
	}
	if err := text.Check("client_key", d.ClientKey, MaxClientKey); err != nil {
		return store.Message{}, err
	}
	row := store.Message{
		SenderID: v.ID, Kind: Text, Body: body, PostID: d.Post, PictureID: d.Picture, ClientKey: d.ClientKey,
	}
	switch {
	case d.Notice && v.Role != access.Admin:
		return row, fault.ErrForbidden
	case d.Post == 0 && d.Picture == 0 && text.IsBlank(body):
		return row, text.ErrBlank.On("body")
	case d.Notice:
		row.Kind = System
	case d.Post != 0:
		row.Kind = Shared
	}
	return row, nil
}

// deliver completes the row, or replaces it by the one that its key was used for.
func (s *Service) deliver(ctx context.Context, tx *db.Tx, v access.Viewer, row *store.Message) (fresh bool, err error) {
	q := store.New(tx)
	mine, theirs, err := lockBoth(ctx, q, v.ID, row.RecipientID)
	if err != nil {
		return false, err
	}
	if row.ClientKey != "" {
		earlier, err := q.SentWithKey(ctx, store.SentWithKeyParams{
			SenderID: v.ID, RecipientID: row.RecipientID, ClientKey: row.ClientKey,
		})
		if !db.IsAbsent(err) {
			*row = earlier
			return false, err
		}
	}
	rel, err := social.RelationIn(ctx, tx, v.ID, row.RecipientID)
	if err != nil || !factsOf(*row).Delivers(rel) {
		return false, errBlocked.Unless(err)
	}
	sent := int64(0)
	if row.Kind != System {
		if err := mayWrite(ctx, q, row.RecipientID, rel, mine.Sent, theirs.Sent); err != nil {
			return false, err
		}
		sent = 1
	}
	if row.PostID != 0 {
		if _, err := post.RequireVisible(ctx, tx, v, row.PostID, access.Teaser); err != nil {
			return false, err
		}
		if err := post.GrantKey(ctx, tx, row.PostID, row.RecipientID); err != nil {
			return false, fmt.Errorf("share the post's key: %w", err)
		}
	}

	// The clock was read before the lock, so it may be behind the last message.
	row.ID, row.Number, row.CreatedAt = tx.NewID(), mine.LastNumber+1, max(tx.Now(), mine.LastAt, theirs.LastAt)
	if err := q.Insert(ctx, store.InsertParams(*row)); err != nil {
		return false, fmt.Errorf("store the message: %w", err)
	}
	if row.PictureID != 0 {
		if err := s.media.UsePicture(ctx, tx, v.ID, row.ID, row.PictureID, row.Moderation); err != nil {
			return false, err
		}
	}
	if err := s.filter.QueueIfHeld(ctx, tx, row.Moderation, access.MessageTarget, row.ID); err != nil {
		return false, err
	}
	tx.AfterCommit(func() { s.recent.add(*row) })
	for _, side := range []store.AdvanceParams{
		{MemberID: v.ID, OtherID: row.RecipientID, Sent: sent},
		{MemberID: row.RecipientID, OtherID: v.ID, Received: 1},
	} {
		side.Number, side.MessageID, side.At = row.Number, row.ID, row.CreatedAt
		if err := q.Advance(ctx, side); err != nil {
			return false, fmt.Errorf("advance the conversation: %w", err)
		}
		err := q.InsertCopy(ctx, store.InsertCopyParams{
			MemberID: side.MemberID, OtherID: side.OtherID, Number: row.Number, MessageID: row.ID,
			Incoming: side.Received > 0,
		})
		if err != nil {
			return false, fmt.Errorf("insert copy: %w", err)
		}
		tx.AfterCommit(func() {
			s.badges.InvalidateLocal(side.MemberID)
			s.hub.Send(side.MemberID, live.Hint{Topic: live.Message, ID: side.MessageID})
		})
	}
	return true, nil
}

// lockBoth makes all writes to one conversation take turns, which is what
// numbers its messages. It locks the two sides in a fixed order.
func lockBoth(ctx context.Context, q *store.Queries, me, other id.ID) (mine, theirs store.LockSideRow, err error) {
	low, high := min(me, other), max(me, other)
	mine, err = q.LockSide(ctx, store.LockSideParams{MemberID: low, OtherID: high})
	if err != nil {
		return mine, theirs, fmt.Errorf("lock the conversation: %w", err)
	}
	theirs, err = q.LockSide(ctx, store.LockSideParams{MemberID: high, OtherID: low})
	if err != nil {
		return mine, theirs, fmt.Errorf("lock the conversation: %w", err)
	}
	if me == high {
		mine, theirs = theirs, mine
	}
	return mine, theirs, nil
}
