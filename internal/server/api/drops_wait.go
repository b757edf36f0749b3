package api

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/lottery"
	"plaza/internal/core/postal"
	"plaza/internal/feature/drop"
	"plaza/internal/infra/captcha"
)

// Choice is what I want from a drop.
type Choice struct {
	VariantID string   `json:"variant_id,omitempty" doc:"Needed where there are several"`
	Quantity  int64    `json:"quantity,omitempty" minimum:"1" maximum:"1000" doc:"1 by default"`
	Address   *Address `json:"address,omitempty" doc:"For a drop that ships; my saved one by default"`
}

func (c *Choice) parse() (choice drop.Choice, err error) {
	if c == nil {
		return choice, nil
	}
	choice.Quantity = c.Quantity
	if c.Address != nil {
		choice.Address = postal.Address(*c.Address)
	}
	if c.Address != nil && choice.Address == (postal.Address{}) { // which would stand for the saved one
		_, err = choice.Address.Clean("address.")
		return choice, err
	}
	choice.Variant, err = id.ParseOptional("variant_id", c.VariantID)
	return choice, err
}

// WaitRequest joins a waiting list.
type WaitRequest struct {
	ByID

	Body *Choice
}

// LeaveQuery leaves one waiting list, or all.
type LeaveQuery struct {
	ByID

	VariantID string `query:"variant_id"`
}

// EntryRequest enters a draw.
type EntryRequest struct {
	PassQuery

	Body *Choice
}

// Standing is my own part of a drop.
type Standing struct {
	Order    *Order     `json:"order,omitempty" doc:"My newest live order, or else my last"`
	Room     int64      `json:"room" doc:"The units that the drop's limit still allows me"`
	Place    int64      `json:"place" doc:"My best in any waiting list from 1, or 0"`
	Places   []Place    `json:"places"`
	Entry    *DrawEntry `json:"entry,omitempty" doc:"In the draw"`
	Reminded bool       `json:"reminded"`
	WaitOnly bool       `json:"waiting_list_only"`
	Postage  *Money     `json:"postage,omitempty" doc:"To my saved address, if the drop ships there"`
}

// Place is my place in a variant's waiting list.
type Place struct {
	Variant  Variant `json:"variant"`
	Place    int64   `json:"place"`
	Quantity int64   `json:"quantity"`
}

// DrawEntry is my entry in a draw.
type DrawEntry struct {
	Ticket   string   `json:"ticket" doc:"How the draw's record names it"`
	Variant  Variant  `json:"variant"`
	Quantity int64    `json:"quantity"`
	Address  *Address `json:"address,omitempty" doc:"Until the draw is made"`
	Rank     int64    `json:"rank,omitempty" doc:"Its place in the record's order from 1, once the draw is made"`
}

// DrawRecord is all that it takes to check a draw. Until that is made, it has only the commitment.
type DrawRecord struct {
	Commitment string   `json:"commitment" doc:"The SHA-256 of the seed"`
	Seed       string   `json:"seed,omitempty"`
	Entries    []string `json:"entries" doc:"Every ticket, sorted"`
	Order      []string `json:"order" doc:"The tickets as they were drawn"`
}

func (a *API) waitingRoutes() {
	handle(a, forMembers("get-standing", "GET /drops/{id}/me", "Get my order, places in line, entry and reminder"),
		func(ctx context.Context, v access.Viewer, in *ByID) (*reply[Standing], error) {
			d, err := a.Drops.Peek(ctx, v, in.id())
			if err != nil {
				return nil, err
			}
			status, err := a.Drops.BuyerStatus(ctx, v, d)
			return &reply[Standing]{Body: a.standing(d, status)}, err
		})
	toggle(a, "set", "/drops/{id}/reminder", "a reminder", setOn[ByID](a.Drops.SetReminder))
	handle(a, forMembers("join-waitlist", "PUT /drops/{id}/waiting-list", "Join a variant's waiting list"),
		func(ctx context.Context, v access.Viewer, in *WaitRequest) (*none, error) {
			choice, err := in.Body.parse()
			if err != nil {
				return nil, err
			}
			return &none{}, a.Drops.Wait(ctx, v, in.id(), choice)
		})
	handle(a, forMembers("unjoin-waitlist", "DELETE /drops/{id}/waiting-list", "Leave one waiting list, or all"),
		func(ctx context.Context, v access.Viewer, in *LeaveQuery) (*none, error) {
			variant, err := id.ParseOptional("variant_id", in.VariantID)
			if err != nil {
				return nil, err
			}
			return &none{}, a.Drops.StopWaiting(ctx, v, in.id(), variant)
		})

	handle(a, forMembers("enter-draw", "PUT /drops/{id}/entry", "Enter a draw, or change my entry"),
		func(ctx context.Context, v access.Viewer, in *EntryRequest) (*none, error) {
			choice, err := in.Body.parse()
			if err != nil {
				return nil, err
			}
			proof := captcha.Proof{Challenge: in.CaptchaID, Answer: in.Captcha}
			return &none{}, a.Drops.Enter(ctx, v, in.id(), choice, proof)
		})
	handle(a, forMembers("leave-draw", "DELETE /drops/{id}/entry", "Leave a draw before it closes"),
		doOn[ByID](a.Drops.Withdraw))
	handle(a, forAnyone("get-draw", "GET /drops/{id}/draw", "Get the record of a draw"),
		oneOn[ByID](a.Drops.Record, func(r *lottery.Record) DrawRecord { return DrawRecord(*r) }))
}

func (a *API) standing(d *drop.Drop, s drop.BuyerStatus) Standing {
	standing := Standing{
		Order: optional(s.Order, a.order), Room: s.Room, Place: s.BestPlace(), Entry: optional(s.Entry, entryOf),
		Reminded: s.Reminded, WaitOnly: s.WaitOnly,
		Places: each(s.Places, func(p drop.Place) Place {
			return Place{Variant: variantOf(p.Variant), Place: p.Number, Quantity: p.Quantity}
		}),
	}
	if postage, err := d.PostageTo(s.Address); d.Shipping && err == nil {
		standing.Postage = new(Money(postage))
	}
	return standing
}

func entryOf(e *drop.Entry) DrawEntry {
	return DrawEntry{
		Ticket: e.Ticket, Variant: variantOf(e.Variant), Quantity: e.Quantity, Address: optionalAddress(e.Address),
		Rank: e.Rank,
	}
}

func optionalAddress(a postal.Address) *Address {
	if a == (postal.Address{}) {
		return nil
	}
	return new(Address(a))
}
