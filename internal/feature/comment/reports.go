package comment

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/moderation"
	"plaza/internal/infra/db"
)

// targetType lets members report a comment.
func (s *Service) targetType() moderation.TargetType {
	return moderation.TargetType{
		Name: access.CommentTarget, Find: s.findReported, SetModeration: s.setModeration,
		Load: func(ctx context.Context, q db.Querier, comment id.ID) (moderation.Target, error) {
			row, err := store.New(q).Reported(ctx, comment)
			if err != nil {
				return moderation.Target{}, fmt.Errorf("read the reported comment: %w", err)
			}
			return moderation.Target{
				Author: row.AuthorID, Moderation: row.Moderation, Secret: row.Secret, Markdown: row.Body,
			}, nil
		},
		ByAuthor: func(ctx context.Context, tx *db.Tx, author id.ID) ([]id.ID, error) {
			return store.New(tx).NotRemovedBy(ctx, author)
		},
		Path:         func(comment id.ID, _ *account.Member) string { return site.Comment(comment) },
		WithoutNotes: s.posts.WithoutNotes, Context: s.reportContext,
	}
}

func (s *Service) findReported(ctx context.Context, v access.Viewer, name string) (id.ID, error) {
	c, _, err := s.Get(ctx, v, id.OrNone(name))
	if err != nil || c.Placeholder() {
		return 0, fault.ErrNotFound.Unless(err)
	}
	return c.ID, nil
}

// reportContext returns the title of a comment's post, and the comment that it answers.
func (s *Service) reportContext(ctx context.Context, comment, _ id.ID) ([]moderation.Quote, error) {
	above, err := store.New(s.db).Above(ctx, comment)
	if err != nil {
		return nil, db.OrAbsent(err, nil)
	}
	quotes := []moderation.Quote{{By: above.AuthorID, Text: above.Title}}
	parent, err := s.posts.WithoutNotes(ctx, above.ParentBody)
	if parent != "" {
		quotes = append(quotes, moderation.Quote{By: id.ID(above.ParentAuthor), Text: parent})
	}
	return quotes, err
}
