package takeout

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/feature/takeout/internal/store"
	"plaza/internal/infra/db"
)

type record = map[string]any

// list writes a JSON array a page at a time. next returns the rows after the last that it gave.
func list[Row any](e *export, name string, next func() ([]Row, error), describe func(Row) record) error {
	w, err := e.create(name, zip.Deflate)
	if err != nil {
		return err
	}
	encoder, separator := json.NewEncoder(w), " "
	encoder.SetEscapeHTML(false)
	_, err = io.WriteString(w, "[\n")
	for rows := make([]Row, 1); len(rows) > 0 && err == nil; {
		rows, err = next()
		for _, row := range rows {
			_, writeErr := io.WriteString(w, separator)
			separator, err = ",", cmp.Or(err, writeErr, encoder.Encode(describe(row)))
		}
	}
	_, writeErr := io.WriteString(w, "]\n")
	return cmp.Or(err, writeErr)
}

// all is the next of rows that are small enough to read at once.
func all[Row any](ctx context.Context, member id.ID, query func(context.Context, id.ID) ([]Row, error)) func() ([]Row, error) {
	given := false
	return func() ([]Row, error) {
		if given {
			return nil, nil
		}
		given = true
		return query(ctx, member)
	}
}

func (e *export) writeRecords(ctx context.Context) error {
	me := e.viewer.ID
	var lastComment, lastMessage, lastSale id.ID
	return cmp.Or(
		e.writeProfile(ctx),
		list(e, "comments.json", func() ([]store.CommentsRow, error) {
			return e.q.Comments(ctx, store.CommentsParams{MemberID: me, After: lastComment})
		},
			func(c store.CommentsRow) record {
				lastComment = c.ID
				return record{"id": c.ID, "post_id": c.PostID, "parent_id": c.ParentID, "created_at": db.Time(c.CreatedAt), "body": c.Body}
			}),
		list(e, "messages.json", func() ([]store.MessagesRow, error) {
			return e.messages(ctx, lastMessage)
		},
			func(m store.MessagesRow) record {
				lastMessage = m.ID
				return record{"with": m.Username, "incoming": m.Incoming, "post_id": m.PostID, "created_at": db.Time(m.CreatedAt), "body": m.Body}
			}),
		list(e, "reactions.json", all(ctx, me, e.q.Reactions), func(r store.ReactionsRow) record {
			return record{"post_id": r.PostID, "kind": r.Kind, "created_at": db.Time(r.CreatedAt)}
		}),
		list(e, "comment-likes.json", all(ctx, me, e.q.CommentLikes), func(l store.CommentLikesRow) record {
			return record{"comment_id": l.CommentID, "created_at": db.Time(l.CreatedAt)}
		}),
		list(e, "security-log.json", all(ctx, me, e.q.SecurityEvents), func(s store.SecurityEventsRow) record {
			return record{"kind": s.Kind, "detail": s.Detail, "device": s.Device, "address": s.Address, "at": db.Time(s.At)}
		}),
		list(e, "providers.json", all(ctx, me, e.q.Identities), func(i store.IdentitiesRow) record {
			return record{"provider": i.Provider, "name": i.Label}
		}),
		list(e, "relations.json", all(ctx, me, e.q.Relations), func(r store.RelationsRow) record {
			return record{"username": r.Username, "kind": r.Kind, "created_at": db.Time(r.CreatedAt)}
		}),
		list(e, "orders.json", all(ctx, me, e.q.Orders), func(o store.OrdersRow) record {
			price := money.Money{Amount: o.Amount, Currency: o.Currency}.String()
			return record{"id": o.ID, "title": o.Title, "state": o.State, "price": price, "note": o.Note, "code": o.Code, "created_at": db.Time(o.CreatedAt)}
		}),
		list(e, "sales.json", func() ([]store.SalesRow, error) {
			return e.q.Sales(ctx, store.SalesParams{MemberID: me, After: lastSale})
		},
			func(o store.SalesRow) record {
				if lastSale = o.ID; o.Deleted {
					o.Username = ""
				}
				return record{"id": o.ID, "drop_id": o.DropID, "buyer": o.Username, "state": o.State, "note": o.Note, "code": o.Code, "created_at": db.Time(o.CreatedAt)}
			}),
		list(e, "drops.json", all(ctx, me, e.q.Drops), func(d store.DropsRow) record {
			return record{
				"id": d.ID, "title": d.Title, "description": d.Description, "instructions": d.Instructions, "delivery": d.Delivery, "total": d.Total, "sold": d.Sold,
				"price": money.Money{Amount: d.Amount, Currency: d.Currency}.String(), "starts_at": db.Time(d.StartsAt), "ends_at": db.Time(d.EndsAt),
			}
		}),
	)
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
