// Package account owns members and their logins: signing up, in and out,
// profiles, and the counts that other features keep on a member.
package account

import (
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/keyring"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
	"plaza/internal/infra/outbox"
)

// Member is what anyone may know of an account.
type Member struct {
	ID          id.ID
	Username    string
	DisplayName string
	Bio         string
	Avatar      id.ID // an upload, or 0 for the generated picture
	Role        access.Role
	Sample      bool // made by the demo, not by a person
	JoinedAt    time.Time
	Counts      Counts
	// FollowsVersion changes whenever the people whom the member follows do.
	FollowsVersion int64
}

// AvatarURL is the address of the member's picture.
func (m *Member) AvatarURL() string {
	if m.Avatar != 0 {
		return site.Media(m.Avatar)
	}
	return site.Avatar(m.ID)
}

// Counts are a member's totals: public posts, follows, and likes received.
type Counts struct {
	Posts, Followers, Following, Likes int64
}

// Service is the account feature.
type Service struct {
	db     *db.DB
	outbox *outbox.Outbox
	limits *limit.Limiter
	hub    *live.Hub
	hasher *hasher
	signer *signer

	members *cache.Cache[id.ID, *Member]
	names   *cache.Cache[string, id.ID] // by username key
	logins  *cache.Cache[id.ID, *store.LoginRow]
}

// New returns the service. Issuer is the site's address, for access tokens.
func New(database *db.DB, events *outbox.Outbox, caches *cache.Group, limits *limit.Limiter, hub *live.Hub, keys *keyring.Ring, issuer string) *Service {
	s := &Service{
		db: database, outbox: events, limits: limits, hub: hub,
		hasher: newHasher(),
		signer: newSigner(keys, caches, issuer),
	}
	s.members = cache.New(caches, cache.Spec[id.ID, *Member]{Name: "members", Capacity: 20_000, Load: s.loadMembers})
	s.names = cache.New(caches, cache.Spec[string, id.ID]{
		Name: "usernames", Capacity: 20_000, Load: cache.Each(store.New(database).MemberIDByUsername),
	})
	s.logins = cache.New(caches, cache.Spec[id.ID, *store.LoginRow]{Name: "logins", Capacity: 50_000, Load: cache.Each(s.loadLogin)})
	events.Every("expire-logins", time.Hour, s.expire)
	return s
}

// Members returns one member per id, nil where there is none.
func (s *Service) Members(ctx context.Context, ids []id.ID) ([]*Member, error) {
	return s.members.GetMany(ctx, ids)
}

// Member returns the member with an id.
func (s *Service) Member(ctx context.Context, member id.ID) (*Member, error) {
	m, err := s.members.Get(ctx, member)
	if m == nil && err == nil {
		return nil, fault.ErrNotFound
	}
	return m, err
}

// Find returns the member with a username, in any case or width.
func (s *Service) Find(ctx context.Context, username string) (*Member, error) {
	name, err := text.ParseUsername(username)
	if err != nil {
		return nil, fault.ErrNotFound
	}
	member, err := s.names.Get(ctx, name.Key())
	if err != nil {
		return nil, err
	}
	return s.Member(ctx, member)
}

// Any reports whether the site has a member at all.
func (s *Service) Any(ctx context.Context) (bool, error) {
	return store.New(s.db).AnyMember(ctx)
}

// AddCounts changes a member's counts, in the transaction of the fact itself.
func (s *Service) AddCounts(ctx context.Context, tx *db.Tx, member id.ID, by Counts) error {
	if by == (Counts{}) {
		return nil
	}
	err := store.New(tx).AddCounts(ctx, store.AddCountsParams{
		ID: member, Posts: by.Posts, Followers: by.Followers, Following: by.Following, Likes: by.Likes,
		FollowsChanged: max(by.Following, -by.Following),
	})
	if err != nil {
		return err
	}
	return s.members.Forget(ctx, tx, member)
}

// Repair returns a function that corrects the one count that pick sets.
func (s *Service) Repair(pick func(by int64) Counts) func(context.Context, id.ID, int64) error {
	return func(ctx context.Context, member id.ID, by int64) error {
		return s.db.Write(ctx, func(tx *db.Tx) error { return s.AddCounts(ctx, tx, member, pick(by)) })
	}
}

// LockPair makes transactions about the same two members take turns.
func (s *Service) LockPair(ctx context.Context, tx *db.Tx, a, b id.ID) error {
	if err := s.Lock(ctx, tx, min(a, b)); err != nil {
		return err
	}
	return s.Lock(ctx, tx, max(a, b))
}

// Lock makes transactions about a member take turns.
func (s *Service) Lock(ctx context.Context, tx *db.Tx, member id.ID) error {
	_, err := store.New(tx).LockMember(ctx, member)
	return db.OrAbsent(err, fault.ErrNotFound)
}

func (s *Service) loadMembers(ctx context.Context, ids []id.ID) (map[id.ID]*Member, error) {
	rows, err := store.New(s.db).Members(ctx, ids)
	members := make(map[id.ID]*Member, len(rows))
	for _, r := range rows {
		members[r.ID] = &Member{
			ID: r.ID, Username: r.Username, DisplayName: r.DisplayName, Bio: r.Bio, Avatar: r.AvatarID,
			Role: r.Role, Sample: r.Sample, JoinedAt: db.Time(r.CreatedAt), FollowsVersion: r.FollowsVersion,
			Counts: Counts{Posts: r.PostCount, Followers: r.FollowerCount, Following: r.FollowingCount, Likes: r.LikeCount},
		}
	}
	return members, err
}
