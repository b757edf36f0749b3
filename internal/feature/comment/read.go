package comment

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/core/page"
	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
)

// List returns one page of a thread, if the viewer may read all of its post.
func (s *Service) List(ctx context.Context, v access.Viewer, t Thread, req page.Request) (page.List[*Comment], error) {
	p, err := s.posts.Peek(ctx, v, t.Post)
	if err != nil || p.Locked {
		return page.List[*Comment]{}, post.ErrLocked.Unless(err)
	}
	q := store.New(s.db)
	src := t.source(ctx, store.New(s.db.Standby()))
	src.Weigh = (*Comment).Bytes
	src.Load = func(ids []id.ID) ([]*Comment, error) {
		rows, err := q.Comments(ctx, store.CommentsParams{Viewer: v.ID, IDs: ids})
		if err != nil {
			return nil, fmt.Errorf("read comments: %w", err)
		}
		return s.present(ctx, v, p, ids, rows)
	}
	list, err := page.Fill(s.cursors, req, src)
	if err != nil {
		return list, err
	}
	return list, s.completeTexts(ctx, v, list.Items)
}

// Get returns one comment and its post, if the viewer may see both.
func (s *Service) Get(ctx context.Context, v access.Viewer, comment id.ID) (*Comment, *post.Post, error) {
	ids := db.IDs{comment}
	rows, err := store.New(s.db).Comments(ctx, store.CommentsParams{Viewer: v.ID, IDs: ids})
	if len(rows) == 0 {
		return nil, nil, fault.ErrNotFound.Unless(err)
	}
	p, err := s.posts.Peek(ctx, v, rows[0].PostID)
	if err != nil || p.Locked {
		return nil, nil, fault.ErrNotFound.Unless(err)
	}
	comments, err := s.present(ctx, v, p, ids, rows)
	if err != nil || comments[0] == nil {
		return nil, nil, fault.ErrNotFound.Unless(err)
	}
	return comments[0], p, s.completeTexts(ctx, v, comments)
}

// present returns one comment of p per id, nil where there is nothing to show. Their texts need completeTexts.
func (s *Service) present(
	ctx context.Context, v access.Viewer, p *post.Post, ids []id.ID, rows []store.CommentsRow,
) ([]*Comment, error) {
	authors, err := s.social.People(ctx, v, id.Map(rows, func(row store.CommentsRow) id.ID { return row.AuthorID }))
	if err != nil {
		return nil, err
	}
	comments := make([]*Comment, len(ids))
	for i, row := range rows {
		facts := access.Comment{
			Author: row.AuthorID, PostAuthor: p.Author,
			Deleted: row.Deleted, Moderation: row.Moderation, HasReplies: row.ReplyCount > 0,
		}
		sight := facts.Sight(v, authors[i].Relation)
		if sight == access.Hidden {
			continue
		}
		c := &Comment{
			ID: row.ID, Post: row.PostID, Parent: row.ParentID,
			CreatedAt: db.Time(row.CreatedAt), Counts: Counts{Replies: row.ReplyCount},
		}
		if sight == access.Whole {
			c.Guest, c.Body, c.HTML, c.textBytes = row.GuestName, row.Body, row.HTML, int(row.TextBytes)
			if c.Guest == "" {
				c.By = &authors[i]
			}
			c.Counts.Likes, c.Liked = row.LikeCount, row.Liked
			c.Deletable, c.Moderation = facts.ManagedBy(v), row.Moderation
			c.PictureID, c.Version = row.PictureID, row.Version
			c.Accepted, c.Pinned = p.Answer == c.ID, p.PinnedComment == c.ID
			if row.EditedAt != 0 {
				c.EditedAt = db.Time(row.EditedAt)
			}
		}
		comments[slices.Index(ids, row.ID)] = c
	}
	return comments, nil
}

// completeTexts loads the long texts and the pictures, and takes the notes out of those that others wrote.
func (s *Service) completeTexts(ctx context.Context, v access.Viewer, comments []*Comment) error {
	var long db.IDs
	bytes := 0
	for _, c := range comments {
		bytes += c.textBytes
		if c.textBytes > 0 && c.Body == "" {
			long = append(long, c.ID)
		}
	}
	err := budget.Expect(ctx, bytes)
	if err != nil {
		return err
	}
	if len(long) > 0 {
		rows, err := store.New(s.db).Texts(ctx, long)
		if err != nil {
			return fmt.Errorf("load long comments: %w", err)
		}
		for _, row := range rows {
			c := comments[slices.IndexFunc(comments, func(c *Comment) bool { return c.ID == row.ID })]
			c.Body, c.HTML = row.Body, row.HTML
		}
	}

	for _, c := range comments {
		public, err := s.posts.WithoutNotes(ctx, c.Body)
		if err != nil {
			return err
		}
		c.HTML = markdown.OrSource(c.HTML, public)
		if c.By == nil || c.By.ID != v.ID {
			c.Body = public
		}
	}
	return s.addPictures(ctx, comments...)
}

func (s *Service) addPictures(ctx context.Context, comments ...*Comment) error {
	for _, c := range comments {
		picture, err := s.media.ViewOf(ctx, c.PictureID)
		if err != nil {
			return err
		}
		c.Picture = picture
	}
	return nil
}
