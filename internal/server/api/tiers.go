package api

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature/tier"
)

// Tier is what a creator sells by the month or the year.
type Tier struct {
	ID           id.ID   `json:"id"`
	CreatorID    id.ID   `json:"creator_id"`
	Name         string  `json:"name"`
	Description  string  `json:"description" doc:"Plain text"`
	Price        Money   `json:"price" doc:"Of one period"`
	Period       string  `json:"period" enum:"month,year"`
	Payment      string  `json:"payment" enum:"manual,stripe"`
	Includes     []id.ID `json:"includes" doc:"The creator's other tiers whose posts it opens too"`
	Closed       bool    `json:"closed" doc:"It takes no new payers"`
	Version      int64   `json:"version"`
	Instructions *string `json:"instructions,omitempty" doc:"Only for its creator, like payment_qr_id"`
	PaymentQRID  *id.ID  `json:"payment_qr_id,omitempty"`
}

// NewTier has a price, a period and a payment, which cannot change afterwards.
type NewTier struct {
	Name         string   `json:"name"`
	Description  string   `json:"description,omitempty"`
	Price        Money    `json:"price"`
	Period       string   `json:"period" doc:"month or year" example:"month"`
	Payment      string   `json:"payment" doc:"manual or stripe" example:"manual"`
	Instructions string   `json:"instructions,omitempty" doc:"How to pay by hand"`
	PaymentQRID  string   `json:"payment_qr_id,omitempty" doc:"An image"`
	Includes     []string `json:"includes,omitempty" doc:"Other tiers of mine whose posts it opens too"`
}

// TierChange sets the fields that are given.
type TierChange struct {
	Name         *string   `json:"name,omitempty"`
	Description  *string   `json:"description,omitempty"`
	Instructions *string   `json:"instructions,omitempty"`
	PaymentQRID  *string   `json:"payment_qr_id,omitempty" doc:"Empty for none"`
	Includes     *[]string `json:"includes,omitempty"`
	Closed       *bool     `json:"closed,omitempty"`
	Version      int64     `json:"version,omitempty" minimum:"0" maximum:"9007199254740991" doc:"If given and stale, nothing changes and the answer is 409"`
}

// PrivateFeed is a payer's own Atom address for a creator.
type PrivateFeed struct {
	URL string `json:"url" doc:"Whoever has it reads what I pay for"`
}

func (a *API) tierRoutes() {
	handle(a, forMembers("create-tier", "POST /tiers", "Offer a tier").created(),
		func(ctx context.Context, v access.Viewer, in *withBody[NewTier]) (*reply[Tier], error) {
			b := in.Body
			t := tier.Tier{Price: money.Money(b.Price), Period: tier.Period(b.Period), Payment: b.Payment}
			change, err := TierChange{
				Name: &b.Name, Description: &b.Description, Instructions: &b.Instructions, PaymentQRID: &b.PaymentQRID,
				Includes: &b.Includes,
			}.change()
			if err != nil {
				return nil, err
			}
			change(&t.Terms)
			return oneOf(tierFor(v))(a.Tiers.Create(ctx, v, t))
		})
	handle(a, forAnyone("get-tier", "GET /tiers/{id}", "Get a tier"),
		func(ctx context.Context, v access.Viewer, in *ByID) (*reply[Tier], error) {
			return oneOf(tierFor(v))(a.Tiers.Get(ctx, v, in.id()))
		})
	handle(a, forMembers("edit-tier", "PATCH /tiers/{id}", "Change or close a tier"),
		func(ctx context.Context, v access.Viewer, in *byIDWith[TierChange]) (*reply[Tier], error) {
			change, err := in.Body.change()
			if err != nil {
				return nil, err
			}
			return oneOf(tierFor(v))(a.Tiers.Edit(ctx, v, in.id(), in.Body.Version, change))
		})
	handle(a, forAnyone("list-user-tiers", "GET /users/{username}/tiers", "List the tiers that a member offers"),
		func(ctx context.Context, v access.Viewer, in *ByUsername) (*reply[List[Tier]], error) {
			creator, err := a.Social.Find(ctx, v, in.Username)
			if err != nil {
				return nil, err
			}
			all, err := a.Tiers.Offered(ctx, v, creator)
			return listOf(tierFor(v))(page.List[*tier.Tier]{Items: all}, err)
		})
	a.privateFeedRoutes()
}

func (a *API) privateFeedRoutes() {
	handle(a, forMembers("get-private-feed", "GET /users/{username}/private-feed",
		"Get my Atom address with the posts that I pay this member for"),
		func(ctx context.Context, v access.Viewer, in *ByUsername) (*reply[PrivateFeed], error) {
			creator, err := a.Social.Find(ctx, v, in.Username)
			if err != nil {
				return nil, err
			}
			return oneOf(func(token string) PrivateFeed {
				return PrivateFeed{URL: a.baseURL + site.PrivateAtom(creator.Username, token)}
			})(a.Tiers.FeedToken(ctx, v, creator.ID))
		})
	handle(a, forMembers("revoke-private-feed", "DELETE /users/{username}/private-feed",
		"End that address, so that the next one is new"),
		doOn[ByUsername](func(ctx context.Context, v access.Viewer, username string) error {
			creator, err := a.Social.Find(ctx, v, username)
			if err != nil {
				return err
			}
			return a.Tiers.RevokeFeedToken(ctx, v, creator.ID)
		}))
}

func (b TierChange) change() (func(*tier.Terms), error) {
	code, err := changedID("payment_qr_id", b.PaymentQRID)
	var includes []id.ID
	if b.Includes != nil && err == nil {
		includes, err = id.ParseAll("includes", *b.Includes)
	}
	return func(t *tier.Terms) {
		set(&t.Name, b.Name)
		set(&t.Description, b.Description)
		set(&t.Instructions, b.Instructions)
		set(&t.Closed, b.Closed)
		set(&t.PaymentQRID, code)
		if b.Includes != nil {
			t.Includes = includes
		}
	}, err
}

// publicTier leaves out how to pay by hand.
func publicTier(t *tier.Tier) Tier {
	return Tier{
		ID: t.ID, CreatorID: t.Creator, Name: t.Name, Description: t.Description, Price: Money(t.Price),
		Period: string(t.Period), Payment: t.Payment, Includes: append([]id.ID{}, t.Includes...), Closed: t.Closed,
		Version: t.Version,
	}
}

func tierFor(v access.Viewer) func(*tier.Tier) Tier {
	return func(t *tier.Tier) Tier {
		out := publicTier(t)
		if t.Creator == v.ID {
			out.Instructions, out.PaymentQRID = &t.Instructions, nonZero(t.PaymentQRID)
		}
		return out
	}
}
