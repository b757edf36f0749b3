package api

import (
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/postal"
	"plaza/internal/feature/drop"
)

var errStockSum = fault.New(fault.Invalid, "stock_not_sum",
	"With variants, the stock is their sum, which is {sum}. Leave it out.").On("stock")

// NewVariant is a variant as a seller gives it.
type NewVariant struct {
	ID    string `json:"id,omitempty" doc:"To rename one. Without it, the name finds the variant, or makes a new one"`
	Name  string `json:"name"`
	Stock int64  `json:"stock,omitempty" doc:"Its total. Left out, an existing variant keeps its own"`
}

// DropOptions are the parts of a drop that can be left out.
type DropOptions struct {
	Description       *string      `json:"description,omitempty" doc:"Markdown"`
	CoverID           *string      `json:"cover_id,omitempty"`
	Gallery           []string     `json:"gallery,omitempty" doc:"The ids of up to 20 more images"`
	Mode              *string      `json:"mode,omitempty" doc:"rush, the default, or draw"`
	EndsAt            *time.Time   `json:"ends_at,omitempty" doc:"A rush needs none. A draw is made then"`
	Variants          []NewVariant `json:"variants,omitempty" doc:"All of them. After the start, more can only be added"`
	Waves             []Wave       `json:"waves,omitempty" doc:"All that are still to come"`
	MaxPerBuyer       *int64       `json:"max_per_buyer,omitempty" minimum:"1" maximum:"1000" doc:"Units; 1 by default"`
	Shipping          *bool        `json:"shipping,omitempty" doc:"An order needs an address"`
	Postage           []Rate       `json:"postage,omitempty" doc:"Where it ships; without any rate, everywhere for nothing"`
	PayWithinSeconds  *int64       `json:"pay_within_seconds,omitempty" minimum:"5" maximum:"2592000" doc:"900 by default"`
	TimeZone          *string      `json:"time_zone,omitempty" doc:"In which the seller sees the times, such as Asia/Shanghai"`
	FollowersOnly     *bool        `json:"followers_only,omitempty"`
	PayersOnly        *bool        `json:"payers_only,omitempty"`
	MinAccountAgeDays *int64       `json:"min_account_age_days,omitempty" minimum:"0" maximum:"3650"`
	VerifiedOnly      *bool        `json:"verified_only,omitempty" doc:"Buyers need a verified email or phone"`
	Captcha           *bool        `json:"captcha,omitempty"`
	Instructions      *string      `json:"instructions,omitempty" doc:"How to pay by hand; shown with a held order"`
	PaymentQRID       *string      `json:"payment_qr_id,omitempty" doc:"An image; likewise"`
	Delivery          *string      `json:"delivery,omitempty" doc:"Private text for everyone who has paid"`
	FileID            *string      `json:"file_id,omitempty" doc:"An attachment; likewise"`
	SeriesID          *string      `json:"series_id,omitempty" doc:"A paid series, which then opens for them"`
	Codes             []string     `json:"codes,omitempty" doc:"One for each new unit, those of waves too"`
}

// Supply is more stock.
type Supply struct {
	Stock     int64    `json:"stock" minimum:"1" maximum:"10000000"`
	Codes     []string `json:"codes,omitempty" doc:"One for each unit; every buyer who has paid receives one"`
	VariantID string   `json:"variant_id,omitempty" doc:"Needed where there are several"`
}

// NewDrop is what it takes to sell.
type NewDrop struct {
	DropOptions

	Stock    int64     `json:"stock,omitempty" minimum:"1" maximum:"10000000" doc:"Needed without variants"`
	Title    string    `json:"title"`
	Price    Money     `json:"price"`
	Payment  string    `json:"payment" doc:"free, manual or stripe" example:"manual"`
	StartsAt time.Time `json:"starts_at"`
}

// DropChange sets the fields that are given. What buyers agree to is fixed once the sale starts.
type DropChange struct {
	DropOptions

	Title    *string    `json:"title,omitempty"`
	Price    *Money     `json:"price,omitempty"`
	Payment  *string    `json:"payment,omitempty"`
	StartsAt *time.Time `json:"starts_at,omitempty"`
	Endless  bool       `json:"endless,omitempty" doc:"Takes the end away"`
	Version  int64      `json:"version,omitempty" minimum:"0" maximum:"9007199254740991" doc:"If given and stale, nothing changes and the answer is 409"`
}

func (a *API) sellRoutes() {
	one := oneOf(a.drop)

	handle(a, forMembers("create-drop", "POST /drops", "Make a drop").created().largeBody(),
		func(ctx context.Context, v access.Viewer, in *withBody[NewDrop]) (*reply[Drop], error) {
			offer, err := in.Body.offer()
			if err != nil {
				return nil, err
			}
			return one(a.Drops.Create(ctx, v, offer, in.Body.Codes))
		})
	handle(a, forMembers("edit-drop", "PATCH /drops/{id}", "Change a drop").largeBody(),
		func(ctx context.Context, v access.Viewer, in *byIDWith[DropChange]) (*reply[Drop], error) {
			return one(a.Drops.Edit(ctx, v, in.id(), in.Body.Version, in.Body.apply, in.Body.Codes))
		})
	handle(a, forMembers("delete-drop", "DELETE /drops/{id}", "Delete a drop that has no orders"),
		doOn[ByID](a.Drops.Delete))
	handle(a, forMembers("add-stock", "POST /drops/{id}/stock", "Add units").largeBody(),
		func(ctx context.Context, v access.Viewer, in *byIDWith[Supply]) (*reply[Drop], error) {
			variant, err := id.ParseOptional("variant_id", in.Body.VariantID)
			if err != nil {
				return nil, err
			}
			return one(a.Drops.AddStock(ctx, v, in.id(), variant, in.Body.Stock, in.Body.Codes))
		})
	handle(a, forMembers("end-drop", "POST /drops/{id}/end", "End a sale now, or make its draw"),
		oneOn[ByID](a.Drops.End, a.drop))
}

func (n NewDrop) offer() (drop.Offer, error) {
	var sum int64
	for _, v := range n.Variants {
		sum += v.Stock
	}
	switch {
	case len(n.Variants) == 0:
		n.Variants = []NewVariant{{Stock: n.Stock}}
	case n.Stock != 0 && n.Stock != sum:
		return drop.Offer{}, errStockSum.With("sum", sum)
	}
	offer := drop.NewOffer()
	change := DropChange{
		DropOptions: n.DropOptions, Title: &n.Title, Price: &n.Price, Payment: &n.Payment, StartsAt: &n.StartsAt,
	}
	return offer, change.apply(&offer)
}

func (c DropChange) apply(o *drop.Offer) error {
	set(&o.Title, c.Title)
	set(&o.Description, c.Description)
	set(&o.Price, (*money.Money)(c.Price))
	set(&o.Payment, c.Payment)
	set(&o.Mode, c.Mode)
	set(&o.StartsAt, c.StartsAt)
	set(&o.EndsAt, c.EndsAt)
	set(&o.TimeZone, c.TimeZone)
	set(&o.MaxPerBuyer, c.MaxPerBuyer)
	set(&o.Shipping, c.Shipping)
	set(&o.FollowersOnly, c.FollowersOnly)
	set(&o.PayersOnly, c.PayersOnly)
	set(&o.VerifiedOnly, c.VerifiedOnly)
	set(&o.Captcha, c.Captcha)
	set(&o.Instructions, c.Instructions)
	set(&o.Delivery, c.Delivery)
	if c.Endless {
		o.EndsAt = drop.Never()
	}
	if c.PayWithinSeconds != nil {
		o.PayWithin = time.Duration(*c.PayWithinSeconds) * time.Second
	}
	if c.MinAccountAgeDays != nil {
		o.MinAccountAge = time.Duration(*c.MinAccountAgeDays) * day
	}
	for _, f := range []struct {
		name  string
		field *id.ID
		value *string
	}{
		{"cover_id", &o.CoverID, c.CoverID}, {"payment_qr_id", &o.PaymentQRID, c.PaymentQRID},
		{"file_id", &o.FileID, c.FileID}, {"series_id", &o.SeriesID, c.SeriesID},
	} {
		if err := setID(f.field, f.name, f.value); err != nil {
			return err
		}
	}
	return c.applyLists(o)
}

// applyLists replaces each list that is given.
func (c DropOptions) applyLists(o *drop.Offer) (err error) {
	if c.Postage != nil {
		o.Postage = each(c.Postage, func(r Rate) postal.Rate { return postal.Rate(r) })
	}
	if c.Waves != nil {
		o.Waves = each(c.Waves, func(w Wave) drop.Wave {
			return drop.Wave{At: w.At, Variant: w.Variant, Units: w.Stock}
		})
	}
	if c.Variants != nil {
		o.Variants = make([]drop.Variant, len(c.Variants))
	}
	for i, v := range c.Variants {
		o.Variants[i] = drop.Variant{Name: v.Name, Units: v.Stock}
		if err := setID(&o.Variants[i].ID, "variants", &v.ID); err != nil {
			return err
		}
	}
	if c.Gallery != nil {
		o.Gallery, err = id.ParseAll("gallery", c.Gallery)
	}
	return err
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func setID(field *id.ID, name string, value *string) (err error) {
	if value != nil {
		*field, err = id.ParseOptional(name, *value)
	}
	return err
}
