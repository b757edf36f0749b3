package timeline

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/infra/redis"
)

// shared is the store of a cluster. A timeline there lasts for Limits.Idle from when
// it was built, so that it never outlives its place in its sources' audiences.
type shared struct {
	redis  *redis.Client
	limits Limits
	now    func() time.Time
}

// stamp is what a timeline must carry to be read.
func (s *shared) stamp(version int64) (string, bool) {
	epoch, ok := s.redis.Epoch()
	return fmt.Sprintf("%s %d %d", epoch, version, s.limits.Length), ok
}

func (s *shared) keys(member string, kind Kind) []string {
	name := s.redis.Key(fmt.Sprintf("timeline:{%s:%d}", member, kind))
	return []string{name, name + ":entries"}
}

func (s *shared) audience(actor Owner) []string {
	return []string{s.redis.Key(fmt.Sprintf("audience:%s:%d", actor.Member, actor.Kind))}
}

func (s *shared) Read(ctx context.Context, owner Owner, version int64, after page.Key, n int) (Slice, bool) {
	stamp, ok := s.stamp(version)
	if !ok {
		return Slice{}, false
	}
	replies, err := s.redis.Run(ctx, read, redis.Call{
		Keys: s.keys(owner.Member.String(), owner.Kind),
		Args: []string{stamp, encode(Entry{Rank: after.Rank, ID: after.ID}), strconv.Itoa(n)},
	})
	if err != nil || len(replies[0]) == 0 {
		return Slice{}, false
	}
	reply := replies[0]
	slice := Slice{
		Sources: Sources{Version: version, Pushed: splitIDs(reply[1]), Pulled: splitIDs(reply[2])},
		Short:   reply[0] == "short",
	}
	for _, member := range reply[3:] {
		e, ok := decode(member)
		if !ok {
			return Slice{}, false
		}
		slice.Entries = append(slice.Entries, e)
	}
	return slice, true
}

// Rebuild opens the timeline to pushes before it reads SQL, so no act falls between the two.
func (s *shared) Rebuild(ctx context.Context, owner Owner, sources Sources, newest func(int) ([]Entry, error)) error {
	stamp, ok := s.stamp(sources.Version)
	builder := rand.Text()
	if !ok || !s.begin(ctx, owner, sources, builder) {
		return nil
	}
	entries, err := newest(s.limits.Length + 1)
	if err != nil {
		return err
	}
	args := []string{strconv.Itoa(s.limits.Length), builder, stamp, strconv.FormatInt(s.limits.Idle.Milliseconds(), 10)}
	for _, e := range entries {
		args = append(args, encode(e))
	}
	// else it stays unreadable
	_, _ = s.redis.Run(ctx, finish, redis.Call{Keys: s.keys(owner.Member.String(), owner.Kind), Args: args})
	return nil
}

func (s *shared) begin(ctx context.Context, owner Owner, sources Sources, builder string) bool {
	reader, life := owner.Member.String(), s.limits.Idle+time.Minute
	_, err := s.redis.Run(ctx, begin, redis.Call{
		Keys: s.keys(reader, owner.Kind), Args: []string{builder, joinIDs(sources.Pushed), joinIDs(sources.Pulled)},
	})
	if err != nil {
		return false
	}
	args := []string{reader, strconv.FormatInt(s.now().UnixMilli(), 10), strconv.FormatInt(life.Milliseconds(), 10)}
	calls := make([]redis.Call, len(sources.Pushed))
	for i, source := range sources.Pushed {
		calls[i] = redis.Call{Keys: s.audience(Owner{source, owner.Kind}), Args: args}
	}
	_, err = s.redis.Run(ctx, join, calls...)
	return err == nil
}

func (s *shared) Wanted(ctx context.Context, kind Kind, actors []id.ID) []bool {
	calls := make([]redis.Call, len(actors))
	for i, actor := range actors {
		calls[i] = redis.Call{Keys: s.audience(Owner{actor, kind}), Args: []string{"0"}}
	}
	wanted := make([]bool, len(actors))
	for i, readers := range s.redis.Update(ctx, listAudience, calls...) {
		wanted[i] = len(readers) > 0
	}
	return wanted
}

func (s *shared) Push(ctx context.Context, kind Kind, e Entry) {
	s.runOnAudience(ctx, Owner{e.Actor, kind}, push, encode(e))
}

func (s *shared) Retract(ctx context.Context, actor Owner, post id.ID) {
	s.runOnAudience(ctx, actor, retract, encode(Entry{ID: post, Actor: actor.Member})[digits:])
}

func (s *shared) Discard(ctx context.Context, actor Owner) { s.runOnAudience(ctx, actor, discard, "") }

func (s *shared) Wipe() { s.redis.InvalidateAll() }

// runOnAudience runs a script on each timeline that a member's acts go to.
func (s *shared) runOnAudience(ctx context.Context, actor Owner, script redis.Script, what string) {
	args := []string{strconv.Itoa(s.limits.Length), joinIDs([]id.ID{actor.Member}), what}
	for _, readers := range s.redis.Update(ctx, listAudience, redis.Call{
		Keys: s.audience(actor), Args: []string{"-1"},
	}) {
		calls := make([]redis.Call, len(readers))
		for i, reader := range readers {
			calls[i] = redis.Call{Keys: s.keys(reader, actor.Kind), Args: args}
		}
		s.redis.Update(ctx, script, calls...)
	}
}

// digits is the length of each of an encoded entry's three numbers.
const digits = 16

// encode makes entries sort as text does, since a score would round their numbers.
func encode(e Entry) string {
	return fmt.Sprintf("%016x%016x%016x", uint64(e.Rank)^1<<63, int64(e.ID), int64(e.Actor))
}

func decode(member string) (e Entry, ok bool) {
	var numbers [3]uint64
	if len(member) != len(numbers)*digits {
		return e, false
	}
	for i := range numbers {
		n, err := strconv.ParseUint(member[i*digits:][:digits], 16, 64)
		if err != nil {
			return e, false
		}
		numbers[i] = n
	}
	return Entry{Rank: int64(numbers[0] ^ 1<<63), ID: id.ID(numbers[1]), Actor: id.ID(numbers[2])}, true
}

// joinIDs puts a space on both sides of each id, so that a script can search for one.
func joinIDs(ids []id.ID) string {
	joined := []byte{' '}
	for _, each := range ids {
		joined = append(strconv.AppendInt(joined, int64(each), 10), ' ')
	}
	return string(joined)
}

func splitIDs(joined string) (ids []id.ID) {
	for each := range strings.FieldsSeq(joined) {
		ids = append(ids, id.OrNone(each))
	}
	return ids
}
