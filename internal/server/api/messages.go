package api

import (
	"cmp"
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/message"
)

// Message is a message as one of its two people sees it.
type Message struct {
	ID         id.ID     `json:"id"`
	Number     int64     `json:"number" doc:"Its place in the conversation, the same for both people"`
	Kind       string    `json:"kind" enum:"text,post,system"`
	Body       string    `json:"body" doc:"Plain text"`
	Post       *Post     `json:"post" doc:"Null if none is shared, or you may not see it now"`
	Picture    *Media    `json:"picture,omitempty" doc:"Its addresses expire within two hours"`
	Sender     User      `json:"sender"`
	With       User      `json:"with" doc:"The other person in the conversation"`
	ClientKey  string    `json:"client_key,omitempty" doc:"Shown only to the sender"`
	Moderation string    `json:"moderation,omitempty" doc:"held or removed: its recipient gets none of its content"`
	CreatedAt  time.Time `json:"created_at"`
}

// TransformSchema implements huma.SchemaTransformer.
func (Message) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	return nullable(s, "post")
}

// Conversation is my side of a conversation.
type Conversation struct {
	With        User    `json:"with"`
	LastMessage Message `json:"last_message"`
	Unread      int64   `json:"unread"`
	ReadUpTo    int64   `json:"read_up_to" doc:"The number of the last message that I have read"`
}

// NewMessage needs at least one of a body, a picture and a post.
type NewMessage struct {
	Body      string `json:"body,omitempty"`
	PostID    string `json:"post_id,omitempty"`
	PictureID string `json:"picture_id,omitempty" doc:"An image"`
	ClientKey string `json:"client_key,omitempty" doc:"Sending the same key again answers 200 with the first message"`
}

// ReadPosition is how far I have read.
type ReadPosition struct {
	MessageID string `json:"message_id,omitempty" doc:"The end of the conversation if left out"`
}

// MessageSettings say who may write to me.
type MessageSettings struct {
	Allow string `json:"allow" doc:"anyone, following (the people I follow) or nobody"`
}

// HistoryQuery chooses a page of a conversation.
type HistoryQuery struct {
	PersonPaging
	Blocked bool `query:"blocked" doc:"Also list what a block hides, in order to report it"`
}

func (a *API) messageRoutes() {
	handle(a, forMembers("send-message", "POST /conversations/{username}/messages", "Write to a member").created(),
		a.send(a.Messages.Send))
	handle(a, forAdmins("send-notice", "POST /admin/users/{username}/notices",
		"Send a member a system notice").created(),
		a.send(a.Admin.SendNotice))
	handle(a, forMembers("list-conversations", "GET /conversations", "List my conversations"),
		listOfViewer(a.Messages.Inbox, func(c *message.Conversation) Conversation {
			return Conversation{
				With: a.user(c.Last.With), LastMessage: a.message(c.Last), Unread: c.Unread, ReadUpTo: c.ReadUpTo,
			}
		}))
	handle(a, forMembers("list-messages", "GET /conversations/{username}/messages", "List my messages with a member"),
		func(ctx context.Context, v access.Viewer, in *HistoryQuery) (*reply[List[Message]], error) {
			if in.Blocked {
				v = v.Reporting()
			}
			return listOfPerson(a, a.Messages.History, a.message)(ctx, v, &in.PersonPaging)
		})
	handle(a, forMembers("read-conversation", "POST /conversations/{username}/read", "Move my read position"),
		func(ctx context.Context, v access.Viewer, in *byUsernameWith[*ReadPosition]) (*none, error) {
			upTo, err := id.ParseOptional("message_id", cmp.Or(in.Body, &ReadPosition{}).MessageID)
			if err != nil {
				return nil, err
			}
			return &none{}, a.Messages.MarkRead(ctx, v, in.Username, upTo)
		})
	handle(a, forMembers("clear-conversation", "DELETE /conversations/{username}", "Delete a conversation for myself"),
		doOn[ByUsername](a.Messages.Clear))
	handle(a, forMembers("delete-message", "DELETE /messages/{id}", "Delete a message for myself"),
		doOn[ByID](a.Messages.Delete))

	handle(a, forMembers("get-message-settings", "GET /me/message-settings", "Get who may write to me"),
		oneOfViewer(a.Messages.Allows, func(who string) MessageSettings { return MessageSettings{who} }))
	handle(a, forMembers("set-message-settings", "PUT /me/message-settings", "Choose who may write to me"),
		func(ctx context.Context, v access.Viewer, in *withBody[MessageSettings]) (*reply[MessageSettings], error) {
			return &reply[MessageSettings]{in.Body}, a.Messages.SetAllows(ctx, v, in.Body.Allow)
		})
}

func (a *API) send(
	send func(context.Context, access.Viewer, string, message.Draft) (*message.Message, bool, error),
) handler[byUsernameWith[NewMessage], createdOrFound[Message]] {
	return func(
		ctx context.Context, v access.Viewer, in *byUsernameWith[NewMessage],
	) (*createdOrFound[Message], error) {
		shared, err := id.ParseOptional("post_id", in.Body.PostID)
		if err != nil {
			return nil, err
		}
		picture, err := id.ParseOptional("picture_id", in.Body.PictureID)
		if err != nil {
			return nil, err
		}
		m, fresh, err := send(ctx, v, in.Username, message.Draft{
			Body: in.Body.Body, Post: shared, Picture: picture, ClientKey: in.Body.ClientKey,
		})
		if err != nil {
			return nil, err
		}
		return answer(a.message(m), fresh), nil
	}
}

func (a *API) message(m *message.Message) Message {
	return Message{
		ID: m.ID, Number: m.Number, Kind: m.Kind, Body: m.Body, Post: optional(m.Post, a.post),
		Sender: a.user(m.Sender), With: a.user(m.With), ClientKey: m.ClientKey, CreatedAt: m.SentAt,
		Moderation: string(m.Moderation), Picture: optional(m.Picture, a.media),
	}
}
