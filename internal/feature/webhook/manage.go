package webhook

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/account"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/webhook/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// The limits on webhooks. The lengths are in characters.
const (
	MaxWebhooks    = 20
	MaxURL         = 2000
	MaxDescription = 200
)

// What admins do to webhooks, as the staff's log names it.
const (
	addAction    = "add_webhook"
	editAction   = "edit_webhook"
	rotateAction = "rotate_webhook"
	deleteAction = "delete_webhook"
)

var (
	errURL = fault.New(fault.Invalid, "invalid_webhook_url",
		"Enter a whole address like https://example.com/hooks, without a name and a password in it.").On("url")
	errPrivate = fault.New(fault.Invalid, "private_webhook_url",
		"This is a private address. The site's operator can allow it with PLAZA_FETCH_ALLOW.").On("url")
	errNoEvents = fault.New(fault.Invalid, "no_webhook_events", "Choose at least one event.").On("events")
	errTooMany  = fault.New(fault.Conflict, "too_many_webhooks",
		"A site may have at most {max} webhooks. Delete one first.").With("max", MaxWebhooks)

	edits = limit.Rule{Name: "webhook", Count: 300, Per: 10 * time.Minute}
)

// Change sets the fields that are not nil. With a Version, it applies only to that version.
type Change struct {
	URL, Description *string
	Events           *[]string
	Enabled          *bool
	Version          int64
}

// clean checks and tidies what can be judged without the site.
func (c Change) clean() (Change, error) {
	if c.URL != nil {
		address, err := cleanURL(*c.URL)
		if err != nil {
			return c, err
		}
		c.URL = &address
	}
	if c.Description != nil {
		description, err := text.Line("description", *c.Description, MaxDescription)
		if err != nil {
			return c, err
		}
		c.Description = &description
	}
	if c.Events != nil {
		events, err := cleanEvents(*c.Events)
		if err != nil {
			return c, err
		}
		c.Events = &events
	}
	return c, nil
}

func cleanURL(typed string) (string, error) {
	address := strings.TrimSpace(typed)
	if err := text.Check("url", address, MaxURL); err != nil {
		return "", err
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil ||
		strings.ContainsFunc(address, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }) {
		return "", errURL
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return "", errURL
	}
	return address, nil
}

// cleanEvents puts the names in the order of EventTypes.
func cleanEvents(given []string) ([]string, error) {
	if len(given) == 0 {
		return nil, errNoEvents
	}
	var known []string
	for _, t := range EventTypes() {
		known = append(known, t.Name)
	}
	if slices.ContainsFunc(given, func(name string) bool { return !slices.Contains(known, name) }) {
		return nil, fault.ErrChoice.On("events").With("choices", strings.Join(known, ", "))
	}
	return slices.DeleteFunc(known, func(name string) bool { return !slices.Contains(given, name) }), nil
}

// Host is the part of an address that is safe to show to others than admins. Its path may be a secret.
func Host(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Hostname()
}

func (s *Service) admit(v access.Viewer) error {
	if err := v.RequireAdmin(); err != nil {
		return err
	}
	return s.limits.Admit(edits, v)
}

// Create adds a webhook, and returns it with its secret.
func (s *Service) Create(
	ctx context.Context, v access.Viewer, address, description string, events []string,
) (*Webhook, error) {
	if err := s.admit(v); err != nil {
		return nil, err
	}
	c, err := Change{URL: &address, Description: &description, Events: &events}.clean()
	if err != nil {
		return nil, err
	}
	if s.opts.Client.Refuses(Host(*c.URL)) {
		return nil, errPrivate
	}
	secret, err := newSecret()
	if err != nil {
		return nil, err
	}
	row := store.InsertParams{
		OwnerID: v.ID, URL: *c.URL, Description: *c.Description, Events: strings.Join(*c.Events, " "),
	}
	entry := moderation.Entry{Action: addAction, Detail: Host(row.URL)}
	err = s.of.Moderation.Act(ctx, v, entry, func(tx *db.Tx, e *moderation.Entry) (err error) {
		if err := s.requireRoom(ctx, tx); err != nil {
			return err
		}
		row.ID, row.CreatedAt = tx.NewID(), tx.Now()
		e.TargetID = row.ID
		row.Secrets, err = s.opts.Sealer.Seal(sealLabel(row.ID), secrets{Current: secret})
		if err != nil {
			return err
		}
		if err := store.New(tx).Insert(ctx, row); err != nil {
			return fmt.Errorf("store a webhook: %w", err)
		}
		return s.wanted.Invalidate(ctx, tx, struct{}{})
	})
	if err != nil {
		return nil, err
	}
	return &Webhook{
		ID: row.ID, Owner: v.ID, URL: row.URL, Description: row.Description, Events: *c.Events,
		CreatedAt: db.Time(row.CreatedAt), Version: 1, Secret: secret,
	}, nil
}

// requireRoom locks the first admin's row, so that admins take turns to count.
func (s *Service) requireRoom(ctx context.Context, tx *db.Tx) error {
	admins, err := account.AdminsIn(ctx, tx)
	if len(admins) == 0 {
		return fault.ErrForbidden.Unless(err)
	}
	if err := s.of.Accounts.Lock(ctx, tx, slices.Min(admins)); err != nil {
		return err
	}
	all, err := store.New(tx).All(ctx)
	if err != nil || len(all) >= MaxWebhooks {
		return errTooMany.Unless(err)
	}
	return nil
}

// List returns all the webhooks, the oldest first.
func (s *Service) List(ctx context.Context, v access.Viewer) (all []*Webhook, err error) {
	if err := v.RequireAdmin(); err != nil {
		return nil, err
	}
	rows, err := store.New(s.db).All(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the webhooks: %w", err)
	}
	for _, row := range rows {
		all = append(all, webhookOf(row))
	}
	return all, nil
}

// Get returns one webhook.
func (s *Service) Get(ctx context.Context, v access.Viewer, webhook id.ID) (*Webhook, error) {
	if err := v.RequireAdmin(); err != nil {
		return nil, err
	}
	row, err := store.New(s.db).Get(ctx, webhook)
	if err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	return webhookOf(row), nil
}

// Edit changes a webhook. Whoever gives it another address, or enables it, becomes its admin. What was pending when it
// stopped is then sent.
func (s *Service) Edit(ctx context.Context, v access.Viewer, webhook id.ID, c Change) (*Webhook, error) {
	c, err := c.clean()
	if err != nil {
		return nil, err
	}
	return s.change(ctx, v, webhook, editAction, func(tx *db.Tx, row *store.Webhook) error {
		if err := s.apply(v, c, row); err != nil {
			return err
		}
		err := store.New(tx).Update(ctx, store.UpdateParams{
			ID: row.ID, OwnerID: row.OwnerID, URL: row.URL, Description: row.Description, Events: row.Events,
			Stopped: row.Stopped, FailingSince: row.FailingSince,
		})
		if err != nil {
			return fmt.Errorf("update a webhook: %w", err)
		}
		return s.wake(ctx, tx, *row, tx.Now())
	})
}

func (s *Service) apply(v access.Viewer, c Change, row *store.Webhook) error {
	if c.Version != 0 && c.Version != row.Version {
		return fault.ErrStale
	}
	row.Version++
	if c.URL != nil && *c.URL != row.URL {
		if s.opts.Client.Refuses(Host(*c.URL)) {
			return errPrivate
		}
		row.URL, row.OwnerID, row.FailingSince = *c.URL, v.ID, 0
	}
	if c.Description != nil {
		row.Description = *c.Description
	}
	if c.Events != nil {
		row.Events = strings.Join(*c.Events, " ")
	}
	switch {
	case c.Enabled == nil:
	case *c.Enabled && row.Stopped != "":
		row.Stopped, row.OwnerID, row.FailingSince = "", v.ID, 0
	case !*c.Enabled && row.Stopped == "":
		row.Stopped = ByAdmin
	}
	return nil
}

// Delete removes a webhook with its log.
func (s *Service) Delete(ctx context.Context, v access.Viewer, webhook id.ID) error {
	if _, err := s.Get(ctx, v, webhook); err != nil {
		return err
	}
	if err := s.admit(v); err != nil {
		return err
	}
	// A long queue goes in short transactions first.
	err := s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		return store.New(tx).DeleteDeliveries(ctx, webhook)
	})
	if err != nil {
		return fmt.Errorf("delete a webhook's log: %w", err)
	}
	_, err = s.change(ctx, v, webhook, deleteAction, func(tx *db.Tx, _ *store.Webhook) error {
		return store.New(tx).Delete(ctx, webhook)
	})
	return err
}

// change runs an admin's action on a locked webhook, and returns that as the action has left it.
func (s *Service) change(
	ctx context.Context, v access.Viewer, webhook id.ID, action string, do func(*db.Tx, *store.Webhook) error,
) (*Webhook, error) {
	if err := s.admit(v); err != nil {
		return nil, err
	}
	var row store.Webhook
	entry := moderation.Entry{Action: action, TargetID: webhook}
	err := s.of.Moderation.Act(ctx, v, entry, func(tx *db.Tx, e *moderation.Entry) (err error) {
		row, err = store.New(tx).Lock(ctx, webhook)
		if err != nil {
			return db.OrAbsent(err, fault.ErrNotFound)
		}
		if err := do(tx, &row); err != nil {
			return err
		}
		e.Detail = Host(row.URL)
		return s.wanted.Invalidate(ctx, tx, struct{}{})
	})
	if err != nil {
		return nil, err
	}
	return webhookOf(row), nil
}
