// Package timeline keeps capped lists of what the people whom a member follows have
// done, in bounded memory or in Redis. A timeline is a copy: its reader rebuilds it
// from SQL whenever it is missing.
package timeline

import (
	"cmp"
	"context"
	"slices"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/infra/redis"
)

// Kind is the sort of activity that a timeline holds.
type Kind uint8

// The kinds of activity.
const (
	Posts Kind = iota
	Likes
	Comments
)

// Entry is one act: its time, the post that it concerns, and who did it.
type Entry struct {
	Rank  int64
	ID    id.ID
	Actor id.ID
}

// Key returns the entry's place in a list of posts.
func (e Entry) Key() page.Key { return page.Key{Rank: e.Rank, ID: e.ID} }

// Compare orders entries from the newest down.
func Compare(a, b Entry) int {
	return cmp.Or(page.Compare(a.Key(), b.Key()), cmp.Compare(b.Actor, a.Actor))
}

// After returns the part of an ordered list that follows key.
func After(entries []Entry, key page.Key) []Entry {
	start, _ := slices.BinarySearchFunc(entries, Entry{Rank: key.Rank, ID: key.ID}, Compare)
	return entries[start:]
}

// Owner names a timeline, or the acts of one member that feed timelines.
type Owner struct {
	Member id.ID
	Kind   Kind
}

// Sources are the people behind a timeline, as of one version of its owner's
// follows. Only the acts of Pushed are in it; those of Pulled, who have too
// many followers to push to, its reader fetches.
type Sources struct {
	Version        int64
	Pushed, Pulled []id.ID
}

// Limits bound a Store.
type Limits struct {
	Length   int           // entries in one timeline
	Capacity int           // entries and sources in all of them, if they are in memory
	Idle     time.Duration // how long an unread timeline is kept up
}

// Slice is part of a timeline.
type Slice struct {
	Sources // Pushed is promised only if it is Short

	Entries []Entry
	// Short says that the timeline ended before as many entries as were asked
	// for, though older acts exist.
	Short bool
}

// Store holds the timelines of the members who have read lately. It has no errors of
// its own: one that may have missed an act gives up its timelines.
type Store interface {
	// Read returns up to n entries that follow after, if there is a timeline for
	// this version of the member's follows.
	Read(ctx context.Context, owner Owner, version int64, after page.Key, n int) (Slice, bool)
	// Rebuild starts a timeline, if it can, from the n newest acts of its pushed sources.
	Rebuild(ctx context.Context, owner Owner, sources Sources, newest func(n int) ([]Entry, error)) error
	// Wanted reports for each member whether their acts go to any timeline.
	Wanted(ctx context.Context, kind Kind, actors []id.ID) []bool
	// Push adds an act to the timelines of its actor's followers, once.
	Push(ctx context.Context, kind Kind, e Entry)
	// Retract removes a member's acts on a post from their followers' timelines.
	Retract(ctx context.Context, actor Owner, post id.ID)
	// Discard drops the timelines that a member's acts go to.
	Discard(ctx context.Context, actor Owner)
	// Wipe drops every timeline.
	Wipe()
}

// New returns a store in Redis or, if client is nil, in memory.
func New(client *redis.Client, limits Limits, now func() time.Time) Store {
	if client != nil {
		return &shared{redis: client, limits: limits, now: now}
	}
	return &memory{limits: limits, now: now, timelines: map[Owner]*timeline{}, audiences: map[Owner][]*timeline{}}
}
