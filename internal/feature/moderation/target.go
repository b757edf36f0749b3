package moderation

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/infra/db"
)

// target is something that can be reported, as it is now.
type target struct {
	store.TargetRow
	uploads []id.ID
}

func targetIn(ctx context.Context, q db.Querier, targetID id.ID) (target, error) {
	row, err := store.New(q).Target(ctx, targetID)
	if err != nil {
		return target{}, db.OrAbsent(err, fault.ErrNotFound)
	}
	uploads, err := store.New(q).Uploads(ctx, int64(targetID))
	return target{row, uploads}, err
}

// fingerprint changes with anything that the target says or shows.
func (t target) fingerprint() string { return digest(t.Title, t.Lead, t.Markdown, t.Rest, t.uploads) }

func digest(parts ...any) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprint(sum, part, "\x00")
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// versionIn stands for all that a moderator decides on: the target, its state and how many have reported it.
func versionIn(ctx context.Context, q db.Querier, t target) (string, error) {
	open, err := store.New(q).OpenReports(ctx, t.ID)
	return digest(t.fingerprint(), t.Moderation, open), err
}

// wording returns all of a target's text, without its author's notes.
func (s *Service) wording(ctx context.Context, t target) (string, error) {
	body, err := s.of.Posts.WithoutNotes(ctx, t.Markdown)
	if err != nil {
		return "", err
	}
	var parts []string
	for _, part := range []string{t.Title, t.Lead, body, t.Rest} {
		if !text.IsBlank(part) {
			parts = append(parts, strings.TrimSpace(part))
		}
	}
	return strings.Join(parts, "\n"), nil
}

// said is a line of a report's context. Its JSON is stored.
type said struct {
	By   id.ID  `json:"by"`
	Text string `json:"text"`
}

// contextOf returns the post and the parent of a comment, or the last few messages before one.
func (s *Service) contextOf(ctx context.Context, targetType string, targetID, reporter id.ID) (lines []said, err error) {
	q := store.New(s.db)
	switch targetType {
	case access.MessageTarget:
		rows, err := q.BeforeMessage(ctx, store.BeforeMessageParams{ID: targetID, Reporter: reporter})
		for _, row := range rows {
			lines = append(lines, said{By: row.SenderID, Text: row.Body})
		}
		return lines, err
	case access.CommentTarget:
		above, err := q.AboveComment(ctx, targetID)
		if err != nil {
			return nil, db.OrAbsent(err, nil)
		}
		lines = append(lines, said{By: above.AuthorID, Text: above.Title})
		parent, err := s.of.Posts.WithoutNotes(ctx, above.ParentBody)
		if parent != "" {
			lines = append(lines, said{By: id.ID(above.ParentAuthor), Text: parent})
		}
		return lines, err
	}
	return nil, nil
}
