package forum

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/forum/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// What can be followed, as it is stored.
const (
	Discussion = "post"
	Tag        = "tag"
	Section    = "section"
)

// MaxFollows is how many discussions, tags and sections one member can follow.
const MaxFollows = 5000

var (
	errManyFollows = fault.New(fault.Conflict, "too_many_followed_topics",
		"You can follow at most {max} discussions, tags and sections. Unfollow some first.").With("max", MaxFollows)

	follows = limit.Rule{Name: "follow-topic", Count: 120, Per: 2 * time.Minute}
)

// Subject is something to follow. Its name is a post's id, a tag or a section's slug.
type Subject struct{ Kind, Name string }

// key is the name as it is stored, or empty if nothing can have that name.
func (s Subject) key() string {
	if s.Kind == Discussion {
		return id.OrNone(s.Name).String()
	}
	names, err := post.ParseTags([]string{s.Name}) // a slug is a valid tag too
	switch {
	case err != nil || len(names) != 1:
		return ""
	case s.Kind == Tag:
		return post.TagKey(names[0])
	}
	return s.Name
}

// Follows reports whether the viewer follows a subject.
func (s *Service) Follows(ctx context.Context, v access.Viewer, subject Subject) (bool, error) {
	key := subject.key()
	if key == "" || !v.SignedIn() {
		return false, nil
	}
	on, err := store.New(s.db).Follows(ctx, store.FollowsParams{Kind: subject.Kind, Subject: key, MemberID: v.ID})
	if err != nil {
		return false, fmt.Errorf("look for a follow: %w", err)
	}
	return on, nil
}

// SetFollow has the viewer notified of a discussion's comments, or of the new posts with a tag or in a section. They
// can always stop, also if they no longer see the subject.
func (s *Service) SetFollow(ctx context.Context, v access.Viewer, subject Subject, on bool) error {
	if err := s.limits.Admit(follows, v); err != nil {
		return err
	}
	key := subject.key()
	if key == "" {
		return fault.ErrNotFound
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		if !on {
			ended, err := q.Unfollow(ctx, store.UnfollowParams{Kind: subject.Kind, Subject: key, MemberID: v.ID})
			if err != nil || ended > 0 {
				return err
			}
		}
		if err := requireFollowable(ctx, tx, v, subject); err != nil || !on {
			return err
		}
		added, err := q.Follow(ctx, store.FollowParams{
			ID: tx.NewID(), MemberID: v.ID, Kind: subject.Kind, Subject: key, CreatedAt: tx.Now(),
		})
		if added == 0 {
			return err
		}
		count, err := q.CountFollows(ctx, v.ID)
		if err != nil || count > MaxFollows {
			return errManyFollows.Unless(err)
		}
		return nil
	})
}

func requireFollowable(ctx context.Context, tx *db.Tx, v access.Viewer, subject Subject) error {
	switch subject.Kind {
	case Discussion:
		_, err := post.RequireVisible(ctx, tx, v, id.OrNone(subject.Name), access.Whole)
		return err
	case Section:
		return post.RequireSection(ctx, tx, subject.Name)
	}
	if used, err := store.New(tx).TagExists(ctx, subject.key()); !used {
		return fault.ErrNotFound.Unless(err)
	}
	return nil
}

// Followed is something that a member follows.
type Followed struct {
	Subject

	Topic *Topic // of a discussion
}

// Followed lists what the viewer follows and can still see, the latest first.
func (s *Service) Followed(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Followed], error) {
	if err := v.Require(); err != nil {
		return page.List[*Followed]{}, err
	}
	return page.Fill(s.cursors, req, page.Source[Followed]{
		Scope: "followed topics " + v.ID.String(), Start: page.Top,
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(store.New(s.db).Followed(ctx, store.FollowedParams{
				MemberID: v.ID, ID: after.ID, N: int64(n),
			}))
		},
		Load: func(ids []id.ID) ([]*Followed, error) { return s.loadFollowed(ctx, v, ids) },
	})
}

func (s *Service) loadFollowed(ctx context.Context, v access.Viewer, ids []id.ID) ([]*Followed, error) {
	rows, err := store.New(s.db).FollowsByID(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read follows: %w", err)
	}
	var discussions []id.ID
	for _, row := range rows {
		if row.Kind == Discussion {
			discussions = append(discussions, id.OrNone(row.Subject))
		}
	}
	posts, err := s.of.Posts.Load(ctx, v, discussions, access.ByRecord)
	if err != nil {
		return nil, err
	}
	topics, err := s.describe(ctx, v, slices.DeleteFunc(posts, func(p *post.Post) bool { return p == nil }))
	if err != nil {
		return nil, err
	}
	followed := make([]*Followed, len(ids))
	for _, row := range rows {
		f := &Followed{Subject: Subject{Kind: row.Kind, Name: row.Name}}
		if row.Kind == Discussion {
			i := slices.IndexFunc(topics, func(t *Topic) bool { return t.ID.String() == row.Subject })
			if i < 0 {
				continue
			}
			f.Topic = topics[i]
		}
		followed[slices.Index(ids, row.ID)] = f
	}
	return followed, nil
}
