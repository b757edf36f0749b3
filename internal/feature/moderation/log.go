package moderation

import (
	"context"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/account"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/infra/db"
)

// What staff can do, as the log names it.
const (
	Remove  = "remove"
	Restore = "restore" // also lets through what was held
	Dismiss = "dismiss" // closes a target's reports, and leaves it as it is

	Ban     = "ban"
	Unban   = "unban"
	Mute    = "mute"
	Unmute  = "unmute"
	Clear   = "clear" // bans a spammer and removes all they wrote
	Approve = "approve"
	Reject  = "reject"

	SetRole       = "set_role"
	SetStripe     = "set_stripe"
	SetOptions    = "set_options"
	PutSection    = "put_section"
	DeleteSection = "delete_section"
	PutRule       = "put_rule"
	DeleteRule    = "delete_rule"
	Invite        = "invite"
	Revoke        = "revoke_invitation"
	RetryJobs     = "retry_jobs"
	SendNotice    = "send_notice"
)

// headlines are what a member is told of the actions that they hear of.
var headlines = map[string]account.Words{
	Remove:  {"Something of yours was removed", "你的一条内容已被移除"},
	Restore: {"Something of yours is shown again", "你的一条内容已恢复显示"},
	Ban:     {"Your account is banned", "你的账号已被封禁"},
	Clear:   {"Your account is banned", "你的账号已被封禁"},
	Unban:   {"Your ban is lifted", "你的封禁已解除"},
	Mute:    {"You are muted", "你已被禁言"},
	Unmute:  {"You can write again", "你的禁言已解除"},
}

// Action is one entry of the staff's log.
type Action struct {
	ID         id.ID
	By         *account.Member
	Action     string
	TargetType string // empty unless it is about one thing
	Target     id.ID
	Member     *account.Member // whom it concerns, or nil
	Detail     string          // such as the reason
	At         time.Time
}

type entry = store.InsertActionParams

// act runs an action, logs it, and tells the member whom it concerns. do may complete the entry.
func (s *Service) act(ctx context.Context, v access.Viewer, template entry, do func(*db.Tx, *entry) error) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		e := template
		if err := do(tx, &e); err != nil {
			return err
		}
		e.ID, e.StaffID, e.At = tx.NewID(), v.ID, tx.Now()
		if err := store.New(tx).InsertAction(ctx, e); err != nil {
			return err
		}
		headline, told := headlines[e.Action]
		if !told {
			return nil
		}
		notice := account.Notice{Subject: headline, Lines: []account.Words{headline}, Button: account.Words{"Read the rules", "查看社区规则"}, Path: "/rules"}
		if e.Detail != "" {
			notice.Lines = []account.Words{{"The moderators' reason: " + e.Detail, "管理员给出的原因：" + e.Detail}}
		}
		if err := s.of.Accounts.Mail(ctx, tx, e.MemberID, notice); err != nil {
			return err
		}
		return s.outbox.Emit(ctx, tx, event.StaffActed{Action: e.ID})
	})
}

// record logs something that was done in a transaction of its own.
func (s *Service) record(ctx context.Context, v access.Viewer, action string, member id.ID, detail string) error {
	return s.act(context.WithoutCancel(ctx), v, entry{Action: action, MemberID: member, Detail: detail}, func(*db.Tx, *entry) error { return nil })
}

// Log lists what staff have done, the latest first.
func (s *Service) Log(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Action], error) {
	if err := requireStaff(v); err != nil {
		return page.List[*Action]{}, err
	}
	q := store.New(s.db)
	return page.Fill(s.cursors, req, page.Source[Action]{
		Scope: "staff log", Start: page.Top,
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(q.Log(ctx, store.LogParams{Before: after.ID, N: int64(n)}))
		},
		Load: func(ids []id.ID) ([]*Action, error) {
			rows, err := q.Actions(ctx, ids)
			if err != nil {
				return nil, err
			}
			var people []id.ID
			for _, row := range rows {
				people = append(people, row.StaffID, row.MemberID)
			}
			member, err := s.members(ctx, people)
			if err != nil {
				return nil, err
			}
			actions := make([]*Action, len(ids))
			for _, row := range rows {
				actions[slices.Index(ids, row.ID)] = &Action{
					ID: row.ID, By: member(row.StaffID), Action: row.Action, TargetType: row.TargetType, Target: row.TargetID,
					Member: member(row.MemberID), Detail: row.Detail, At: db.Time(row.At),
				}
			}
			return actions, nil
		},
	})
}
