package release_test

import (
	"slices"
	"testing"

	"plaza/internal/apptest"
)

func TestAnOldDropIsOneVariantWhoseOrdersAndLineGoOn(t *testing.T) {
	t.Parallel()
	s := upgrade(t, "testdata/v0.1.0")
	amy := s.as("amy")
	drops := apptest.All[apptest.Drop](amy, "/users/amy/drops")
	mugs := drops[slices.IndexFunc(drops, func(d apptest.Drop) bool { return d.Title == "Mugs" })]
	apptest.Are(t, "variants", mugs.Variants,
		apptest.Variant{ID: mugs.ID, Stock: apptest.Stock{Total: 2, Held: 1, Sold: 1}, Waiting: 1})
	held := apptest.All[apptest.Order](amy, mugs.Path()+"/orders?state=held")[0]
	apptest.Are[any](t, "an order", []any{held.Variant.ID, held.Quantity, held.Total}, mugs.ID, 1, held.Price)
	s.as("bob").Bid(mugs).Want(200)

	amy.Act(held, "cancel")
	next := s.as("ada").Standing(mugs).Order
	apptest.Equal(t, "the code of the first in line", amy.Act(*next, "mark-paid").Code, "MUG-2")
}

func TestAnOldCancellationByTheSellerAnswersItsClaim(t *testing.T) {
	t.Parallel()
	s := upgrade(t, "testdata/v0.1.0", append(
		oldOrder(100, "manual", "cancelled", false, "", "placed", "claimed", "cancelled_by_seller"),
		"UPDATE orders SET claimed = TRUE WHERE id = 101", "UPDATE order_changes SET state = 'held' WHERE id < 104",
	)...)
	apptest.Equal(t, "orders that are excused, and promise nothing",
		s.Rows("orders WHERE excused AND rejected AND NOT claimed"), 1)
}
