// Package social owns follows and blocks, and so how one member looks to another.
package social

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/audit"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/social/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/outbox"
)

// The kinds of relation, as stored.
const (
	follow = "follow"
	block  = "block"
)

// Person is a member as the viewer sees them.
type Person struct {
	*account.Member

	Relation access.Relation
}

// Sight says how much of the person's profile the viewer gets.
func (p *Person) Sight(v access.Viewer) access.Sight {
	return access.Profile{Member: p.ID}.Sight(v, p.Relation)
}

// Service is the social feature.
type Service struct {
	db       *db.DB
	outbox   *outbox.Outbox
	limits   *limit.Limiter
	cursors  *page.Codec
	accounts *account.Service

	relations    cache.Cache[pair, access.Relation]
	relationSets cache.Cache[id.ID, *relationSet]
}

type pair struct{ Viewer, Other id.ID }

// New returns the service.
func New(d feature.Deps, accounts *account.Service) *Service {
	s := &Service{db: d.DB, outbox: d.Outbox, limits: d.Limits, cursors: d.Cursors, accounts: accounts}
	s.relations = cache.New(d.Caches, cache.Spec[pair, access.Relation]{
		Name: "relations", Capacity: 50_000, Load: s.queryRelations,
	})
	s.relationSets = cache.New(d.Caches, cache.Spec[id.ID, *relationSet]{
		Name: "circles", Tracked: true, Shared: true, Load: cache.Each(s.loadRelationSet),
		Capacity: 4 << 20, Weigh: (*relationSet).bytes,
	})

	q := store.New(d.DB)
	d.Takeout.Register(takeout.Rows("relations.json", q.ExportRelations), "relations")
	d.Erasure.Register("social.erase", s.eraseMember, "relations")
	d.Checks.Register(audit.Count("followers of member", q.WrongFollowerCounts,
		accounts.Repair(func(by int64) account.Counts { return account.Counts{Followers: by} })))
	d.Checks.Register(audit.Count("follows by member", q.WrongFollowingCounts,
		accounts.Repair(func(by int64) account.Counts { return account.Counts{Following: by} })))
	return s
}

// People returns one person per id, as far as the viewer may see them. For one who is hidden, Member is nil.
func (s *Service) People(ctx context.Context, v access.Viewer, ids []id.ID) ([]Person, error) {
	people, err := s.Everyone(ctx, v, ids)
	if err != nil {
		return nil, err
	}
	for i, p := range people {
		switch (access.Profile{Member: ids[i]}).Sight(v, p.Relation) {
		case access.Hidden:
			people[i].Member = nil
		case access.Teaser:
			bare := *p.Member
			bare.Bio, bare.Links, bare.Banner = "", nil, 0
			people[i].Member = &bare
		case access.Whole:
		}
	}
	return people, nil
}

// Everyone is People before any rule is applied, for a caller that asks the rule of its own content.
func (s *Service) Everyone(ctx context.Context, v access.Viewer, ids []id.ID) ([]Person, error) {
	members, err := s.accounts.Everyone(ctx, ids)
	if err != nil {
		return nil, err
	}
	people := make([]Person, len(ids))
	if v.SignedIn() {
		relations, err := s.relationsTo(ctx, v.ID, ids)
		if err != nil {
			return nil, err
		}
		for i, rel := range relations {
			people[i].Relation = rel
		}
	}
	now := s.db.Now().UnixMilli()
	for i, m := range members {
		people[i].Member = m
		people[i].Relation.Hidden = m == nil || m.Hidden(now)
	}
	return people, nil
}

// Find returns the person with a username. Across a block the name and counts
// stay visible, so that it can be lifted or returned, but nothing they wrote.
func (s *Service) Find(ctx context.Context, v access.Viewer, username string) (*Person, error) {
	return s.find(ctx, v, username, s.People)
}

// FindAnyone is to Find what Everyone is to People.
func (s *Service) FindAnyone(ctx context.Context, v access.Viewer, username string) (*Person, error) {
	return s.find(ctx, v, username, s.Everyone)
}

func (s *Service) find(ctx context.Context, v access.Viewer, username string,
	load func(context.Context, access.Viewer, []id.ID) ([]Person, error),
) (*Person, error) {
	member, err := s.accounts.FindAnyone(ctx, username)
	if err != nil {
		return nil, err
	}
	people, err := load(ctx, v, []id.ID{member.ID})
	if err != nil {
		return nil, err
	}
	if people[0].Member == nil {
		return nil, fault.ErrNotFound
	}
	return &people[0], nil
}

// RelationIn reads the viewer's relation to another member from the database,
// not the cache, for a write that depends on it.
func RelationIn(ctx context.Context, q db.Querier, viewer, other id.ID) (rel access.Relation, err error) {
	if viewer == other {
		return rel, nil
	}
	rows, err := store.New(q).Relation(ctx, store.RelationParams{Viewer: viewer, Other: other})
	if err != nil {
		return access.Relation{}, fmt.Errorf("read relation: %w", err)
	}
	for _, row := range rows {
		rel = with(rel, viewer, row)
	}
	return rel, nil
}

// WholeRelationIn is RelationIn with whether the other member is hidden, which costs a second query.
func WholeRelationIn(ctx context.Context, tx *db.Tx, viewer, other id.ID) (access.Relation, error) {
	rel, err := RelationIn(ctx, tx, viewer, other)
	if err != nil {
		return rel, err
	}
	rel.Hidden, err = account.HiddenIn(ctx, tx, other, tx.Now())
	return rel, err
}

// Tie is a stored follow or block by one member of another. The zero value is none.
type Tie struct {
	Kind     string
	Approved bool
}

// RelationOf is for a write that has read the viewer's tie to another member, and theirs back, along with
// something else. That saves the one writer a statement.
func RelationOf(given, got Tie) access.Relation {
	return withGot(withGiven(access.Relation{}, given), got)
}

func withGiven(rel access.Relation, t Tie) access.Relation {
	rel.Following, rel.ApprovedBy, rel.Blocking = t.Kind == follow, t.Kind == follow && t.Approved, t.Kind == block
	return rel
}

func withGot(rel access.Relation, t Tie) access.Relation {
	rel.FollowedBy, rel.Approving, rel.BlockedBy = t.Kind == follow, t.Kind == follow && t.Approved, t.Kind == block
	return rel
}

// with adds a stored row to the viewer's relation.
func with(rel access.Relation, viewer id.ID, row store.RelationRow) access.Relation {
	if row.MemberID == viewer {
		return withGiven(rel, Tie{row.Kind, row.Approved})
	}
	return withGot(rel, Tie{row.Kind, row.Approved})
}

func (s *Service) queryRelations(ctx context.Context, pairs []pair) (map[pair]access.Relation, error) {
	viewer := pairs[0].Viewer
	if len(pairs) == 1 {
		rel, err := RelationIn(ctx, s.db, viewer, pairs[0].Other)
		return map[pair]access.Relation{pairs[0]: rel}, err
	}
	others := id.Map(pairs, func(p pair) id.ID { return p.Other })
	rows, err := store.New(s.db).Relations(ctx, store.RelationsParams{Viewer: viewer, IDs: others})
	if err != nil {
		return nil, fmt.Errorf("read relations: %w", err)
	}
	relations := make(map[pair]access.Relation, len(rows))
	for _, row := range rows {
		outgoing := row.MemberID == viewer
		p := pair{viewer, row.MemberID}
		if outgoing {
			p.Other = row.OtherID
		}
		relations[p] = with(relations[p], viewer, store.RelationRow(row))
	}
	return relations, nil
}
