package lottery

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func tickets(n int) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprintf("%020x", i))
	}
	return all
}

// The expected values are from sha256sum and sort, by the recipe in the manual.
func TestTheOrderIsThatOfTheManual(t *testing.T) {
	seed := strings.Repeat("ab", 32)
	if got, want := Commit(seed), "271a413bd339c5709fdceaec41f14f11e9fbfb5042d72d331c65f32b284cd09a"; got != want {
		t.Errorf("the commitment is %s, want %s", got, want)
	}
	want := strings.Fields("f e d a b c")
	for _, entries := range []string{"a b c d e f", "f c e a d b"} {
		if got := Order(seed, strings.Fields(entries)); !slices.Equal(got, want) {
			t.Errorf("%s are drawn as %v, want %v", entries, got, want)
		}
	}
}

// chiSquare measures how far from even the entries fall over the places, in many draws with seeded seeds.
func chiSquare(entries []string, draws int, order func(string, []string) []string) (sum float64) {
	random, counts := rand.NewChaCha8([32]byte{1}), map[string][]int{}
	for _, ticket := range entries {
		counts[ticket] = make([]int, len(entries))
	}
	for range draws {
		var seed [seedBytes]byte
		_, _ = random.Read(seed[:])
		for place, ticket := range order(hex.EncodeToString(seed[:]), entries) {
			counts[ticket][place]++
		}
	}
	expected := float64(draws) / float64(len(entries))
	for _, places := range counts {
		for _, n := range places {
			sum += (float64(n) - expected) * (float64(n) - expected) / expected
		}
	}
	n := float64(len(entries))
	return sum * (n - 1) / n // the places of one draw depend on each other
}

// Every entry is as likely in each place, and so as likely to win whatever the stock.
func TestEveryEntryIsEquallyLikelyToWin(t *testing.T) {
	// A fair draw of 10 has 81 degrees of freedom, and falls outside these bounds in 2 of 1,000 such tests.
	const draws, least, most = 20_000, 47.3, 126.1
	if got := chiSquare(tickets(10), draws, Order); got < least || got > most {
		t.Errorf("chi-square is %.1f, want %.1f to %.1f", got, least, most)
	}
	// The control: the first entry wins 11.4% of the draws, and not 10%.
	rigged := func(seed string, entries []string) []string {
		order := Order(seed, entries)
		if i := slices.Index(order, entries[0]); seed < "04" {
			order[0], order[i] = order[i], order[0]
		}
		return order
	}
	if got := chiSquare(tickets(10), 2*draws, rigged); got <= most {
		t.Errorf("a rigged draw passes with a chi-square of %.1f", got)
	}
}

func TestOneMoreEntryReordersAllOthers(t *testing.T) {
	seed, entries := strings.Repeat("0", 64), tickets(51)
	after := slices.DeleteFunc(Order(seed, entries), func(ticket string) bool { return ticket == entries[50] })
	if slices.Equal(Order(seed, entries[:50]), after) {
		t.Error("whoever knows the seed could pick a winning ticket in advance")
	}
}

func TestAnyChangeToARecordIsNoticed(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Record)
		want   string
	}{
		"none":          {func(*Record) {}, ""},
		"no entries":    {func(r *Record) { r.Entries, r.Order = nil, nil }, ""},
		"another file":  {func(r *Record) { *r = Record{} }, "no commitment"},
		"not yet drawn": {func(r *Record) { r.Seed = "" }, "before the draw"},
		"another seed":  {func(r *Record) { r.Seed = "x"; r.Order = Order("x", r.Entries) }, "does not match"},
		"a swap":        {func(r *Record) { r.Order[3], r.Order[4] = r.Order[4], r.Order[3] }, "place 4"},
		"a short order": {func(r *Record) { r.Order = r.Order[1:] }, "20 entries, but 19"},
		"the winner gone from both lists": {func(r *Record) {
			r.Entries, r.Order = slices.Clone(r.Order[1:]), r.Order[1:]
		}, "but the seed gives"},
		"an entry twice": {func(r *Record) {
			r.Entries = append(r.Entries, r.Entries[0])
			r.Order = Order(r.Seed, r.Entries)
		}, "twice"},
	} {
		seed := strings.Repeat("1", 64)
		r := Record{Commitment: Commit(seed), Seed: seed, Entries: tickets(20), Order: Order(seed, tickets(20))}
		c.change(&r)
		if err := r.Verify(); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
