package bench

import (
	"fmt"
	"net/http"
	"time"
)

// drawWriteTarget is how long a draw may hold up another write, in milliseconds.
const drawWriteTarget = 500

// besideWrites returns how many seconds some work takes, and the times of the posts that a member makes meanwhile.
func (s *site) besideWrites(work func()) (took float64, writes timings) {
	write := func(int) { writes.time(func() { s.publish(s.members[1], untagged("A note", "Words")) }) }
	took = seconds(func() { s.during(work, loop{pollPause, write}) })
	return took, writes
}

// timeRestock adds a unit for each in a long waiting list, and meanwhile times the site's other writes.
func timeRestock(s *site) (string, bool) {
	const waiters = 20_000
	seller := s.openDrops(1, 1)
	d := s.drops[0]
	s.order(d, s.members[0])
	s.addFans(waiters)
	s.exec("INSERT INTO drop_waiters (id, drop_id, variant_id, member_id, position, quantity, address) "+
		"SELECT id, %s, (SELECT id FROM drop_variants), id, id, 1, '' FROM members WHERE id <= %d",
		d.id, waiters)
	s.exec("UPDATE drop_variants SET waiting = %d", waiters)

	restock := func() {
		s.do(seller, "POST "+d.path()+"/stock", object{"stock": waiters}, http.StatusOK)
		s.await("the line to be served", pollLimit, pollPause, func() bool { return heldUnits(s) == waiters+1 })
	}
	took, writes := s.besideWrites(restock)
	result := fmt.Sprintf("%d in line were served in %.1f s, while %d other writes took at most %.0f ms",
		waiters, took, len(writes), writes.percentile(1))
	return result, writes.percentile(1) >= latenessTarget
}

// timeDraw makes a large draw, and times the site's other writes until everybody has been told its result.
func timeDraw(s *site) (string, bool) {
	const entries, stock, readers = 100_000, 5000, 32
	seller := s.addSeller()
	d := s.openDrop(seller, stock, 24*time.Hour, object{"mode": "draw"})
	s.addFans(entries)
	// Tickets of the real length, in no order.
	s.exec("INSERT INTO drop_entries (id, drop_id, member_id, ticket, variant_id, quantity, address) "+
		"SELECT id, %s, id, CAST(1000000000 + id * 7919 %% 1000003 AS TEXT) || 'abcdef0123', "+
		"(SELECT id FROM drop_variants), 1, '' FROM members WHERE id <= %d", d.id, entries)
	s.exec("UPDATE drops SET entries = %d", entries)

	var drawn float64
	took, writes := s.besideWrites(func() {
		drawn = seconds(func() {
			s.do(seller, "POST "+d.path()+"/end", nil, http.StatusOK)
			s.await("the draw", pollLimit, pollPause, func() bool {
				return decode[struct{ Stock struct{ Held int } }](s.get(visitor, d.path())).Stock.Held == stock
			})
		})
		s.await("the others to be told", pollLimit, time.Second, func() bool {
			return s.count("notifications WHERE kind = 'not_drawn'") == entries-stock
		})
	})
	s.parallel(readers, readers, func(int) {
		if got := len(decode[struct{ Order []string }](s.get(visitor, d.path()+"/draw")).Order); got != entries {
			fatalf("the record has %d of %d entries", got, entries)
		}
	})
	result := fmt.Sprintf("%d winners of %d had their holds after %.1f s and all were told after %.1f s, "+
		"while %d other writes took at most %.0f ms", stock, entries, drawn, took, len(writes), writes.percentile(1))
	return result, writes.percentile(1) >= drawWriteTarget
}
