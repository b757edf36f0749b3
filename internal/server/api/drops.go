package api

import (
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/postal"
	"plaza/internal/core/site"
	"plaza/internal/feature/drop"
)

const day = 24 * time.Hour

// Money is a whole number of a currency's minor unit.
type Money struct {
	Amount   int64  `json:"amount" minimum:"0" maximum:"9007199254740991" example:"500"`
	Currency string `json:"currency" example:"USD"`
}

// Stock counts a drop's units: free + held + sold = total.
type Stock struct {
	Total int64 `json:"total"`
	Free  int64 `json:"free"`
	Held  int64 `json:"held"`
	Sold  int64 `json:"sold"`
}

// Variant is one size, colour or edition.
type Variant struct {
	ID   id.ID  `json:"id"`
	Name string `json:"name" doc:"Empty in a drop that offers no choice"`
}

// VariantStock is a variant with its own stock and waiting list.
type VariantStock struct {
	Variant

	Stock     Stock `json:"stock"`
	Available int64 `json:"available" doc:"The free units that are not on their way to the waiting list"`
	Waiting   int64 `json:"waiting"`
}

// Wave is more stock at a set time.
type Wave struct {
	At      time.Time `json:"at"`
	Stock   int64     `json:"stock"`
	Variant string    `json:"variant,omitempty" doc:"Its name; needed where there are several"`
}

// Rate is the postage for one order to any of some places.
type Rate struct {
	Places []string `json:"places" doc:"Countries such as DE, Chinese provinces such as CN-XJ, or * for all others"`
	Amount int64    `json:"amount" doc:"In minor units of the price's currency"`
}

// DropStatus is the part of a drop that changes by itself. The live socket pushes it.
type DropStatus struct {
	ID         id.ID          `json:"id"`
	State      string         `json:"state" enum:"upcoming,on_sale,sold_out,ended"`
	StartsAt   time.Time      `json:"starts_at"`
	EndsAt     time.Time      `json:"ends_at" doc:"In the year 9999 if the sale is endless"`
	Endless    bool           `json:"endless"`
	ServerTime time.Time      `json:"server_time"`
	Price      Money          `json:"price"`
	Stock      Stock          `json:"stock" doc:"Of all variants together"`
	Waiting    int64          `json:"waiting" doc:"The length of all waiting lists"`
	Variants   []VariantStock `json:"variants"`
	Waves      []Wave         `json:"waves" doc:"Those still to come, the earliest first"`
	Entries    int64          `json:"entries" doc:"In a draw"`
	Drawn      bool           `json:"drawn" doc:"The draw has been made"`
	Version    int64          `json:"version" doc:"Rises when the seller changes the drop"`
}

// Drop is a limited sale.
type Drop struct {
	DropStatus

	URL               string  `json:"url"`
	Title             string  `json:"title"`
	Description       string  `json:"description" doc:"Markdown"`
	HTML              string  `json:"html,omitempty" doc:"Sanitised; left out of lists"`
	CoverURL          *string `json:"cover_url"`
	Gallery           []Media `json:"gallery,omitempty" doc:"Left out of lists"`
	Mode              string  `json:"mode" enum:"rush,draw"`
	Commitment        string  `json:"commitment,omitempty" doc:"To the seed of a draw"`
	MaxPerBuyer       int64   `json:"max_per_buyer"`
	Shipping          bool    `json:"shipping" doc:"An order needs an address"`
	Postage           []Rate  `json:"postage" doc:"Without any rate, it ships everywhere for nothing"`
	HasFile           bool    `json:"has_file" doc:"A paid order delivers a file"`
	SeriesID          id.ID   `json:"series_id,omitempty" doc:"The series that a paid order opens"`
	Seller            User    `json:"seller"`
	Payment           string  `json:"payment" enum:"free,manual,stripe"`
	PayWithinSeconds  int64   `json:"pay_within_seconds"`
	TimeZone          string  `json:"time_zone"`
	FollowersOnly     bool    `json:"followers_only"`
	PayersOnly        bool    `json:"payers_only" doc:"For those who pay for any tier of the seller's"`
	MinAccountAgeDays int64   `json:"min_account_age_days"`
	VerifiedOnly      bool    `json:"verified_only"`
	Captcha           bool    `json:"captcha" doc:"A pass takes captcha_id and captcha in its query"`
	Moderation        string  `json:"moderation,omitempty" doc:"held or removed: only its seller and admins see it"`
}

// Takings are what one drop has taken, before any fees.
type Takings struct {
	DropID   id.ID  `json:"drop_id"`
	Title    string `json:"title"`
	Payment  string `json:"payment"`
	Orders   int64  `json:"paid_orders"`
	Sold     int64  `json:"sold" doc:"The units in those"`
	Kept     Money  `json:"kept"`
	Owed     Money  `json:"owed" doc:"Received, and still to be sent back"`
	Refunded Money  `json:"refunded"`
	Disputed Money  `json:"disputed" doc:"Withheld by banks, in disputes that are open or lost"`
}

func (a *API) dropRoutes() {
	handle(a, forAnyone("get-drop", "GET /drops/{id}", "Get a drop"), oneOn[ByID](a.Drops.Get, a.drop))
	handle(a, forAnyone("list-drops", "GET /drops", "List drops, the latest start first"),
		listOfViewer(a.Drops.List, a.drop))
	handle(a, forAnyone("list-user-drops", "GET /users/{username}/drops", "List a seller's drops"),
		listOfPerson(a, a.Drops.By, a.drop))
	handle(a, forMembers("list-takings", "GET /users/{username}/takings",
		"Get a seller's statement, as they or an admin"),
		func(ctx context.Context, v access.Viewer, in *PersonPaging) (*reply[List[Takings]], error) {
			seller, err := a.Drops.Seller(ctx, v, in.Username)
			if err != nil {
				return nil, err
			}
			return listOf(takingsOf)(a.Drops.Statement(ctx, v, seller, in.request()))
		})

	a.sellRoutes()
	a.waitingRoutes()
}

func statusOf(d *drop.Drop) DropStatus {
	return DropStatus{
		ID: d.ID, State: d.State, StartsAt: d.StartsAt, EndsAt: d.EndsAt, ServerTime: d.Now, Waiting: d.Stock.Waiting,
		Endless: d.Endless(), Price: Money(d.Price), Stock: stockOf(d.Stock), Entries: d.Entries, Drawn: d.Drawn,
		Variants: each(d.Variants, func(v drop.VariantStock) VariantStock {
			return VariantStock{
				Variant: Variant{v.ID, v.Name}, Stock: stockOf(v.Stock), Available: v.Stock.Open(),
				Waiting: v.Stock.Waiting,
			}
		}),
		Waves: each(d.Waves, func(w drop.Wave) Wave { return Wave{At: w.At, Stock: w.Units, Variant: w.Variant} }),

		Version: d.Version,
	}
}

func stockOf(s drop.Stock) Stock {
	return Stock{Total: s.Total, Free: s.Free, Held: s.Held, Sold: s.Sold}
}

func variantOf(v drop.Variant) Variant { return Variant{ID: v.ID, Name: v.Name} }

func (a *API) drop(d *drop.Drop) Drop {
	return Drop{
		DropStatus: statusOf(d), URL: a.baseURL + site.Drop(d.ID), Title: d.Title, Description: d.Description,
		HTML: d.HTML, CoverURL: a.coverURL(d.Cover), Seller: a.user(&d.Seller), Payment: d.Payment,
		PayWithinSeconds: int64(d.PayWithin / time.Second), TimeZone: d.TimeZone, FollowersOnly: d.FollowersOnly,
		PayersOnly:        d.PayersOnly,
		MinAccountAgeDays: int64(d.MinAccountAge / day), VerifiedOnly: d.VerifiedOnly, Captcha: d.Captcha,
		Moderation: string(d.Moderation), Gallery: each(d.Pictures, a.media), Mode: d.Mode,
		Commitment: d.Commitment, MaxPerBuyer: d.MaxPerBuyer, Shipping: d.Shipping, HasFile: d.HasFile(),
		SeriesID: d.SeriesID, Postage: each(d.Postage, func(r postal.Rate) Rate { return Rate(r) }),
	}
}

func takingsOf(t *drop.Takings) Takings {
	return Takings{
		DropID: t.Sale.ID, Title: t.Sale.Title, Payment: t.Sale.Payment, Orders: t.Orders, Sold: t.Sold,
		Kept: Money(t.Kept), Owed: Money(t.Owed), Refunded: Money(t.Refunded), Disputed: Money(t.Disputed),
	}
}
