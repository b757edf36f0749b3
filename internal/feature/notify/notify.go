// Package notify stores and lists notifications. It knows members and their follows and blocks, and nothing of
// what they are notified of: each feature registers its kinds, sends them, and describes them when they are read.
//
// Use Send for something that happens once, such as a change of an order. Use Record for what people can take back and
// what is shown as a group, such as likes.
package notify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/audit"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
	"plaza/internal/infra/outbox"
)

// Consumer is the outbox consumer under which features turn their own events into notifications.
const Consumer = "notify"

// Kind is one kind of notification.
type Kind struct {
	// Name is stored, and shown by the API.
	Name string
	// Message is the key of its wording, such as "liked your post". Icon names its symbol.
	Message, Icon string
	// Switch, unless 0, lets members switch the kind off, and is its place among the switches. Its label has the key
	// "notification_switch." + Name.
	Switch int
	// Grouped says that it is made by Record.
	Grouped bool
	// AcrossBlocks shows it even if the actor is blocked or banned.
	AcrossBlocks bool
	// OncePerPost remembers it after it has expired, so that an edit of the post does not repeat it.
	OncePerPost bool
}

// Notification is what one or more people did, as its recipient sees it.
type Notification struct {
	ID     id.ID
	Kind   string
	Actor  *social.Person // the latest
	Actors int64          // how many, the latest included
	Unread bool
	At     time.Time
	// What it is about; each may be 0.
	Post, Comment, Subject id.ID

	// The rest is set by the loaders.

	Message, Icon string // the kind's, at first
	Noun          string // the key of a word to put into the message
	Path          string // where it leads
	Title         string // of what it is about
	Excerpt       string // the start of a text
	Reason        string // a whole short text
	Impersonal    bool   // the message does not begin with the actor's name
	FromSite      bool   // the site's logo takes the place of the actor's picture
	Details       any    // the feature's own description, for the API
	Hidden        bool   // the recipient may not see it, or what it is about is gone
}

// Loader describes those of some notifications that it knows, and hides what the viewer may not see. When they are
// only being counted, whole is false. It also sees rows beyond the page, so costly text belongs in OnShow.
type Loader func(ctx context.Context, v access.Viewer, all []*Notification, whole bool) error

// Service is the registry of kinds, and the store of notifications.
type Service struct {
	db      *db.DB
	limits  *limit.Limiter
	cursors *page.Codec
	hub     *live.Hub
	social  *social.Service

	kinds    map[string]Kind
	switches []string // the names of the kinds that have one, in their order
	loaders  []Loader
	onShow   []func(context.Context, []*Notification) error
	messages []string

	badges cache.Cache[id.ID, int64]
}

// New returns a service without kinds.
func New(d feature.Deps, people *social.Service) *Service {
	s := &Service{db: d.DB, limits: d.Limits, cursors: d.Cursors, hub: d.Live, social: people, kinds: map[string]Kind{}}
	s.badges = cache.New(d.Caches, cache.Spec[id.ID, int64]{
		Name: "badges", Capacity: 20_000, Load: cache.Each(s.loadBadge),
	})
	d.Outbox.Every(outbox.Bulk, "expire-notifications", time.Hour, s.expire)

	d.Takeout.Register(s.exportSettings, "notification_settings")
	d.Takeout.Omit("they only point at what others did", "notifications", "notification_causes")
	d.Erasure.Register(Consumer, eraseMember, "notification_settings")
	// What they caused for others is hidden until it expires.
	d.Erasure.Retained("notifications", "actor_id", "TRUE")
	d.Erasure.Retained("notification_causes", "actor_id", "TRUE")
	d.Checks.Register(audit.Count("people in notification", s.wrongActors, s.repairActors))
	return s
}

// Register adds a kind. variants are the keys of other wordings that a loader may give it.
func (s *Service) Register(kind Kind, variants ...string) {
	s.kinds[kind.Name] = kind
	s.AddWordings(kind.Message)
	s.AddWordings(variants...)
	if kind.Switch != 0 {
		s.AddWordings("notification_switch." + kind.Name)
		s.switches = append(s.switches, kind.Name)
		slices.SortFunc(s.switches, func(a, b string) int {
			return cmp.Or(s.kinds[a].Switch-s.kinds[b].Switch, strings.Compare(a, b))
		})
	}
}

// AddWordings declares keys that a loader gives to another feature's kind.
func (s *Service) AddWordings(keys ...string) { s.messages = append(s.messages, keys...) }

// Wordings lists the key of every string that notifications need.
func (s *Service) Wordings() []string { return s.messages }

// OnLoad adds a loader. They run in the order of their adding, so a comment's can build on its post's.
func (s *Service) OnLoad(load Loader) { s.loaders = append(s.loaders, load) }

// OnShow adds a function that completes the notifications that are really returned, such as with excerpts.
func (s *Service) OnShow(complete func(context.Context, []*Notification) error) {
	s.onShow = append(s.onShow, complete)
}

// Notice is a notification of something that happens once.
type Notice struct {
	// ID is that of its cause, such as a row of a history, so that a repeated event sends nothing.
	ID               id.ID
	Kind             string
	Recipient, Actor id.ID
	Post, Subject    id.ID // either may be 0
	At               int64 // in Unix milliseconds
	// Urgent sends it even if the recipient has switched its kind off.
	Urgent bool
}

// Send stores a notice and reports whether it is new. It is not if it was sent before, if its kind is switched off, if
// its recipient is deleted, or while one about the same subject is unread.
func (s *Service) Send(ctx context.Context, tx *db.Tx, n Notice) (sent bool, err error) {
	all, err := s.SendAll(ctx, tx, []Notice{n})
	return all[n.ID], err
}

// SendAll is Send for many notices. It returns the ids of those that were sent.
func (s *Service) SendAll(ctx context.Context, tx *db.Tx, notices []Notice) (sent map[id.ID]bool, err error) {
	q := store.New(tx)
	rows, err := q.Unwilling(ctx, id.Map(notices, func(n Notice) id.ID { return n.Recipient }))
	if err != nil {
		return nil, fmt.Errorf("read the recipients' settings: %w", err)
	}
	unwilling := make(map[id.ID]store.UnwillingRow, len(rows))
	for _, row := range rows {
		unwilling[row.ID] = row
	}
	sent = make(map[id.ID]bool, len(notices))
	for _, n := range notices {
		kind, known := s.kinds[n.Kind]
		if !known {
			return nil, fmt.Errorf("send a notification: the kind %q is not registered", n.Kind)
		}
		recipient, optional := unwilling[n.Recipient], kind.Switch != 0 && !n.Urgent
		if recipient.Deleted || optional && slices.Contains(strings.Split(recipient.Muted, ","), n.Kind) {
			continue
		}
		added, err := q.Send(ctx, store.SendParams{
			ID: n.ID, RecipientID: n.Recipient, Kind: n.Kind, PostID: n.Post, SubjectID: n.Subject, ActorID: n.Actor,
			UpdatedAt: n.At,
		})
		if err != nil {
			return nil, fmt.Errorf("send a notification: %w", err)
		}
		if added > 0 {
			sent[n.ID] = true
			s.announce(tx, n.Recipient, n.ID)
		}
	}
	return sent, nil
}

// SendEach sends a notice for each of some rows, in one transaction.
func SendEach[Row any](ctx context.Context, s *Service, rows []Row, notice func(*db.Tx, Row) Notice) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		notices := make([]Notice, len(rows))
		for i, row := range rows {
			notices[i] = notice(tx, row)
		}
		_, err := s.SendAll(ctx, tx, notices)
		return err
	})
}
