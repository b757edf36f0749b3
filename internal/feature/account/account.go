// Package account owns members and their logins: signing up, in and out,
// profiles, and the counts that other features keep on a member.
package account

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/email"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/lang"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
	"plaza/internal/feature"
	"plaza/internal/feature/account/internal/passhash"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/captcha"
	"plaza/internal/infra/db"
	"plaza/internal/infra/keyring"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
	"plaza/internal/infra/mail"
	"plaza/internal/infra/outbox"
)

// Member is what anyone may know of an account.
type Member struct {
	ID          id.ID
	Username    string
	DisplayName string
	Bio         string
	Avatar      id.ID // an upload, or 0 for the generated picture
	Banner      id.ID // likewise
	Links       []string
	Role        access.Role
	Sample      bool // made by the demo, not by a person
	JoinedAt    time.Time
	Counts      Counts
	// FollowsVersion changes whenever the people whom the member follows do.
	FollowsVersion int64
	Verified       bool // they have shown an address or a number to be theirs

	access.AccountStatus
}

// AvatarURL is the address of the member's picture.
func (m *Member) AvatarURL() string {
	if m.Avatar != 0 {
		return site.Media(m.Avatar)
	}
	return site.Avatar(m.ID)
}

// BannerURL is the address of the picture at the top of the member's profile.
func (m *Member) BannerURL() string {
	if m.Banner != 0 {
		return site.Media(m.Banner)
	}
	return site.Banner(m.ID)
}

// Counts are a member's totals: public posts, follows, and likes received.
type Counts struct {
	Posts, Followers, Following, Likes int64
}

// Options are what the service needs beyond other features.
type Options struct {
	BaseURL string // for links in mail, and as the issuer of access tokens
	Mail    *mail.Queue
	// SendsMail and SendsSMS say whether mail and text messages are really delivered.
	SendsMail, SendsSMS bool
	Captcha             string // when to ask for one
	Captchas            *captcha.Captchas
	Providers           []Provider
	Sealer              *keyring.Sealer
	// Tickets seals the state that a client keeps between sign-in steps. Unlike Sealer's, its key is in no backup.
	Tickets    *keyring.Sealer
	CodeSecret []byte
	Log        *slog.Logger
}

// Service is the account feature.
type Service struct {
	opts    Options
	policy  *policy.Service
	filter  *filter.Service
	db      *db.DB
	outbox  *outbox.Outbox
	limits  *limit.Limiter
	hub     *live.Hub
	strings *lang.Catalog
	hasher  *passhash.Hasher
	signer  *signer

	beforeDeletion    []func(context.Context, *db.Tx, id.ID) error
	beforeEmailChange []func(context.Context, *db.Tx, id.ID, email.Address) error

	members cache.Cache[id.ID, *Member]
	names   cache.Cache[string, id.ID] // by username key
	logins  cache.Cache[id.ID, *store.LoginRow]
	apiKeys cache.Cache[id.ID, *store.APIKeyRow]

	recording sync.Map // the ids of the API keys whose last use is being stored
}

var secretTables = []string{"activations", "authenticators", "logins", "recovery_codes", "reset_links"}

// New returns the service.
func New(d feature.Deps, keys *keyring.Ring, site *policy.Service, rules *filter.Service, opts Options) *Service {
	s := &Service{
		db: d.DB, outbox: d.Outbox, limits: d.Limits, hub: d.Live, strings: d.Strings, policy: site, filter: rules,
		opts: opts, hasher: passhash.New(), signer: newSigner(keys, d.Caches, opts.BaseURL),
	}
	s.members = cache.New(d.Caches, cache.Spec[id.ID, *Member]{
		Name: "members", Capacity: 20_000, Shared: true, Load: s.loadMembers,
	})
	s.names = cache.New(d.Caches, cache.Spec[string, id.ID]{
		Name: "usernames", Capacity: 20_000, Shared: true, Load: cache.Each(store.New(d.DB).MemberIDByUsername),
	})
	s.logins = cache.New(d.Caches, cache.Spec[id.ID, *store.LoginRow]{
		Name: "logins", Capacity: 50_000, Shared: true, Load: cache.Each(s.loadLogin),
	})
	s.apiKeys = cache.New(d.Caches, cache.Spec[id.ID, *store.APIKeyRow]{
		Name: "api-keys", Capacity: 10_000, Shared: true, Load: cache.Each(s.loadAPIKey),
	})
	outbox.Subscribe(d.Outbox, outbox.Notification, "account.bans", s.awaitEndOfBans)
	d.Outbox.Every(outbox.Bulk, "expire-logins", time.Hour, s.expire)

	d.Takeout.Register(s.exportProfile, "members")
	d.Takeout.Register(takeout.Rows("security-log.json", store.New(d.DB).ExportSecurityEvents), "security_events")
	d.Takeout.Register(s.exportProviders, "identities")
	d.Takeout.Register(s.exportAPIKeys, "api_keys")
	d.Takeout.Omit("they hold secrets for signing in", secretTables...)
	d.Erasure.Erased(append(secretTables, "api_keys", "identities", "security_events")...) // by Remove
	d.Erasure.Retained("members", "id",
		"username || display_name || bio = '' AND coalesce(email, phone, password_hash) IS NULL")
	return s
}

// Sends reports whether the site can really reach people by mail, and by text message.
func (s *Service) Sends() (mail, sms bool) { return s.opts.SendsMail, s.opts.SendsSMS }

// Members returns one member per id, nil where there is none or they are hidden. That is
// what takes all that a banned or deleted member has written off every surface.
func (s *Service) Members(ctx context.Context, ids []id.ID) ([]*Member, error) {
	members, err := s.members.GetMany(ctx, ids)
	if err != nil {
		return nil, err
	}
	for i, m := range members {
		if s.hides(m) {
			members[i] = nil
		}
	}
	return members, nil
}

// Everyone is Members with the hidden ones, for orders and for staff. A deleted member has no name.
func (s *Service) Everyone(ctx context.Context, ids []id.ID) ([]*Member, error) {
	return s.members.GetMany(ctx, ids)
}

// Member returns the member with an id.
func (s *Service) Member(ctx context.Context, member id.ID) (*Member, error) {
	m, err := s.members.Get(ctx, member)
	if err == nil && s.hides(m) {
		return nil, fault.ErrNotFound
	}
	return m, err
}

// ReadAfresh makes this node's next read of a member come from SQL.
func (s *Service) ReadAfresh(member id.ID) { s.members.InvalidateLocal(member) }

// Find returns the member with a username, in any case or width.
func (s *Service) Find(ctx context.Context, username string) (*Member, error) {
	m, err := s.FindAnyone(ctx, username)
	if err == nil && s.hides(m) {
		return nil, fault.ErrNotFound
	}
	return m, err
}

// FindAnyone is Find with the hidden members.
func (s *Service) FindAnyone(ctx context.Context, username string) (*Member, error) {
	name, err := text.ParseUsername(username)
	if err != nil {
		return nil, fault.ErrNotFound
	}
	member, err := s.names.Get(ctx, name.Key())
	if err != nil {
		return nil, err
	}
	m, err := s.members.Get(ctx, member)
	if m == nil {
		return nil, fault.ErrNotFound.Unless(err)
	}
	return m, nil
}

// HiddenIn asks the database, not the cache, whether a member is hidden.
func HiddenIn(ctx context.Context, q db.Querier, member id.ID, now int64) (bool, error) {
	row, err := store.New(q).AccountStatus(ctx, member)
	if err != nil {
		return true, db.OrAbsent(err, nil)
	}
	return access.AccountStatus(row).Hidden(now), nil
}

// AdminsIn asks the database who the admins are.
func AdminsIn(ctx context.Context, q db.Querier) ([]id.ID, error) {
	admins, err := store.New(q).Admins(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the admins: %w", err)
	}
	return admins, nil
}

// Any reports whether the site has a member at all.
func (s *Service) Any(ctx context.Context) (bool, error) {
	return store.New(s.db).AnyMember(ctx)
}

// AddCounts changes a member's counts, in the transaction that adds or removes what is counted.
func (s *Service) AddCounts(ctx context.Context, tx *db.Tx, member id.ID, by Counts) error {
	if by == (Counts{}) {
		return nil
	}
	err := store.New(tx).AddCounts(ctx, store.AddCountsParams{
		ID: member, Posts: by.Posts, Followers: by.Followers, Following: by.Following, Likes: by.Likes,
		FollowsChanged: max(by.Following, -by.Following),
	})
	if err != nil {
		return fmt.Errorf("update the counts: %w", err)
	}
	return s.members.Invalidate(ctx, tx, member)
}

// Repair returns a function that corrects the one count that pick sets.
func (s *Service) Repair(pick func(by int64) Counts) func(context.Context, id.ID, int64) error {
	return func(ctx context.Context, member id.ID, by int64) error {
		return s.db.Write(ctx, func(tx *db.Tx) error { return s.AddCounts(ctx, tx, member, pick(by)) })
	}
}

// LockPair locks two members' rows in a fixed order, which prevents deadlocks.
func (s *Service) LockPair(ctx context.Context, tx *db.Tx, a, b id.ID) error {
	if err := s.Lock(ctx, tx, min(a, b)); err != nil {
		return err
	}
	return s.Lock(ctx, tx, max(a, b))
}

// Lock locks a member's row until tx ends.
func (s *Service) Lock(ctx context.Context, tx *db.Tx, member id.ID) error {
	_, err := store.New(tx).LockMember(ctx, member)
	return db.OrAbsent(err, fault.ErrNotFound)
}

func (s *Service) loadMembers(ctx context.Context, ids []id.ID) (map[id.ID]*Member, error) {
	rows, err := store.New(s.db).Members(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read members: %w", err)
	}
	members := make(map[id.ID]*Member, len(rows))
	for _, r := range rows {
		m := memberOf(r)
		members[r.ID] = m
		if r.Moderation != "" {
			m.DisplayName, m.Bio, m.Links, m.Avatar, m.Banner = m.Username, "", nil, 0, 0
		}
	}
	return members, nil
}

func memberOf(r store.Member) *Member {
	return &Member{
		ID: r.ID, Username: r.Username, DisplayName: r.DisplayName, Bio: r.Bio, Avatar: r.AvatarID,
		Banner: r.BannerID, Links: strings.Fields(r.Links),
		Role: r.Role, Sample: r.Sample, JoinedAt: db.Time(r.CreatedAt), FollowsVersion: r.FollowsVersion,
		Counts: Counts{
			Posts: r.PostCount, Followers: r.FollowerCount, Following: r.FollowingCount, Likes: r.LikeCount,
		},
		Verified: r.EmailVerified || r.Phone.Valid,
		AccountStatus: access.AccountStatus{
			Activated: r.Activated, Approved: r.Approved, Deleted: r.Deleted, BannedUntil: r.BannedUntil,
		},
	}
}

func (s *Service) hides(m *Member) bool {
	return m == nil || m.Hidden(s.db.Now().UnixMilli())
}
