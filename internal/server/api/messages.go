package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/message"
	"plaza/internal/server"
)

// Message is a message as one of its two people sees it.
type Message struct {
	ID         id.ID     `json:"id"`
	Number     int64     `json:"number" doc:"Its place in the conversation, the same for both people"`
	Kind       string    `json:"kind" enum:"text,post,system"`
	Body       string    `json:"body" doc:"Plain text"`
	Post       *Post     `json:"post" doc:"Null if none is shared, or you may not see it now"`
	Sender     User      `json:"sender"`
	With       User      `json:"with" doc:"The other person in the conversation"`
	ClientKey  string    `json:"client_key,omitempty" doc:"Shown only to the sender"`
	Moderation string    `json:"moderation,omitempty" doc:"held or removed: its recipient gets no body and no post"`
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

// NewMessage needs a body, a post or both.
type NewMessage struct {
	Body      string `json:"body,omitempty"`
	PostID    string `json:"post_id,omitempty"`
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

// MessageTo is the input of sending.
type MessageTo struct {
	ByUsername

	Body NewMessage
}

type sentMessage struct {
	Status int
	Body   Message
}

func (a *API) messageRoutes() {
	handle(a, operation{
		id: "send-message", route: "POST /conversations/{username}/messages", who: server.Members,
		status: http.StatusCreated, summary: "Write to a member",
	}, a.send(false))
	handle(a, operation{
		id: "send-notice", route: "POST /admin/users/{username}/notices", who: server.Admins,
		status: http.StatusCreated, summary: "Send a member a system notice",
	}, a.send(true))
	handle(a, operation{
		id: "list-conversations", route: "GET /conversations", who: server.Members, summary: "List my conversations",
	}, listOfViewer(a.Messages.Inbox, func(c *message.Conversation) Conversation {
		return Conversation{
			With: a.user(c.Last.With), LastMessage: a.message(c.Last), Unread: c.Unread, ReadUpTo: c.ReadUpTo,
		}
	}))
	handle(a, operation{
		id: "list-messages", route: "GET /conversations/{username}/messages", who: server.Members,
		summary: "List my messages with a member",
	}, func(ctx context.Context, v access.Viewer, in *HistoryQuery) (*reply[List[Message]], error) {
		if in.Blocked {
			v = v.Reporting()
		}
		return listOfPerson(a, a.Messages.History, a.message)(ctx, v, &in.PersonPaging)
	})
	handle(a, operation{
		id: "read-conversation", route: "POST /conversations/{username}/read", who: server.Members,
		summary: "Move my read position",
	}, func(ctx context.Context, v access.Viewer, in *struct {
		ByUsername
		Body *ReadPosition
	},
	) (*none, error) {
		upTo, err := id.ParseOptional("message_id", cmp.Or(in.Body, &ReadPosition{}).MessageID)
		if err != nil {
			return nil, err
		}
		return &none{}, a.Messages.MarkRead(ctx, v, in.Username, upTo)
	})
	handle(a, operation{
		id: "clear-conversation", route: "DELETE /conversations/{username}", who: server.Members,
		summary: "Delete a conversation for myself",
	}, func(ctx context.Context, v access.Viewer, in *ByUsername) (*none, error) {
		return &none{}, a.Messages.Clear(ctx, v, in.Username)
	})
	handle(a, operation{
		id: "delete-message", route: "DELETE /messages/{id}", who: server.Members,
		summary: "Delete a message for myself",
	}, func(ctx context.Context, v access.Viewer, in *ByID) (*none, error) {
		return &none{}, a.Messages.Delete(ctx, v, in.id())
	})

	settings := oneOf(func(who string) MessageSettings { return MessageSettings{who} })
	handle(a, operation{
		id: "get-message-settings", route: "GET /me/message-settings", who: server.Members,
		summary: "Get who may write to me",
	}, func(ctx context.Context, v access.Viewer, _ *none) (*reply[MessageSettings], error) {
		return settings(a.Messages.Allows(ctx, v))
	})
	handle(a, operation{
		id: "set-message-settings", route: "PUT /me/message-settings", who: server.Members,
		summary: "Choose who may write to me",
	}, func(
		ctx context.Context, v access.Viewer, in *struct{ Body MessageSettings },
	) (*reply[MessageSettings], error) {
		return settings(in.Body.Allow, a.Messages.SetAllows(ctx, v, in.Body.Allow))
	})
}

func (a *API) send(notice bool) func(context.Context, access.Viewer, *MessageTo) (*sentMessage, error) {
	return func(ctx context.Context, v access.Viewer, in *MessageTo) (*sentMessage, error) {
		shared, err := id.ParseOptional("post_id", in.Body.PostID)
		if err != nil {
			return nil, err
		}
		send := a.Messages.Send
		if notice {
			send = a.Admin.SendNotice
		}
		m, fresh, err := send(ctx, v, in.Username, message.Draft{
			Body: in.Body.Body, Post: shared, ClientKey: in.Body.ClientKey,
		})
		if err != nil {
			return nil, err
		}
		out := &sentMessage{Status: http.StatusOK, Body: a.message(m)}
		if fresh {
			out.Status = http.StatusCreated
		}
		return out, nil
	}
}

func (a *API) message(m *message.Message) Message {
	out := Message{
		ID: m.ID, Number: m.Number, Kind: m.Kind, Body: m.Body, Sender: a.user(m.Sender), With: a.user(m.With),
		ClientKey: m.ClientKey, CreatedAt: m.SentAt, Moderation: string(m.Moderation),
	}
	if m.Post != nil {
		out.Post = new(a.post(m.Post))
	}
	return out
}
