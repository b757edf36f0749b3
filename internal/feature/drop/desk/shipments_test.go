package desk_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"plaza/internal/apptest"
)

type report struct {
	Imported, Skipped, Failed int
	Errors                    []struct {
		Row  int
		Code string
	}
}

func (r report) tally() [3]int { return [3]int{r.Imported, r.Skipped, r.Failed} }

func (r report) reasons() map[int]string {
	reasons := map[int]string{}
	for _, e := range r.Errors {
		reasons[e.Row] = e.Code
	}
	return reasons
}

func (s *shop) post(file, charset string) *apptest.Response {
	return s.amy.WithHeader("Content-Type", "text/csv"+charset).Do("POST", s.drop.Path()+"/shipments", file)
}

func (s *shop) upload(file string) report {
	s.t.Helper()
	return apptest.As[report](s.post(file, "").Want(http.StatusOK))
}

// parcel is an order's carrier and tracking number, or "none".
func (s *shop) parcel(o Order) string {
	shipment := s.amy.Order(o).Shipment
	if shipment == nil {
		return "none"
	}
	return shipment.Carrier + "|" + shipment.Tracking
}

func TestTheExportFilledInShipsItsOrdersAndTellsTheBuyers(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	bob := s.Member("bob")
	filled := s.amy.Act(s.order(bob, JSON{"note": "two\nlines, \"quoted\""}), "mark-paid")
	empty, earlier := s.paid("cat"), s.paid("dan")
	s.ship(earlier, "USPS", "9400111899223190000000")
	rows := s.export("")
	rows[3][24], rows[3][25] = "顺丰", "SF100"
	var file strings.Builder
	if err := csv.NewWriter(&file).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	apptest.Equal(t, "first", s.upload(file.String()).tally(), [3]int{1, 2, 0})
	apptest.Equal(t, "again", s.upload(file.String()).tally(), [3]int{0, 3, 0})
	apptest.Are(t, "parcels", []string{s.parcel(filled), s.parcel(empty)}, "顺丰|SF100", "none")
	s.Drain()
	apptest.Equal(t, "told", strings.Count(bob.Browser().Get("/notifications").Body, "is on its way"), 1)
}

func TestCouriersFilesAreReadAsTheyAreSaved(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	o := s.paid("bob")
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for i, c := range []struct {
		file, charset, want string
		encoding            encoding.Encoding
	}{
		{"Order Number,Tracking No.\n%s,A1\n", "", "|A1", unicode.UTF8BOM},
		{"订单号;快递公司;物流单号\r\n'%s;中通;'0077\r\n", "; charset=gbk", "中通|0077", simplifiedchinese.GBK},
		{"运单号\t订单号\nA3\t#%s\n", "", "中通|A3", utf16},
		{
			"发货清单\n\norder,carrier,tracking\n=\"%s\",EMS,=\"1234567890123450\"\n", "",
			"EMS|1234567890123450", unicode.UTF8,
		},
	} {
		file, err := c.encoding.NewEncoder().String(fmt.Sprintf(c.file, o.ID))
		if err != nil {
			t.Fatal(err)
		}
		if c.charset != "" {
			s.post(file, "").Want(http.StatusUnprocessableEntity)
		}
		s.post(file, c.charset).Want(http.StatusOK)
		apptest.Equal(t, fmt.Sprint("file ", i), s.parcel(o), c.want)
	}
	for _, file := range []string{"", "order,carrier\n1,UPS\n", o.ID + ",A1\n"} {
		s.post(file, "").Problem(http.StatusUnprocessableEntity, "no_shipment_columns")
	}
}

func TestABadRowIsReportedAndShipsNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	bob := s.Member("bob")
	foreign, unpaid := s.amy.Act(bob.Buy(s.amy.Sell(1)), "mark-paid"), s.order(bob)
	twice, mangled, good := s.paid("cat"), s.paid("dan"), s.paid("eve")
	got := s.upload(strings.Join([]string{
		"order,tracking", "#" + foreign.ID + ",A", unpaid.ID + ",B", twice.ID + ",C", twice.ID + ",D",
		"1.32097E+17,E", "132097000000000000,F", mangled.ID + ",7.73123E+14", mangled.ID + ",9400111899223190000000",
		"soon,G", mangled.ID + ",N/A", good.ID + ",H", good.ID + ",H",
	}, "\n"))
	apptest.Equal(t, "tally", got.tally(), [3]int{1, 2, 9})
	apptest.Equal(t, "reasons", got.reasons(), map[int]string{
		2: "not_in_drop", 3: "order_not_paid", 4: "two_tracking_numbers", 5: "two_tracking_numbers",
		6: "mangled_number", 7: "mangled_number", 8: "mangled_number", 9: "mangled_number", 10: "unreadable_order",
	})
	apptest.Are(t, "parcels", apptest.Pluck([]Order{foreign, unpaid, twice, mangled, good}, s.parcel),
		"none", "none", "none", "none", "|H")

	// A long number that has kept its digits shows that the zeros of another are its own.
	got = s.upload("order,tracking\n" + mangled.ID + ",1234567890123450\n" + twice.ID + ",1234567890123451\n")
	apptest.Equal(t, "an intact column", got.tally(), [3]int{2, 0, 0})
}

func TestARoundedOrderNumberNeverShipsItsNeighbour(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.drop = s.amy.Sell(5, JSON{"payment": "free", "price": apptest.Money{Currency: "CNY"}})
	model := s.Member("bob").Buy(s.drop)
	place := func(number string) {
		s.Exec(`INSERT INTO orders (id, drop_id, variant_id, buyer_id, state, created_at, expires_at, code, note)
			SELECT ` + number + `, drop_id, variant_id, buyer_id, state, created_at, expires_at, code, note
			FROM orders WHERE id = ` + model.ID)
	}
	const round = "132097000000001000"
	place(round)
	apptest.Equal(t, "alone", s.upload("order,tracking\n"+round+",A").tally(), [3]int{1, 0, 0})
	place("132097000000001007")
	apptest.Equal(t, "with a neighbour", s.upload("order,tracking\n" + round + ",B").reasons()[2], "mangled_number")
	apptest.Equal(t, "parcel", s.parcel(Order{ID: round}), "|A")
	apptest.Equal(t, "with its #", s.upload("order,tracking\n#"+round+",C").tally(), [3]int{1, 0, 0})
	s.Exec("DELETE FROM order_changes WHERE order_id <> " + model.ID)
	s.Exec("DELETE FROM orders WHERE id <> " + model.ID)
}
