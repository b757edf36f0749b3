package takeout

import (
	"archive/zip"
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/feature/post"
	"plaza/internal/feature/takeout/internal/store"
	"plaza/internal/infra/db"
)

type record = map[string]any

// list returns the part of an export that writes a JSON array, a page at a time. next returns the rows that follow
// the last one that it gave, or the first for a zero row.
func list[Row any](e *export, name string, next func(last Row) ([]Row, error), describe func(Row) record) func() error {
	return func() error {
		w, err := e.create(name, zip.Deflate)
		if err != nil {
			return err
		}
		out := bufio.NewWriter(w) // it keeps its first error for Flush
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		fmt.Fprint(out, "[\n")
		var last Row
		for separator := " "; ; {
			rows, err := next(last)
			if err != nil {
				return fmt.Errorf("read %s: %w", name, err)
			}
			if len(rows) == 0 {
				fmt.Fprint(out, "]\n")
				return out.Flush()
			}
			for _, row := range rows {
				fmt.Fprint(out, separator)
				err = encoder.Encode(describe(row))
				if err != nil {
					return fmt.Errorf("write %s: %w", name, err)
				}
				last, separator = row, ","
			}
		}
	}
}

func (e *export) writeRecords(ctx context.Context) error {
	err := e.writeProfile(ctx)
	if err != nil {
		return err
	}
	for _, write := range slices.Concat(e.activityLists(ctx), e.accountLists(ctx), e.shopLists(ctx)) {
		err = write()
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *export) activityLists(ctx context.Context) []func() error {
	me := e.viewer.ID
	return []func() error{
		list(e, "comments.json", func(last store.CommentsRow) ([]store.CommentsRow, error) {
			return e.q.Comments(ctx, store.CommentsParams{MemberID: me, After: last.ID})
		}, func(c store.CommentsRow) record {
			return record{
				"id": c.ID, "post_id": c.PostID, "parent_id": c.ParentID, "created_at": db.Time(c.CreatedAt), "body": c.Body,
			}
		}),
		list(e, "messages.json", func(last store.MessagesRow) ([]store.MessagesRow, error) {
			return e.messages(ctx, last.ID)
		}, func(m store.MessagesRow) record {
			return record{
				"with": m.Username, "incoming": m.Incoming, "post_id": m.PostID, "created_at": db.Time(m.CreatedAt),
				"body": m.Body,
			}
		}),
		list(e, "reactions.json", func(last store.ReactionsRow) ([]store.ReactionsRow, error) {
			return e.reactions(ctx, last)
		}, func(r store.ReactionsRow) record {
			return record{"post_id": r.PostID, "kind": r.Kind, "created_at": db.Time(r.CreatedAt)}
		}),
		list(e, "comment-likes.json", func(last store.CommentLikesRow) ([]store.CommentLikesRow, error) {
			return e.q.CommentLikes(ctx, store.CommentLikesParams{MemberID: me, After: last.CommentID})
		}, func(l store.CommentLikesRow) record {
			return record{"comment_id": l.CommentID, "created_at": db.Time(l.CreatedAt)}
		}),
	}
}

func (e *export) accountLists(ctx context.Context) []func() error {
	me := e.viewer.ID
	return []func() error{
		list(e, "security-log.json", func(last store.SecurityEventsRow) ([]store.SecurityEventsRow, error) {
			return e.q.SecurityEvents(ctx, store.SecurityEventsParams{MemberID: me, After: last.ID})
		}, func(s store.SecurityEventsRow) record {
			return record{"kind": s.Kind, "detail": s.Detail, "device": s.Device, "address": s.Address, "at": db.Time(s.At)}
		}),
		list(e, "providers.json", func(last store.IdentitiesRow) ([]store.IdentitiesRow, error) {
			return e.q.Identities(ctx, store.IdentitiesParams{MemberID: me, After: last.Provider})
		}, func(i store.IdentitiesRow) record {
			return record{"provider": i.Provider, "name": i.Label}
		}),
		list(e, "relations.json", func(last store.RelationsRow) ([]store.RelationsRow, error) {
			return e.q.Relations(ctx, store.RelationsParams{MemberID: me, After: last.OtherID})
		}, func(r store.RelationsRow) record {
			return record{"username": r.Username, "kind": r.Kind, "created_at": db.Time(r.CreatedAt)}
		}),
	}
}

func (e *export) shopLists(ctx context.Context) []func() error {
	me := e.viewer.ID
	return []func() error{
		list(e, "orders.json", func(last store.OrdersRow) ([]store.OrdersRow, error) {
			return e.q.Orders(ctx, store.OrdersParams{MemberID: me, After: last.ID})
		}, func(o store.OrdersRow) record {
			return record{
				"id": o.ID, "title": o.Title, "state": o.State, "note": o.Note, "code": o.Code,
				"price": money.Money{Amount: o.Amount, Currency: o.Currency}.String(), "created_at": db.Time(o.CreatedAt),
			}
		}),
		list(e, "sales.json", func(last store.SalesRow) ([]store.SalesRow, error) {
			return e.q.Sales(ctx, store.SalesParams{MemberID: me, After: last.ID})
		}, func(o store.SalesRow) record {
			return record{
				"id": o.ID, "drop_id": o.DropID, "buyer": o.Username, "state": o.State, "note": o.Note, "code": o.Code,
				"created_at": db.Time(o.CreatedAt),
			}
		}),
		list(e, "drops.json", func(last store.DropsRow) ([]store.DropsRow, error) {
			return e.q.Drops(ctx, store.DropsParams{MemberID: me, After: last.ID})
		}, func(d store.DropsRow) record {
			return record{
				"id": d.ID, "title": d.Title, "description": d.Description, "instructions": d.Instructions,
				"delivery": d.Delivery, "total": d.Total, "sold": d.Sold,
				"price":     money.Money{Amount: d.Amount, Currency: d.Currency}.String(),
				"starts_at": db.Time(d.StartsAt), "ends_at": db.Time(d.EndsAt),
			}
		}),
	}
}

// reactions pages through the likes, and then the bookmarks.
func (e *export) reactions(ctx context.Context, last store.ReactionsRow) ([]store.ReactionsRow, error) {
	kind := cmp.Or(last.Kind, post.Like)
	rows, err := e.q.Reactions(ctx, store.ReactionsParams{
		MemberID: e.viewer.ID, Kind: kind, AfterTime: last.CreatedAt, After: int64(last.PostID),
	})
	if err == nil && len(rows) == 0 && kind == post.Like {
		return e.reactions(ctx, store.ReactionsRow{Kind: post.Bookmark})
	}
	return rows, err
}

// messages leaves out the words of senders who are banned or deleted, as the site does.
func (e *export) messages(ctx context.Context, after id.ID) ([]store.MessagesRow, error) {
	rows, err := e.q.Messages(ctx, store.MessagesParams{MemberID: e.viewer.ID, After: after})
	for i, m := range rows {
		if !m.Incoming {
			continue
		}
		if _, err := e.accounts.Find(ctx, m.Username); errors.Is(err, fault.ErrNotFound) {
			rows[i].Body = ""
		} else if err != nil {
			return nil, err
		}
	}
	return rows, err
}

func (e *export) writeProfile(ctx context.Context) error {
	p, err := e.accounts.Profile(ctx, e.viewer)
	if err != nil {
		return err
	}
	w, err := e.create("profile.json", zip.Deflate)
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(record{
		"id": p.ID, "username": p.Username, "display_name": p.DisplayName, "bio": p.Bio, "avatar_id": p.Avatar,
		"email": p.Email, "phone": p.Phone, "language": p.Language, "created_at": p.JoinedAt,
	})
}
