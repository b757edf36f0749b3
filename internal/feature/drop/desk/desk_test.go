package desk_test

import (
	"encoding/csv"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

type (
	JSON  = apptest.JSON
	Order = apptest.Order
)

// shop is a drop of shirts in two sizes, which ships within China for ¥10 and to the United States for ¥80.
type shop struct {
	*apptest.Site

	t    *testing.T
	amy  *apptest.Client
	drop apptest.Drop
}

func openShop(t *testing.T, opts ...apptest.Option) *shop {
	t.Helper()
	s := &shop{Site: apptest.Start(t, opts...), t: t}
	s.amy = s.Seller("amy")
	s.drop = s.amy.Sell(400, apptest.Sizes(200, 200), JSON{
		"shipping": true, "max_per_buyer": 3,
		"postage": []JSON{{"places": []string{"CN"}, "amount": 1000}, {"places": []string{"US"}, "amount": 8000}},
	})
	return s
}

func (s *shop) order(buyer *apptest.Client, fields ...JSON) Order {
	s.t.Helper()
	return buyer.Buy(s.drop, append([]JSON{s.drop.Choose(0, 1), {"address": apptest.InHangzhou()}}, fields...)...)
}

func (s *shop) paid(name string, fields ...JSON) Order {
	s.t.Helper()
	return s.amy.Act(s.order(s.Member(name), fields...), "mark-paid")
}

func (s *shop) ship(o Order, carrier, tracking string) {
	s.t.Helper()
	s.amy.Do("POST", o.Path()+"/ship", JSON{"carrier": carrier, "tracking": tracking}).Want(http.StatusOK)
}

// buyers names the buyers of the orders that a query lists.
func (s *shop) buyers(query string) []string {
	return apptest.Pluck(apptest.All[Order](s.amy, s.drop.Path()+"/orders?"+query), func(o Order) string {
		return o.Buyer.Username
	})
}

type counts struct {
	AsOf     int64          `json:"as_of"`
	Matching int            `json:"matching"`
	States   map[string]int `json:"states"`
	Variants map[string]int `json:"variants"`
}

func (s *shop) count(query string) counts {
	return apptest.As[counts](s.amy.Get(s.drop.Path() + "/orders/counts?" + query).Want(http.StatusOK))
}

func (s *shop) export(query string) [][]string {
	s.t.Helper()
	file := s.amy.Get(s.drop.Path() + "/orders/export?" + query).Want(http.StatusOK)
	apptest.Equal(s.t, "caching", file.Header.Get("Cache-Control"), "no-store")
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(file.Body, "\ufeff"))).ReadAll()
	if err != nil {
		s.t.Fatal(err)
	}
	return rows
}

func inBoston() JSON {
	return JSON{
		"name": "Émile Zola", "phone": "+1 617 555 0100", "country": "US", "region": "MA", "city": "Boston",
		"line1": "=1 Main St", "line2": "3-12", "postal_code": "02134",
	}
}

func TestFiltersListAndCountTheSameOrders(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	late := s.Member("late")
	lapsed := s.order(late)
	s.Clock.Advance(time.Hour)
	s.Drain()
	s.amy = s.amy.SignIn()
	late.SignIn().Act(lapsed, "claim-paid")
	s.order(s.Member("held"), s.drop.Choose(1, 2))
	s.paid("paid")
	s.ship(s.paid("sent", s.drop.Choose(1, 1)), "", "")

	medium := "variant_id=" + s.drop.Variants[1].ID
	for query, want := range map[string][]string{
		"": {"sent", "paid", "held", "late"}, "state=claimed": {"late"}, "state=paid": {"sent", "paid"},
		"state=to_ship": {"paid"}, "state=shipped": {"sent"}, "state=owed": nil, medium: {"sent", "held"},
		medium + "&state=held": {"held"}, "state=paid&q=SEN": {"sent"},
	} {
		apptest.Are(t, query, s.buyers(query), want...)
		apptest.Equal(t, "count of "+query, s.count(query).Matching, len(want))
		apptest.Equal(t, "export of "+query, len(s.export(query))-1, len(want))
	}
	apptest.Equal(t, "paid in M", s.count(medium).States["paid"], 1)
	apptest.Equal(t, "M among the paid", s.count("state=paid").Variants[s.drop.Variants[1].ID], 1)
	apptest.Equal(t, "a late claim in the export", s.export("state=expired")[1][14], "true")
	s.amy.Get(s.drop.Path() + "/orders?state=lost").Want(http.StatusUnprocessableEntity)
	s.amy.Get(s.drop.Path() + "/orders?variant_id=1").Want(http.StatusNotFound)
}

func TestSearchFindsAnOrderByWhatASellerKnowsOfIt(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	bob := s.Member("Bob")
	bob.Do("PATCH", "/me", JSON{"display_name": "小明 Ärger"}).Want(http.StatusOK)
	first := s.order(bob, JSON{"address": apptest.InHangzhou(JSON{"name": "王小二"})})
	s.ship(s.paid("cat", JSON{"address": inBoston()}), "UPS", "1Z 999 AA1")
	for typed, want := range map[string][]string{
		first.ID: {"Bob"}, "#" + first.ID: {"Bob"}, "＃" + first.ID: {"Bob"}, "@bOB": {"Bob"}, "小明": {"Bob"},
		"äRGER": {"Bob"}, "王小": {"Bob"}, "13800000000": {"Bob"}, "+86 138-0000-0000": {"Bob"}, "éMILE": {"cat"},
		"(617) 555": {"cat"}, "1z999aa1": {"cat"}, "%": nil, "_": nil, "phone": nil,
	} {
		apptest.Are(t, typed, s.buyers("q="+url.QueryEscape(typed)), want...)
	}
	byHeader := apptest.All[Order](s.amy.WithHeader("Plaza-Search", url.PathEscape("王小")), s.drop.Path()+"/orders")
	apptest.Are(t, "by the header", apptest.Pluck(byHeader, func(o Order) string { return o.ID }), first.ID)

	s.drop = s.amy.Sell(2, JSON{"codes": []string{"KEY-A", "KEY-B"}})
	s.amy.Act(bob.Buy(s.drop), "mark-paid")
	apptest.Are(t, "a code", s.buyers("q=key-a"), "Bob")
	apptest.Are(t, "an unused code", s.buyers("q=key-b"))
}

func TestAnErasedAddressCanBeNeitherFoundNorSetAgain(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	o := s.paid("bob", JSON{"address": inBoston()})
	apptest.Are(t, "before", s.buyers("q=zola"), "bob")
	s.Exec("UPDATE orders SET address = ''")
	apptest.Are(t, "after", s.buyers("q=zola"))
	s.amy.Do("PUT", o.Path()+"/address", inBoston()).Problem(http.StatusConflict, "address_fixed")
}

func TestTheExportHasWhatACourierNeedsAndSurvivesASpreadsheet(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.paid("bob")
	o := s.paid("cat", s.drop.Choose(1, 2), JSON{"address": inBoston(), "note": "@home"})
	s.ship(o, "USPS", "9400111899223197428490")
	rows := s.export("")
	apptest.Equal(t, "header", strings.Join(rows[0], ","),
		"order,created_at,state,username,name,amount,currency,refund_owed,code,note,variant,quantity,unit_price,"+
			"postage,awaiting_confirmation,recipient,phone,country,region,city,line1,line2,postal_code,address,"+
			"carrier,tracking,shipped_at,address_changed_at,withdrawn")
	apptest.Equal(t, "number", rows[1][0], "#"+o.ID)
	apptest.Are(t, "an order to Boston", rows[1][5:26], "278.00", "CNY", "false", "", "'@home", "M", "2", "99.00",
		"80.00", "false", "Émile Zola", "001 617 555 0100", "US", "MA", "Boston", "'=1 Main St", "3-12\t", "02134\t",
		"'=1 Main St, 3-12, Boston, MA 02134", "USPS", "9400111899223197428490\t")
	apptest.Equal(t, "a Chinese address", rows[2][23], "浙江省 杭州市 西湖区示例路 1 号")
	apptest.Are(t, "shipped", []bool{rows[1][26] != "", rows[2][26] != ""}, true, false)
}

func TestOnlyTheSellerAndAdminsReachTheDeskEvenUnderABan(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	bob, root := s.Member("bob"), s.Admin("root")
	o, home := s.order(bob), s.drop.Path()
	try := func(api, pages *apptest.Client, status int) {
		t.Helper()
		for _, path := range []string{"/orders", "/orders/counts", "/orders/export"} {
			api.Get(home + path).Want(status)
		}
		api.Do("POST", home+"/orders/bulk", JSON{"action": "ship", "order_ids": []string{o.ID}}).Want(status)
		api.Do("POST", home+"/shipments", "order,tracking\n").Want(status)
		pages.Do("POST", home+"/dashboard/bulk", url.Values{"do": {"cancel"}, "order": {o.ID}}).Want(status)
		pages.Get(home + "/dashboard/counts").Want(status)
		pages.Get(home + "/shipments").Want(status)
		for _, path := range []string{"/dashboard", "/dashboard/rows?orders=" + o.ID, "/orders.csv"} {
			apptest.Contains(t, pages.Get(home+path).Want(status).Body, "示例路", status == http.StatusOK)
		}
	}
	try(bob, bob.Browser(), http.StatusForbidden)
	for _, stranger := range []*apptest.Client{s.Seller("cat"), s.Moderator("mod")} {
		try(stranger, stranger.Browser(), http.StatusForbidden)
		stranger.Do("PUT", o.Path()+"/address", apptest.InHangzhou()).Want(http.StatusNotFound)
		stranger.Browser().Get(o.Path() + "/address").Want(http.StatusNotFound)
	}
	rival := s.Seller("dan")
	own := rival.Browser().Get(rival.Sell(1).Path() + "/dashboard/rows?orders=" + o.ID).Want(http.StatusOK)
	apptest.Contains(t, own.Body, o.ID, false)

	try(root, root.Browser(), http.StatusOK)
	root.Do("PUT", "/admin/users/amy/ban", JSON{"reason": "Spam"}).Want(http.StatusNoContent)
	amy := s.amy.SignInRestricted()
	pages := s.Visitor().Browser()
	pages.Do("POST", "/signin", url.Values{"login": {"amy"}, "password": {apptest.Password}}).
		Want(http.StatusForbidden) // the page of the ban, with a restricted login
	try(amy, pages, http.StatusOK)
	amy.Do("PUT", o.Path()+"/address", apptest.InHangzhou(JSON{"name": "李四"})).Want(http.StatusOK)
}

func TestACorrectedAddressIsRecordedAndToldWithoutBeingRepeated(t *testing.T) {
	t.Parallel()
	inbox := apptest.NewInbox(t)
	s := openShop(t, inbox.Receive)
	bob := s.Member("bob")
	o := s.amy.Act(s.order(bob), "mark-paid")
	s.Verify(s.amy)
	s.Verify(bob)
	s.Drain()
	inbox.Empty()
	path, moved := o.Path()+"/address", apptest.InHangzhou(JSON{"line1": "滨江区新路 2 号"})

	bob.Do("PUT", path, inBoston()).Problem(http.StatusConflict, "other_postage")
	bob.Do("PUT", path, apptest.InHangzhou(JSON{"phone": ""})).Want(http.StatusUnprocessableEntity)
	bob.Do("PUT", path, moved).Want(http.StatusOK)
	got := apptest.As[Order](bob.Do("PUT", path, moved).Want(http.StatusOK))
	apptest.Equal(t, "street", got.Address["line1"], "滨江区新路 2 号")
	apptest.Equal(t, "steps, after a repeat", len(got.History), 3)
	apptest.Equal(t, "cause", got.History[2].Cause, "address_by_buyer")
	s.Drain()
	for _, told := range []string{s.amy.Browser().Get("/notifications").Body, inbox.One(s.amy.Me().Email).Text} {
		apptest.Contains(t, told, "A buyer has corrected the address", true)
		apptest.Contains(t, told, "滨江", false)
	}
	apptest.Contains(t, s.amy.Browser().Get(s.drop.Path()+"/dashboard").Body, "A label from before this time", true)
	apptest.Equal(t, "marked in the export", s.export("")[1][27] != "", true)

	s.amy.Do("PUT", path, apptest.InHangzhou()).Want(http.StatusOK)
	s.Drain()
	apptest.Contains(t, inbox.One(bob.Me().Email).Text, "The seller has corrected the address", true)
	s.ship(o, "", "")
	bob.Do("PUT", path, moved).Problem(http.StatusConflict, "address_fixed")
	cancelled := bob.Act(s.order(bob), "cancel")
	bob.Do("PUT", cancelled.Path()+"/address", moved).Problem(http.StatusConflict, "address_fixed")
}
