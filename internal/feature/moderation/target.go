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
	"plaza/internal/feature/account"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/infra/db"
)

// TargetType is a kind of thing that members can report and staff can remove. The pages word it with the keys
// "target.", "target_noun." and "report_title.", each followed by its name.
type TargetType struct {
	// Name is stored, and shown by the API.
	Name string
	// Find returns the id of what a reporter names, or fault.ErrNotFound if they may not see it.
	Find func(ctx context.Context, v access.Viewer, name string) (id.ID, error)
	// Load reads one as it is now. An id that is not of this type gives the database's error for no rows.
	Load func(ctx context.Context, q db.Querier, target id.ID) (Target, error)
	// SetModeration withholds one from everyone but its author, or shows it again.
	SetModeration func(ctx context.Context, tx *db.Tx, target id.ID, to access.Moderation) error
	// ByAuthor lists some of a member's that are not removed yet.
	ByAuthor func(ctx context.Context, tx *db.Tx, author id.ID) ([]id.ID, error)

	// The rest is optional.

	// Path returns the page of one. Without it, an author is sent to OwnerPath.
	Path      func(target id.ID, author *account.Member) string
	OwnerPath string
	// WithoutNotes takes the author's private notes out of Target.Markdown.
	WithoutNotes func(ctx context.Context, markdown string) (string, error)
	// Context returns what was said before one, as far as the reporter could see it.
	Context func(ctx context.Context, target, reporter id.ID) ([]Quote, error)
	// Locked reports whether the viewer gets only a teaser of one. Staff then read the rest only in a report.
	Locked func(ctx context.Context, v access.Viewer, target id.ID) (bool, error)
	// NamedByTitle says that Find takes a title, such as a link's code, and not an id.
	NamedByTitle bool
	// Confidential lets staff read one only in a report.
	Confidential bool
}

// Target is something that can be reported, as it is now.
type Target struct {
	Author     id.ID
	Moderation access.Moderation
	// Its text, in this order. Reports store a digest of these four, so a text must stay in its field.
	Title, Lead, Markdown, Rest string
	// Guest says that someone without an account wrote it, and Author only has it under their post.
	Guest bool
	// Secret says that it is not for everyone, so staff cannot open its page.
	Secret bool
	// OtherHolder, unless 0, holds uploads of the target besides those under its own id.
	OtherHolder id.ID
}

// Quote is a line of a report's context. Its JSON is stored.
type Quote struct {
	By   id.ID  `json:"by"`
	Text string `json:"text"`
}

// Register adds a target type.
func (s *Service) Register(t TargetType) { s.types = append(s.types, &t) }

// TargetTypes lists the names of the target types.
func (s *Service) TargetTypes() []string {
	names := make([]string, len(s.types))
	for i, t := range s.types {
		names[i] = t.Name
	}
	return names
}

// ByID is a TargetType.Find for things that are named by their ids. get fails if the viewer may not see one.
func ByID[T any](
	get func(context.Context, access.Viewer, id.ID) (T, error),
) func(context.Context, access.Viewer, string) (id.ID, error) {
	return func(ctx context.Context, v access.Viewer, name string) (id.ID, error) {
		_, err := get(ctx, v, id.OrNone(name))
		return id.OrNone(name), err
	}
}

// typeNamed returns a type without functions if there is none with the name.
func (s *Service) typeNamed(name string) *TargetType {
	for _, t := range s.types {
		if t.Name == name {
			return t
		}
	}
	return &TargetType{Name: name}
}

func (t *TargetType) path(target id.ID, author *account.Member) string {
	if t.Path == nil {
		return ""
	}
	return t.Path(target, author)
}

func (t *TargetType) context(ctx context.Context, target, reporter id.ID) ([]Quote, error) {
	if t.Context == nil {
		return nil, nil
	}
	return t.Context(ctx, target, reporter)
}

type loadedTarget struct {
	Target

	ID      id.ID
	Type    *TargetType
	uploads []id.ID
}

// loadTarget asks each type in turn. Ids are unique across tables, so an id alone finds its target.
func (s *Service) loadTarget(ctx context.Context, q db.Querier, targetID id.ID) (loadedTarget, error) {
	for _, t := range s.types {
		target, err := t.Load(ctx, q, targetID)
		if db.IsAbsent(err) {
			continue
		}
		if err != nil {
			return loadedTarget{}, fmt.Errorf("read %s %s: %w", t.Name, targetID, err)
		}
		uploads, err := media.UsedBy(ctx, q, targetID, target.OtherHolder)
		return loadedTarget{Target: target, ID: targetID, Type: t, uploads: uploads}, err
	}
	return loadedTarget{}, fault.ErrNotFound
}

// fingerprint changes with anything that the target says or shows.
func (t loadedTarget) fingerprint() string {
	return digest(t.Title, t.Lead, t.Markdown, t.Rest, t.uploads)
}

func digest(parts ...any) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprint(sum, part, "\x00")
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// version stands for all that a moderator decides on: the target, its state and how many have reported it.
func (t loadedTarget) version(ctx context.Context, q db.Querier) (string, error) {
	open, err := store.New(q).OpenReports(ctx, t.ID)
	if err != nil {
		return "", fmt.Errorf("read open reports: %w", err)
	}
	return digest(t.fingerprint(), t.Moderation, open), nil
}

// text returns all of a target's text, without its author's notes.
func (t loadedTarget) text(ctx context.Context) (_ string, err error) {
	body := t.Markdown
	if t.Type.WithoutNotes != nil {
		body, err = t.Type.WithoutNotes(ctx, body)
		if err != nil {
			return "", err
		}
	}
	var parts []string
	for _, part := range []string{t.Title, t.Lead, body, t.Rest} {
		if !text.IsBlank(part) {
			parts = append(parts, strings.TrimSpace(part))
		}
	}
	return strings.Join(parts, "\n"), nil
}
