package apptest

import (
	"maps"
	"net/http"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/infra/db"
)

// Tier is what a creator sells by the month or the year.
type Tier struct {
	ID, Name, Description, Period, Payment, Instructions string
	Price                                                Money
	Includes                                             []string
	Closed                                               bool
	Version                                              int
}

// Path is the tier's route.
func (t Tier) Path() string { return "/tiers/" + t.ID }

// AddTier offers a tier for 5 USD a month, paid by hand, unless the fields say otherwise.
func (c *Client) AddTier(name string, fields ...JSON) Tier {
	c.t.Helper()
	body := JSON{"name": name, "price": Money{Amount: 500, Currency: "USD"}, "period": "month", "payment": "manual"}
	for _, each := range fields {
		maps.Copy(body, each)
	}
	return As[Tier](c.Do("POST", "/tiers", body).Want(http.StatusCreated))
}

// Entitle lets a member read what a tier opens for a while, as a payment does. With 0 it ends that.
func (s *Site) Entitle(member *Client, t Tier, while time.Duration) {
	s.t.Helper()
	err := s.DB.Write(s.t.Context(), func(tx *db.Tx) error {
		return s.Tiers.Grant(s.t.Context(), tx, id.OrNone(member.ID), id.OrNone(t.ID), s.Clock.Now().Add(while))
	})
	Equal(s.t, "entitling "+member.Name, err, nil)
}

// GrantSeries opens a series to a member, as a paid order does. It returns the purchase.
func (s *Site) GrantSeries(member *Client, series Series) (purchase id.ID) {
	s.t.Helper()
	err := s.DB.Write(s.t.Context(), func(tx *db.Tx) error {
		purchase = tx.NewID()
		return s.Posts.GrantSeries(s.t.Context(), tx, purchase, id.OrNone(member.ID), id.OrNone(series.ID))
	})
	Equal(s.t, "granting a series to "+member.Name, err, nil)
	return purchase
}

// RevokeSeries takes back what a purchase granted, as a refund does.
func (s *Site) RevokeSeries(member *Client, purchase id.ID) {
	s.t.Helper()
	err := s.DB.Write(s.t.Context(), func(tx *db.Tx) error {
		return s.Posts.RevokeSeries(s.t.Context(), tx, purchase, id.OrNone(member.ID))
	})
	Equal(s.t, "revoking a series of "+member.Name, err, nil)
}
