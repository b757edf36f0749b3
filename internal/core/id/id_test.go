package id

import (
	"encoding/json"
	"errors"
	"flag"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"plaza/internal/core/fault"
)

// TestMain fixes rapid's seed, which -rapid.seed=0 makes random again.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func stopped() time.Time { return start }

func leaseFrom(node int64, from time.Time) Lease {
	return Lease{Node: node, From: from, Until: from.Add(time.Minute)}
}

func timeOf(i ID) time.Time { return time.UnixMilli(int64(i)>>(nodeBits+sequenceBits) + epoch) }
func nodeOf(i ID) int64     { return int64(i) >> sequenceBits & MaxNode }

func TestAnIDHoldsItsTimeAndNode(t *testing.T) {
	now := start.Add(time.Second)
	got := NewGenerator(func() time.Time { return now }, leaseFrom(MaxNode, start)).Next()
	if !timeOf(got).Equal(now) || nodeOf(got) != MaxNode {
		t.Errorf("%d is of %v on node %d", got, timeOf(got), nodeOf(got))
	}
}

func TestIDsRiseWithinTheLeaseWhateverTheClockDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		now, lease := start, leaseFrom(5, start)
		g := NewGenerator(func() time.Time { return now }, lease)
		var last ID
		t.Repeat(map[string]func(*rapid.T){
			"step": func(t *rapid.T) {
				now = now.Add(rapid.SampledFrom([]time.Duration{
					time.Millisecond, -time.Millisecond, time.Minute, -time.Hour, 1000 * time.Hour,
				}).Draw(t, "by"))
			},
			"renew": func(*rapid.T) {
				lease.Until = lease.Until.Add(time.Minute)
				g.Use(lease)
			},
			"change number": func(t *rapid.T) {
				lease.Node = rapid.Int64Range(0, MaxNode).Draw(t, "node")
				g.Use(lease)
			},
			"make": func(t *rapid.T) {
				for range rapid.SampledFrom([]int{1, 2, 5000}).Draw(t, "count") {
					next := g.Next()
					if next <= last || nodeOf(next) != lease.Node || timeOf(next).Before(lease.From) ||
						!timeOf(next).Before(lease.Until) {
						t.Fatalf("%d follows %d under %+v", next, last, lease)
					}
					last = next
				}
				if !g.Unused().After(timeOf(last)) {
					t.Fatalf("%v is called unused, but %d is of %v", g.Unused(), last, timeOf(last))
				}
			},
		})
	})
}

func TestTheNextHolderOfANumberStartsAboveTheLast(t *testing.T) {
	first := NewGenerator(stopped, leaseFrom(1, start))
	var last ID
	for range 10_000 { // more than one millisecond holds
		last = first.Next()
	}
	slow := func() time.Time { return start.Add(-time.Hour) }
	if next := NewGenerator(slow, leaseFrom(1, first.Unused())).Next(); next <= last {
		t.Errorf("%d follows %d", next, last)
	}
}

func TestASpentLeasePanicsRatherThanRepeatAnID(t *testing.T) {
	g := NewGenerator(stopped, Lease{From: start, Until: start.Add(2 * time.Millisecond)})
	made := 0
	defer func() {
		if recover() == nil || made == 0 || made > 2<<sequenceBits {
			t.Errorf("made %d ids in a lease of 2 ms", made)
		}
	}()
	for ; made < 10<<sequenceBits; made++ {
		g.Next()
	}
}

func TestConcurrentIDsAreUniqueAcrossNodes(t *testing.T) {
	nodes := []*Generator{NewGenerator(stopped, leaseFrom(0, start)), NewGenerator(stopped, leaseFrom(1, start))}
	ids := make([]ID, 8*5000)
	var makers sync.WaitGroup
	for i, share := range slices.Collect(slices.Chunk(ids, 5000)) {
		makers.Go(func() {
			for j := range share {
				share[j] = nodes[i%2].Next()
			}
		})
	}
	makers.Wait()
	if unique := len(slices.Compact(slices.Sorted(slices.Values(ids)))); unique != len(ids) {
		t.Errorf("%d of %d ids are unique", unique, len(ids))
	}
}

func TestAMalformedIDNamesItsField(t *testing.T) {
	for _, s := range []string{"", "0", "-1", "+1", " 1", "1.0", "0x1", "１", "9223372036854775808"} {
		if _, err := Parse("parent_id", s); !errors.Is(err, errSyntax) || fault.From(err).Field != "parent_id" {
			t.Errorf("%q: %v", s, err)
		}
		if got := OrNone(s); got != 0 {
			t.Errorf("OrNone(%q) is %d", s, got)
		}
		if got, err := ParseOptional("parent_id", s); got != 0 || (err == nil) != (s == "") {
			t.Errorf("ParseOptional(%q) is %d, %v", s, got, err)
		}
	}
}

func TestAnIDTravelsAsAString(t *testing.T) {
	const highest = ID(math.MaxInt64)
	encoded, err := json.Marshal(highest)
	if string(encoded) != `"9223372036854775807"` || err != nil {
		t.Fatalf("%s, %v", encoded, err)
	}
	var decoded ID
	err = json.Unmarshal(encoded, &decoded)
	if decoded != highest || OrNone(highest.String()) != highest || err != nil {
		t.Errorf("%d, %v", decoded, err)
	}
	if err := json.Unmarshal([]byte(`"x"`), &decoded); !errors.Is(err, errSyntax) {
		t.Errorf("got %v", err)
	}
}
