package cache

import (
	"context"
	"crypto/rand"
	"encoding"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"plaza/internal/infra/redis"
)

const (
	// sharedFor bounds the memory of Redis, and not staleness: a lost invalidation ends the epoch.
	sharedFor       = 30 * time.Minute
	sharedAbsentFor = 10 * time.Second
	// leaseFor is how long one node may take to load a key before another tries.
	leaseFor = 2 * time.Second
	// Those who wait for it ask again after 2 ms, doubling up to this, and then load for themselves.
	longestWait = 128 * time.Millisecond
	leaseMark   = "?"
)

// A key holds a value or a lease to load it. Invalidating deletes either, and a value
// is stored only if its own lease is still there, so one that was loaded before a change cannot outlive it.
var (
	// ARGV: what the caller has found to be unusable, a lease, and its life.
	getOrLease = redis.NewScript(`
		local held = redis.pcall('GET', KEYS[1])
		if type(held) == 'string' and held ~= ARGV[1] then return {held} end
		redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
		return {ARGV[2]}`)
	// ARGV: the lease, the value, and its life.
	setIfLeased = redis.NewScript(`
		if redis.pcall('GET', KEYS[1]) == ARGV[1] then redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) end`)
	remove = redis.NewScript(`redis.call('DEL', KEYS[1])`)
)

// shared is a cache's second level, in Redis.
type shared[K comparable, V any] struct {
	redis  *redis.Client
	name   string
	layout string // of V, so that a version with other fields does not misread these values
	load   func(ctx context.Context, keys []K) (map[K]V, error)
	hits   atomic.Uint64
}

func newShared[K comparable, V any](
	client *redis.Client, name string, load func(context.Context, []K) (map[K]V, error),
) *shared[K, V] {
	layout, err := layoutOf(reflect.TypeFor[V]())
	if err != nil {
		panic(name + ": " + err.Error())
	}
	if client == nil {
		return nil
	}
	return &shared[K, V]{redis: client, name: name, layout: layout, load: load}
}

// sharedRead is a key that is being looked up in Redis.
type sharedRead[K comparable] struct {
	key      K
	name     string
	unusable string
}

// get has the signature of Spec.Load. Whatever Redis cannot give comes from SQL.
func (s *shared[K, V]) get(ctx context.Context, keys []K) (map[K]V, error) {
	epoch, ok := s.redis.Epoch()
	if !ok {
		return s.load(ctx, keys)
	}
	values, lease := make(map[K]V, len(keys)), leaseMark+rand.Text()
	missing := make([]sharedRead[K], len(keys))
	for i, key := range keys {
		missing[i] = sharedRead[K]{key: key, name: sharedKey(s.redis, s.name, encodeKey(key))}
	}
	for wait := 2 * time.Millisecond; ; wait *= 2 {
		leased, rest, busy, err := s.lookUp(ctx, epoch, lease, missing, values)
		if err != nil {
			break
		}
		// Loading before waiting keeps two nodes from waiting for each other.
		if err := s.fill(ctx, epoch, lease, leased, values); err != nil {
			return nil, err
		}
		missing = rest
		if len(missing) == 0 || wait > longestWait {
			break
		}
		if busy {
			time.Sleep(wait)
		}
	}
	return values, s.fill(ctx, epoch, "", missing, values)
}

// lookUp puts what Redis has into values. It returns the keys that are now this
// caller's to load, and those to ask for again.
func (s *shared[K, V]) lookUp(
	ctx context.Context, epoch, lease string, keys []sharedRead[K], values map[K]V,
) (leased, rest []sharedRead[K], busy bool, err error) {
	calls := make([]redis.Call, len(keys))
	for i, w := range keys {
		calls[i] = redis.Call{Keys: []string{w.name}, Args: []string{w.unusable, lease, millis(leaseFor)}}
	}
	replies, err := s.redis.Run(ctx, getOrLease, calls...)
	if err != nil {
		return nil, nil, false, err
	}
	for i, reply := range replies {
		w, stored := keys[i], reply[0]
		switch {
		case stored == lease:
			leased = append(leased, w)
		case strings.HasPrefix(stored, leaseMark) && len(stored) == len(lease):
			rest, busy = append(rest, w), true
		case s.decode(epoch, w, stored, values):
			s.hits.Add(1)
		default:
			w.unusable = stored
			rest = append(rest, w)
		}
	}
	return leased, rest, busy, nil
}

// fill loads keys from SQL and, if they are leased, stores them.
func (s *shared[K, V]) fill(ctx context.Context, epoch, lease string, wants []sharedRead[K], values map[K]V) error {
	if len(wants) == 0 {
		return nil
	}
	keys := make([]K, len(wants))
	for i, w := range wants {
		keys[i] = w.key
	}
	loaded, err := s.load(ctx, keys)
	if err != nil {
		return err
	}
	maps.Copy(values, loaded)
	if lease == "" {
		return nil
	}
	calls := make([]redis.Call, len(wants))
	for i, w := range wants {
		var body []byte
		life := sharedAbsentFor
		if value, found := loaded[w.key]; found {
			life = sharedFor
			body, err = json.Marshal(value)
			if err != nil {
				return fmt.Errorf("encode a value of the %s cache: %w", s.name, err)
			}
		}
		calls[i] = redis.Call{
			Keys: []string{w.name},
			Args: []string{lease, s.checksum(epoch, w.name, string(body)) + " " + string(body), millis(life)},
		}
	}
	_, _ = s.redis.Run(ctx, setIfLeased, calls...) // if it fails, the leases run out
	return nil
}

// checksum is the prefix of a stored value. It does not match a value that is damaged,
// of another epoch, or written by a version with another layout.
func (s *shared[K, V]) checksum(epoch, name, body string) string {
	return epoch + "." + strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(s.layout+name+body))), 36)
}

func (s *shared[K, V]) decode(epoch string, w sharedRead[K], stored string, values map[K]V) bool {
	checksum, body, _ := strings.Cut(stored, " ")
	if checksum != s.checksum(epoch, w.name, body) {
		return false
	}
	if body == "" {
		return true // absent
	}
	var value V
	if json.Unmarshal([]byte(body), &value) != nil {
		return false
	}
	values[w.key] = value
	return true
}

func sharedKey(client *redis.Client, cache, key string) string {
	return client.Key("cache:" + cache + ":" + key)
}

func millis(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }

// encodeKey names a key to other nodes. Invalidate has checked that its type can be encoded.
func encodeKey(key any) string {
	encoded, _ := json.Marshal(key)
	return string(encoded)
}

// layoutOf describes a type's fields, and fails if one would be lost in JSON.
func layoutOf(t reflect.Type) (string, error) {
	if t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return t.String(), nil
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		inner, err := layoutOf(t.Elem())
		return t.Kind().String() + " " + inner, err
	case reflect.Struct:
		var fields []string
		for field := range t.Fields() {
			if !field.IsExported() {
				return "", fmt.Errorf("%s.%s is not exported, so it cannot pass between nodes", t, field.Name)
			}
			inner, err := layoutOf(field.Type)
			if err != nil {
				return "", err
			}
			fields = append(fields, field.Name+" "+inner)
		}
		return "{" + strings.Join(fields, ",") + "}", nil
	case reflect.Interface, reflect.Map, reflect.Func, reflect.Chan:
		return "", fmt.Errorf("a %s cannot pass between nodes", t)
	}
	return t.Kind().String(), nil
}
