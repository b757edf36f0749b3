package api

import (
	"cmp"
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/site"
	"plaza/internal/feature/drop"
)

const day = 24 * time.Hour

// Money is a whole number of a currency's minor unit.
type Money struct {
	Amount   int64  `json:"amount" minimum:"0" maximum:"9007199254740991"`
	Currency string `json:"currency"`
}

// Stock counts a drop's units: free + held + sold = total.
type Stock struct {
	Total int64 `json:"total"`
	Free  int64 `json:"free"`
	Held  int64 `json:"held"`
	Sold  int64 `json:"sold"`
}

// DropStatus is the part of a drop that changes by itself. The live socket pushes it.
type DropStatus struct {
	ID         id.ID     `json:"id"`
	State      string    `json:"state" enum:"upcoming,on_sale,sold_out,ended"`
	StartsAt   time.Time `json:"starts_at"`
	EndsAt     time.Time `json:"ends_at"`
	ServerTime time.Time `json:"server_time"`
	Price      Money     `json:"price"`
	Stock      Stock     `json:"stock"`
	Waiting    int64     `json:"waiting" doc:"The length of the waiting list"`
}

// Drop is a limited sale.
type Drop struct {
	DropStatus

	URL               string  `json:"url"`
	Title             string  `json:"title"`
	Description       string  `json:"description" doc:"Markdown"`
	HTML              string  `json:"html,omitempty" doc:"Sanitised; left out of lists"`
	CoverURL          *string `json:"cover_url"`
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
	Version           int64   `json:"version"`
}

// DropOptions are the parts of a drop that can be left out.
type DropOptions struct {
	Description       *string `json:"description,omitempty" doc:"Markdown"`
	CoverID           *string `json:"cover_id,omitempty"`
	PayWithinSeconds  *int64  `json:"pay_within_seconds,omitempty" minimum:"5" maximum:"2592000" doc:"900 by default"`
	TimeZone          *string `json:"time_zone,omitempty" doc:"In which the seller sees the times, such as Asia/Shanghai"`
	FollowersOnly     *bool   `json:"followers_only,omitempty"`
	PayersOnly        *bool   `json:"payers_only,omitempty"`
	MinAccountAgeDays *int64  `json:"min_account_age_days,omitempty" minimum:"0" maximum:"3650"`
	VerifiedOnly      *bool   `json:"verified_only,omitempty" doc:"Buyers need a verified email or phone"`
	Captcha           *bool   `json:"captcha,omitempty"`
	Instructions      *string `json:"instructions,omitempty" doc:"How to pay by hand; shown with a held order"`
	PaymentQRID       *string `json:"payment_qr_id,omitempty" doc:"An image; likewise"`
	Delivery          *string `json:"delivery,omitempty" doc:"Private text for everyone who has paid"`
}

// Supply is more stock.
type Supply struct {
	Stock int64    `json:"stock" minimum:"1" maximum:"10000000"`
	Codes []string `json:"codes,omitempty" doc:"One for each unit; every buyer who has paid receives one"`
}

// NewDrop is what it takes to sell.
type NewDrop struct {
	DropOptions
	Supply

	Title    string    `json:"title"`
	Price    Money     `json:"price"`
	Payment  string    `json:"payment" doc:"free, manual or stripe"`
	StartsAt time.Time `json:"starts_at"`
	EndsAt   time.Time `json:"ends_at"`
}

// DropChange sets the fields that are given. Price, payment and start are fixed once the sale starts.
type DropChange struct {
	DropOptions

	Title    *string    `json:"title,omitempty"`
	Price    *Money     `json:"price,omitempty"`
	Payment  *string    `json:"payment,omitempty"`
	StartsAt *time.Time `json:"starts_at,omitempty"`
	EndsAt   *time.Time `json:"ends_at,omitempty"`
	Version  int64      `json:"version,omitempty" minimum:"0" maximum:"9007199254740991" doc:"If given and stale, nothing changes and the answer is 409"`
}

// Standing is my order, place in the waiting list and reminder for a drop.
type Standing struct {
	Order    *Order `json:"order,omitempty" doc:"My live order, or else my last"`
	Place    int64  `json:"place" doc:"In the waiting list from 1, or 0"`
	Reminded bool   `json:"reminded"`
	WaitOnly bool   `json:"waiting_list_only"`
}

// Takings are what one drop has taken, before any fees.
type Takings struct {
	DropID   id.ID  `json:"drop_id"`
	Title    string `json:"title"`
	Payment  string `json:"payment"`
	Orders   int64  `json:"paid_orders"`
	Kept     Money  `json:"kept"`
	Owed     Money  `json:"owed" doc:"Received, and still to be sent back"`
	Refunded Money  `json:"refunded"`
	Disputed Money  `json:"disputed" doc:"Withheld by banks, in disputes that are open or lost"`
}

func (a *API) dropRoutes() {
	one := oneOf(a.drop)

	handle(a, forMembers("create-drop", "POST /drops", "Make a drop").created().largeBody(),
		func(ctx context.Context, v access.Viewer, in *withBody[NewDrop]) (*reply[Drop], error) {
			b := in.Body
			apply, err := DropChange{
				DropOptions: b.DropOptions, Title: &b.Title, Price: &b.Price, Payment: &b.Payment,
				StartsAt: &b.StartsAt, EndsAt: &b.EndsAt,
			}.parse()
			if err != nil {
				return nil, err
			}
			offer := drop.Offer{Terms: drop.Terms{PayWithin: drop.DefaultPayWithin}}
			apply(&offer)
			return one(a.Drops.Create(ctx, v, offer, b.Stock, b.Codes))
		})
	handle(a, forAnyone("get-drop", "GET /drops/{id}", "Get a drop"), oneOn[ByID](a.Drops.Get, a.drop))
	handle(a, forMembers("edit-drop", "PATCH /drops/{id}", "Change a drop").largeBody(),
		func(ctx context.Context, v access.Viewer, in *byIDWith[DropChange]) (*reply[Drop], error) {
			apply, err := in.Body.parse()
			if err != nil {
				return nil, err
			}
			return one(a.Drops.Edit(ctx, v, in.id(), in.Body.Version, apply))
		})
	handle(a, forMembers("delete-drop", "DELETE /drops/{id}", "Delete a drop that has no orders"),
		doOn[ByID](a.Drops.Delete))
	handle(a, forMembers("add-stock", "POST /drops/{id}/stock", "Add units").largeBody(),
		func(ctx context.Context, v access.Viewer, in *byIDWith[Supply]) (*reply[Drop], error) {
			return one(a.Drops.AddStock(ctx, v, in.id(), in.Body.Stock, in.Body.Codes))
		})
	handle(a, forMembers("end-drop", "POST /drops/{id}/end", "End a sale now"), oneOn[ByID](a.Drops.End, a.drop))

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

	handle(a, forMembers("get-standing", "GET /drops/{id}/me", "Get my order, place in line and reminder"),
		func(ctx context.Context, v access.Viewer, in *ByID) (*reply[Standing], error) {
			d, err := a.Drops.Peek(ctx, v, in.id())
			if err != nil {
				return nil, err
			}
			return oneOf(a.buyerStatus)(a.Drops.BuyerStatus(ctx, v, d))
		})
	toggle(a, "join", "/drops/{id}/waiting-list", "a drop's waitlist", setOn[ByID](a.Drops.SetWaiting))
	toggle(a, "set", "/drops/{id}/reminder", "a reminder", setOn[ByID](a.Drops.SetReminder))
}

// parse returns the function that applies the change.
func (c DropChange) parse() (func(*drop.Offer), error) {
	cover, err := id.ParseOptional("cover_id", *cmp.Or(c.CoverID, new(string)))
	if err != nil {
		return nil, err
	}
	qr, err := id.ParseOptional("payment_qr_id", *cmp.Or(c.PaymentQRID, new(string)))
	if err != nil {
		return nil, err
	}
	return func(o *drop.Offer) {
		set(&o.Title, c.Title)
		set(&o.Description, c.Description)
		set(&o.Price, (*money.Money)(c.Price))
		set(&o.Payment, c.Payment)
		set(&o.StartsAt, c.StartsAt)
		set(&o.EndsAt, c.EndsAt)
		set(&o.TimeZone, c.TimeZone)
		set(&o.FollowersOnly, c.FollowersOnly)
		set(&o.PayersOnly, c.PayersOnly)
		set(&o.VerifiedOnly, c.VerifiedOnly)
		set(&o.Captcha, c.Captcha)
		set(&o.Instructions, c.Instructions)
		set(&o.Delivery, c.Delivery)
		if c.CoverID != nil {
			o.CoverID = cover
		}
		if c.PaymentQRID != nil {
			o.PaymentQRID = qr
		}
		if c.PayWithinSeconds != nil {
			o.PayWithin = time.Duration(*c.PayWithinSeconds) * time.Second
		}
		if c.MinAccountAgeDays != nil {
			o.MinAccountAge = time.Duration(*c.MinAccountAgeDays) * day
		}
	}, nil
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func statusOf(d *drop.Drop) DropStatus {
	return DropStatus{
		ID: d.ID, State: d.State, StartsAt: d.StartsAt, EndsAt: d.EndsAt, ServerTime: d.Now, Waiting: d.Stock.Waiting,
		Price: Money(d.Price),
		Stock: Stock{Total: d.Stock.Total, Free: d.Stock.Free, Held: d.Stock.Held, Sold: d.Stock.Sold},
	}
}

func (a *API) drop(d *drop.Drop) Drop {
	return Drop{
		DropStatus: statusOf(d), URL: a.baseURL + site.Drop(d.ID), Title: d.Title, Description: d.Description,
		HTML: d.HTML, CoverURL: a.coverURL(d.Cover), Seller: a.user(&d.Seller), Payment: d.Payment,
		PayWithinSeconds: int64(d.PayWithin / time.Second), TimeZone: d.TimeZone, FollowersOnly: d.FollowersOnly,
		PayersOnly:        d.PayersOnly,
		MinAccountAgeDays: int64(d.MinAccountAge / day), VerifiedOnly: d.VerifiedOnly, Captcha: d.Captcha,
		Moderation: string(d.Moderation), Version: d.Version,
	}
}

func (a *API) buyerStatus(s drop.BuyerStatus) Standing {
	return Standing{Order: optional(s.Order, a.order), Place: s.Place, Reminded: s.Reminded, WaitOnly: s.WaitOnly}
}

func takingsOf(t *drop.Takings) Takings {
	return Takings{
		DropID: t.Sale.ID, Title: t.Sale.Title, Payment: t.Sale.Payment, Orders: t.Orders, Kept: Money(t.Kept),
		Owed: Money(t.Owed), Refunded: Money(t.Refunded), Disputed: Money(t.Disputed),
	}
}
