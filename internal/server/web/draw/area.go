// Package draw is the page on which anyone can check a drop's draw.
package draw

import (
	"slices"
	"strings"

	"plaza/internal/core/lottery"
	"plaza/internal/core/text"
	"plaza/internal/feature/drop"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

// ranksShown is how much of a draw's order its page lists. The record has all of it.
const ranksShown = 30

type Area struct {
	Drops *drop.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /drops/{id}/draw", server.Anyone, a.showDraw)
}

// result is a draw as one reader sees it.
type result struct {
	Drop   *drop.Drop
	Record *lottery.Record
	Mine   *drop.Entry // nil unless they have entered
	Sought string      // a ticket that they are looking for
	Rank   int         // of that ticket from 1, or 0 if it is not in the draw
}

// Made reports whether the record is complete.
func (s result) Made() bool { return s.Record.Seed != "" }

// RecordPath is where the API has the record.
func (s result) RecordPath() string { return "/api/v1/drops/" + s.Drop.ID.String() + "/draw" }

// Command checks a downloaded record.
func (s result) Command() string {
	command := "plaza verify-draw draw.json --commitment " + s.Drop.Commitment
	if s.Mine != nil {
		command += " --ticket " + s.Mine.Ticket
	}
	return command
}

func (a Area) showDraw(r *ui.Request) error {
	d, err := a.Drops.Peek(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	record, err := a.Drops.Record(r.Ctx, r.Viewer, d.ID)
	if err != nil {
		return err
	}
	mine, err := a.Drops.BuyerStatus(r.Ctx, r.Viewer, d)
	if err != nil {
		return err
	}
	s := result{Drop: d, Record: record, Mine: mine.Entry, Sought: strings.TrimSpace(text.Fold(r.Query("ticket")))}
	if s.Sought != "" {
		s.Rank = slices.Index(record.Order, s.Sought) + 1
	}
	r.Cacheable = true
	return r.Render(drawPage(r.View(), s))
}
