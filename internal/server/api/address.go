package api

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/postal"
)

// Address is where a parcel goes. It converts to and from postal.Address.
type Address struct {
	Name       string `json:"name" doc:"Of the recipient"`
	Phone      string `json:"phone"`
	Country    string `json:"country" doc:"An ISO 3166-1 alpha-2 code, such as CN or US"`
	Region     string `json:"region" doc:"The state or province. It may be empty where couriers need none"`
	City       string `json:"city" doc:"It may be empty in a city state or a Chinese municipality"`
	Line1      string `json:"line1" doc:"The street and number, in China with the district"`
	Line2      string `json:"line2,omitempty"`
	PostalCode string `json:"postal_code" doc:"It may be empty in China, and where couriers need none"`
}

func addressOf(a postal.Address) Address { return Address(a) }

func (a *API) addressRoutes() {
	handle(a, forMembers("get-address", "GET /me/address", "Get my saved address"),
		func(ctx context.Context, v access.Viewer, _ *none) (*reply[Address], error) {
			saved, err := a.Addresses.Saved(ctx, v)
			if err != nil || saved == (postal.Address{}) {
				return nil, fault.ErrNotFound.Unless(err)
			}
			return &reply[Address]{Body: addressOf(saved)}, nil
		})
	handle(a, forMembers("save-address", "PUT /me/address", "Save my address, in place of any other"),
		func(ctx context.Context, v access.Viewer, in *withBody[Address]) (*reply[Address], error) {
			return oneOf(addressOf)(a.Addresses.Save(ctx, v, postal.Address(in.Body)))
		})
	handle(a, forMembers("delete-address", "DELETE /me/address", "Delete my saved address"),
		func(ctx context.Context, v access.Viewer, _ *none) (*none, error) {
			return &none{}, a.Addresses.Delete(ctx, v)
		})
}
