// Package lottery puts the entries of a draw into an order that nobody can foresee without its seed, and that anybody
// can check with it. docs/members/draws.md gives the algorithm; a change to it would fail every record that is saved.
package lottery

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
)

const (
	seedBytes   = 32
	ticketBytes = 10
)

// NewSeed returns a draw's secret.
func NewSeed() string { return randomHex(seedBytes) }

// NewTicket returns the name of an entry, which says nothing about who made it or when.
func NewTicket() string { return randomHex(ticketBytes) }

func randomHex(n int) string {
	random := make([]byte, n)
	_, _ = rand.Read(random) // it never fails
	return hex.EncodeToString(random)
}

// Commit returns what is published in place of a seed until the draw is made.
func Commit(seed string) string {
	sum := sha256.Sum256([]byte(seed))
	return hex.EncodeToString(sum[:])
}

// Order returns the tickets as they are drawn. It depends on the whole list, so that even with the seed nobody can tell
// a ticket's place before the last entry is in.
func Order(seed string, tickets []string) []string {
	list := sha256.New()
	list.Write([]byte(seed + "\n"))
	for _, ticket := range slices.Sorted(slices.Values(tickets)) {
		list.Write([]byte(ticket + "\n"))
	}
	key := hex.EncodeToString(list.Sum(nil))

	type scored struct {
		score  [sha256.Size]byte
		ticket string
	}
	all := make([]scored, len(tickets))
	for i, ticket := range tickets {
		all[i] = scored{sha256.Sum256([]byte(key + ticket)), ticket}
	}
	slices.SortFunc(all, func(a, b scored) int { return bytes.Compare(a.score[:], b.score[:]) })

	order := make([]string, len(all))
	for i, each := range all {
		order[i] = each.ticket
	}
	return order
}

// Record is all that it takes to check a draw. Until that is made, it has only the commitment.
type Record struct {
	Commitment string   `json:"commitment"`
	Seed       string   `json:"seed"`
	Entries    []string `json:"entries"`
	Order      []string `json:"order"`
}

// Verify says how a record differs from what its commitment and its entries allow.
func (r Record) Verify() error {
	switch {
	case r.Commitment == "":
		return errors.New("this is not the record of a draw: it has no commitment")
	case r.Seed == "":
		return errors.New("the record has no seed, so it was saved before the draw was made")
	case Commit(r.Seed) != r.Commitment:
		return errors.New("the seed does not match the commitment")
	case len(r.Order) != len(r.Entries):
		return fmt.Errorf("the record has %d entries, but %d in its order", len(r.Entries), len(r.Order))
	}
	want := Order(r.Seed, r.Entries)
	for i, ticket := range want {
		if i > 0 && ticket == want[i-1] {
			return fmt.Errorf("the entry %q is there twice", ticket)
		}
		if r.Order[i] != ticket {
			return fmt.Errorf("place %d has the entry %q, but the seed gives it to %q", i+1, r.Order[i], ticket)
		}
	}
	return nil
}
