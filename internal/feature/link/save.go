package link

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"plaza/internal/core/agent"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/traffic"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/infra/db"
)

// Saving has two steps. Every period, the clicks are appended as a few rows, which is
// cheap and makes them safe. Those rows are then counted into each link's day: at once
// on a quiet site, and on a busy one a tenth at a time, so that a link's row is
// written once for many clicks.
const (
	// SavePeriod is how often clicks are saved, and so the most that a crash loses.
	SavePeriod = time.Second

	shards      = 128
	quietClicks = 500
	busyShards  = shards / 10

	clickBytes = 8 + 4 + 4
)

// saver is what one saving leaves for the next.
type saver struct {
	mu      sync.Mutex
	agents  agent.Cache
	next    int64 // the shard whose turn it is
	settled bool  // nothing was left to count
}

// batch is one shard's clicks. Its JSON is stored.
type batch struct {
	Kinds []kind `json:"kinds"`
	// Clicks has for each its link, the hash of its visitor, and its index in Kinds.
	Clicks []byte `json:"clicks"`

	index map[kind]uint32
}

// kind is all that is kept of a click besides its link and visitor.
type kind struct {
	Day      int64  `json:"d"`
	Bot      bool   `json:"x,omitempty"`
	Referrer string `json:"r,omitempty"`
	Device   string `json:"v,omitempty"`
	Browser  string `json:"b,omitempty"`
	Country  string `json:"c,omitempty"`
}

// SaveClicks writes out the clicks that have gathered. If it fails, they wait for the next call.
func (s *Service) SaveClicks(ctx context.Context) error {
	s.saver.mu.Lock()
	defer s.saver.mu.Unlock()
	clicks := s.clicks.Take()
	if len(clicks) > 0 {
		s.saver.settled = false
		if err := s.append(ctx, clicks, nil); err != nil {
			s.clicks.Add(clicks...)
			return err
		}
	}
	if s.saver.settled {
		return nil
	}
	pending, err := store.New(s.db).PendingShards(ctx)
	if err != nil {
		return fmt.Errorf("read pending shards: %w", err)
	}
	s.saver.settled = len(pending) == 0
	if len(clicks) > quietClicks {
		turn := s.saver.next
		slices.SortFunc(pending, func(a, b int64) int {
			return cmp.Compare((a-turn+shards)%shards, (b-turn+shards)%shards)
		})
		pending = pending[:min(len(pending), busyShards)]
	}
	for _, shard := range pending {
		err := s.db.Write(ctx, func(tx *db.Tx) error {
			_, err := count(ctx, store.New(tx), shard)
			return err
		})
		if err != nil {
			return err
		}
		s.saver.next = (shard + 1) % shards
	}
	return nil
}

// append stores clicks as batches. then, if given, gets their shards in the same transaction.
func (s *Service) append(ctx context.Context, clicks []click, then func(tx *db.Tx, saved []int64) error) (err error) {
	var batches [shards]batch
	var scratch []byte
	salts := map[int64][]byte{}
	for _, c := range clicks {
		if salts[c.day] == nil {
			salts[c.day], err = s.salt(ctx, c.day)
			if err != nil {
				return err
			}
		}
		// The link is hashed too, so that nobody can be followed from one to another.
		address := c.address.As16()
		scratch = binary.BigEndian.AppendUint64(append(scratch[:0], salts[c.day]...), uint64(c.link))
		scratch = append(append(scratch, address[:]...), c.userAgent...)
		visitor := sha256.Sum256(scratch)
		batches[shardOf(c.link)].add(c.link, visitor[:4], s.saver.kindOf(c))
	}
	var rows []store.InsertBatchParams
	var saved []int64
	for shard, b := range batches {
		if len(b.Clicks) > 0 {
			encoded, err := json.Marshal(b)
			if err != nil {
				return err
			}
			rows = append(rows, store.InsertBatchParams{Shard: int64(shard), Clicks: string(encoded)})
			saved = append(saved, int64(shard))
		}
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		for _, row := range rows {
			row.ID = tx.NewID()
			if err := store.New(tx).InsertBatch(ctx, row); err != nil {
				return fmt.Errorf("insert batch: %w", err)
			}
		}
		if then == nil {
			return nil
		}
		return then(tx, saved)
	})
}

// shardOf scatters ids, whose low bits are mostly alike.
func shardOf(link id.ID) uint64 { return (uint64(link) * 0x9E3779B97F4A7C15 >> 32) % shards }

func (b *batch) add(link id.ID, visitor []byte, k kind) {
	i, known := b.index[k]
	if !known {
		if b.index == nil {
			b.index = map[kind]uint32{}
		}
		i = uint32(len(b.Kinds))
		b.index[k], b.Kinds = i, append(b.Kinds, k)
	}
	b.Clicks = binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint64(b.Clicks, uint64(link)), visitor...),
		i)
}

func (s *saver) kindOf(c click) kind {
	a := s.agents.Parse(c.userAgent)
	if c.bot || a.Bot && !c.person {
		return kind{Day: c.day, Bot: true}
	}
	k := kind{Day: c.day, Device: a.Device, Browser: a.Browser, Referrer: traffic.Source(c.referrer)}
	k.Device, k.Browser = cmp.Or(k.Device, traffic.Other), cmp.Or(k.Browser, traffic.Other)
	if country := strings.ToUpper(c.country); country != "XX" && consistsOf(country, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") {
		k.Country = country
	}
	return k
}

func consistsOf(s, characters string) bool { return strings.Trim(s, characters) == "" }

// salt returns a day's salt, which all nodes share, and makes it if it is the first to ask.
func (s *Service) salt(ctx context.Context, day int64) ([]byte, error) {
	if salt, err := store.New(s.db).Salt(ctx, day); !db.IsAbsent(err) {
		return salt, err
	}
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		return store.New(tx).InsertSalt(ctx, store.InsertSaltParams{Day: day, Salt: []byte(rand.Text())})
	})
	if err != nil {
		return nil, err
	}
	return store.New(s.db).Salt(ctx, day)
}

// turns is in how many periods every shard of a busy site is counted.
const turns = shards / busyShards

// HandOverClicks is SaveClicks for a node that leaves the counting to workers.
// The clicks stay in SQL, and an event in the same commit names their shards.
func (s *Service) HandOverClicks(ctx context.Context) error {
	s.saver.mu.Lock()
	defer s.saver.mu.Unlock()
	clicks := s.clicks.Take()
	if len(clicks) == 0 {
		return nil
	}
	err := s.append(ctx, clicks, func(tx *db.Tx, saved []int64) error {
		if len(clicks) <= quietClicks {
			return s.outbox.Emit(ctx, tx, event.ClicksSaved{Shards: saved})
		}
		return s.emitInTurns(ctx, tx, saved)
	})
	if err != nil {
		s.clicks.Add(clicks...)
	}
	return err
}

// emitInTurns makes each shard due at its next turn. Turns go by the clock, so
// the events of all nodes for one shard come due together and share one counting.
func (s *Service) emitInTurns(ctx context.Context, tx *db.Tx, saved []int64) error {
	period := SavePeriod.Milliseconds()
	next := tx.Now()/period + 1
	for turn := next; turn < next+turns; turn++ {
		due := slices.DeleteFunc(slices.Clone(saved), func(shard int64) bool { return shard%turns != turn%turns })
		if len(due) == 0 {
			continue
		}
		if err := s.outbox.EmitAt(ctx, tx, event.ClicksSaved{Shards: due}, time.UnixMilli(turn*period)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) countSaved(ctx context.Context, events []event.ClicksSaved) error {
	var due []int64
	for _, e := range events {
		due = append(due, e.Shards...)
	}
	slices.Sort(due)
	for _, shard := range slices.Compact(due) {
		err := s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) { return count(ctx, store.New(tx), shard) })
		if err != nil {
			return err
		}
	}
	return nil
}
