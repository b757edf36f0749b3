package drop_test

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

func TestImpossibleOffersAreRefusedWithTheFieldNamed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, now := site.Seller("sam"), time.Now()
	site.Member("amy").Do("POST", "/drops", site.Offering(1)).Problem(403, "not_a_seller")
	for _, c := range []struct {
		field  string
		change JSON
	}{
		{"title", JSON{"title": " "}},
		{"stock", JSON{"stock": 0}},
		{"stock", JSON{"stock": -3}},
		{"stock", JSON{"stock": 1.5}},
		{"stock", JSON{"stock": 1e12}},
		{"price", JSON{"price": apptest.Money{Amount: -1, Currency: "CNY"}}},
		{"price", JSON{"price": apptest.Money{Amount: 0, Currency: "CNY"}}},
		{"price", JSON{"price": apptest.Money{Amount: 1e9, Currency: "CNY"}}},
		{"price", JSON{"price": apptest.Money{Amount: 100, Currency: "XYZ"}}},
		{"price", JSON{"price": JSON{"amount": 9.9, "currency": "CNY"}}},
		{"price", JSON{"payment": "free"}},
		{"payment", JSON{"payment": "cash"}},
		{"payment", JSON{"payment": "stripe"}},
		{"starts_at", JSON{"starts_at": "2027-02-30T20:00:00Z"}},
		{"starts_at", JSON{"starts_at": "2027-02-01T20:00:00"}},
		{"starts_at", JSON{"starts_at": "0001-01-01T00:00:00Z"}},
		{"ends_at", JSON{"starts_at": now.Add(time.Hour), "ends_at": now.Add(time.Minute)}},
		{"ends_at", JSON{"starts_at": now.Add(-time.Hour), "ends_at": now.Add(-time.Minute)}},
		{"ends_at", JSON{"ends_at": "9999-01-01T00:00:00Z"}},
		{"pay_within_seconds", JSON{"pay_within_seconds": 4}},
		{"time_zone", JSON{"time_zone": "Beijing"}},
		{"cover_id", JSON{"cover_id": "1"}},
		{"codes", JSON{"codes": []string{"only-one"}}},
		{"codes", JSON{"codes": []string{"same", "same"}}},
	} {
		problem := apptest.As[apptest.Problem](seller.Do("POST", "/drops", site.Offering(2, c.change)).Want(422))
		if problem.Field != c.field {
			t.Errorf("%v: got %+v, want the field %s", c.change, problem, c.field)
		}
	}
	apptest.Equal(t, "drops", site.Rows("drops"), 0)
}

func TestTermsAreFixedOnceTheSaleStarts(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, other := site.Seller("sam"), site.Seller("tom")
	d := seller.Sell(1, JSON{"starts_at": site.Clock.Now().Add(time.Minute)})
	cheaper := JSON{"price": apptest.Money{Amount: 100, Currency: "USD"}}
	other.Do("PATCH", d.Path(), cheaper).Problem(403, "not_your_drop")
	seller.Do("PATCH", d.Path(), cheaper).Want(200)
	seller.Do("PATCH", d.Path(), JSON{"title": "Stale", "version": d.Version}).Problem(409, "stale_version")
	wait(site, time.Minute)
	apptest.Equal(t, "field",
		seller.Do("PATCH", d.Path(), JSON{"price": apptest.Money{Amount: 900, Currency: "USD"}}).
			Problem(409, "sale_started").Field, "price")
	seller.Do("PATCH", d.Path(), JSON{"description": "**New**"}).Want(200)
	apptest.Contains(t, other.Drop(d).HTML, "<strong>New</strong>", true)
	apptest.Equal(t, "price", other.Buy(d).Price, apptest.Money{Amount: 100, Currency: "USD"})
	seller.Do("DELETE", d.Path(), nil).Problem(409, "drop_has_orders")

	mistake := seller.Sell(1, JSON{"title": "Mistake", "starts_at": d.StartsAt.Add(-time.Second)})
	apptest.Are(t, "drops", other.Titles("/users/sam/drops"), "Signed print", "Mistake")
	seller.Delete(mistake.Path())
	apptest.Are(t, "drops", other.Titles("/drops"), "Signed print")
}

func TestOnlyBuyersSeeHowToPayAndWhatTheyGet(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy, bob := site.Seller("sam"), site.Member("amy"), site.Member("bob")
	qr, cover := seller.Upload("image", picturetest.JPEG(t, 60, 60, 1)), seller.Upload("image",
		picturetest.JPEG(t, 60, 40, 1))
	d := seller.Sell(2, JSON{
		"instructions": "SECRET account", "delivery": "SECRET link", "codes": []string{"SECRET-1\r\n\r\n SECRET-2 "},
		"payment_qr_id": qr.ID, "cover_id": cover.ID,
	})
	apptest.Contains(t, bob.Get(d.Path()).Body+bob.Get("/drops").Body, "SECRET", false)
	bob.At("GET", "/media/"+qr.ID, nil).Want(404)
	bob.At("GET", "/media/"+cover.ID, nil).Want(200)

	order := amy.Buy(d)
	apptest.Are(t, "held", []string{order.Instructions, order.Delivery, order.Code}, "SECRET account", "", "")
	amy.At("GET", order.PaymentQRURL, nil).Want(200)
	amy.Do("POST", order.Path()+"/mark-paid", nil).Problem(403, "not_your_drop")
	amy.Do("POST", order.Path()+"/refund", nil).Problem(403, "not_your_drop")
	amy.Get(d.Path()+"/orders").Problem(403, "not_your_drop")
	amy.Get(d.Path()+"/orders/export").Problem(403, "not_your_drop")
	bob.Get(order.Path()).Want(404)
	bob.Do("POST", order.Path()+"/cancel", nil).Want(404)

	seller.Act(order, "mark-paid")
	order = amy.Order(order)
	apptest.Are(t, "paid", []string{order.Instructions, order.Delivery, order.Code}, "", "SECRET link", "SECRET-1")
	amy.Do("POST", order.Path()+"/cancel", nil).Problem(409, "wrong_order_state")
}

func TestACodeIsNeverSoldTwice(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, crowd := site.Seller("sam"), site.Crowd(3)
	d := seller.Sell(1, gift, JSON{"codes": []string{"A", "B"}})
	seller.Act(crowd[0].Buy(d), "refund")
	second := crowd[1].Buy(d)
	apptest.Are(t, "with the spare code", []string{second.State, second.Code}, "paid", "B")
	seller.Act(second, "refund")
	apptest.Equal(t, "stock without a code", seller.Drop(d).Stock, Stock{})
	seller.Do("POST", d.Path()+"/stock", JSON{"stock": 1}).Problem(422, "too_few_codes")
	seller.Do("POST", d.Path()+"/stock", JSON{"stock": 1, "codes": []string{"A"}}).Problem(422, "duplicate_code")
	seller.Do("POST", d.Path()+"/stock", JSON{"stock": 1, "codes": []string{"C"}}).Want(200)
	apptest.Equal(t, "code", crowd[2].Buy(d).Code, "C")
}

func TestIHavePaidExtendsTheHoldOnce(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy := site.Seller("sam"), site.Member("amy")
	d := seller.Sell(1)
	order := amy.Buy(d)
	extended := amy.Act(order, "claim-paid")
	apptest.Equal(t, "extension", extended.ExpiresAt.Sub(order.ExpiresAt), 24*time.Hour)
	wait(site, 23*time.Hour, amy, seller)
	apptest.Equal(t, "again", amy.Act(order, "claim-paid"), extended)
	apptest.Are(t, "the seller is told", told(site, seller), "order claimed")
	apptest.Equal(t, "claims", len(apptest.All[apptest.Order](seller, d.Path()+"/orders?state=claimed")), 1)
	wait(site, 2*time.Hour, amy)
	apptest.Equal(t, "state", amy.Order(order).State, "expired")
}

func TestALateManualPaymentTakesAFreeUnitOrIsOwed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy, bob, cat := site.Seller("sam"), site.Member("amy"), site.Member("bob"), site.Member("cat")
	d := seller.Sell(2, JSON{"pay_within_seconds": 60})
	first, second := amy.Buy(d), cat.Buy(d)
	wait(site, time.Minute)
	kept := bob.Buy(d)
	apptest.Equal(t, "with a unit free", seller.Act(second, "mark-paid").State, "paid")
	owed := seller.Act(first, "mark-paid")
	apptest.Are[any](t, "without", []any{owed.State, owed.RefundOwed, bob.Order(kept).State}, "refunding", true, "held")
	apptest.Equal(t, "owed", apptest.All[apptest.Order](seller, d.Path()+"/orders?state=owed")[0].ID, first.ID)

	type takings struct{ Kept, Owed, Refunded struct{ Amount int } }
	line := apptest.All[takings](seller, "/users/sam/takings")[0]
	apptest.Are(t, "statement", []int{line.Kept.Amount, line.Owed.Amount, line.Refunded.Amount}, 9900, 9900, 0)
	amy.Get("/users/sam/takings").Want(403)

	apptest.Equal(t, "refunded", seller.Act(first, "refund").State, "refunded")
	apptest.Are(t, "told", told(site, amy), "order placed", "order lapsed", "order paid_too_late", "order refunded")
	apptest.Equal(t, "stock", seller.Drop(d).Stock, Stock{Total: 2, Held: 1, Sold: 1})
}

func TestTheExportHasEveryOrderAndNoFormula(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, crowd := site.Seller("sam"), site.Crowd(101)
	d := seller.Sell(101)
	crowd[0].Do("PATCH", "/me", JSON{"display_name": "@SUM(A1)"}).Want(200)
	crowd[0].Do("POST", d.Path()+"/orders", JSON{"pass": crowd[0].Pass(d), "note": "=1+1,\n\"上海\""}).Want(201)
	for _, member := range crowd[1:] {
		member.Buy(d)
	}
	rows, err := csv.NewReader(strings.NewReader(seller.Get(d.Path() + "/orders/export").Want(200).Body)).ReadAll()
	if len(rows) != 102 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	apptest.Are(t, "first order", rows[101][2:], "held", crowd[0].Name, "'@SUM(A1)", "99.00", "CNY", "false", "",
		"'=1+1,\n\"上海\"", "", "1", "99.00", "0.00", "false", "", "", "", "", "", "", "", "", "", "", "", "", "", "0")
}

func TestCheckFindsAndRepairsWrongStock(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d := site.Seller("sam").Sell(5)
	site.Member("amy").Buy(d)
	site.Exec("UPDATE drop_variants SET free = 1, held = 0, sold = 2")
	found, err := site.Checks.Run(t.Context())
	apptest.Are[any](t, "found", []any{len(found), err}, 3, nil)
	for _, mismatch := range found {
		apptest.Equal(t, "repair", mismatch.Repair(t.Context()), nil)
	}
	apptest.Equal(t, "stock", site.Visitor().Drop(d).Stock, Stock{Total: 5, Free: 4, Held: 1})
}

func TestABuyerIsMailedOnceWithTheDeadlineInANamedZone(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy, bob := site.Seller("sam"), site.Member("amy"), site.Member("bob")
	site.Verify(amy)
	d := seller.Sell(2, JSON{"title": "<b>Print</b>", "time_zone": "Asia/Shanghai"})
	order := amy.Buy(d)
	bob.Buy(d)
	letters := site.Mails("amy@example.com")
	apptest.Are(t, "letters, and to an unverified address",
		[]int{len(letters), len(site.Mails("bob@example.com"))}, 1, 0)
	apptest.Contains(t, letters[0].Text,
		order.ExpiresAt.Add(8*time.Hour).Format(time.DateTime)+" (Asia/Shanghai)", true)
	apptest.Contains(t, letters[0].HTML, "<b>", false)
}
