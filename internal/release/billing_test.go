package release_test

import (
	"fmt"
	"slices"
	"testing"

	"plaza/internal/apptest"
)

// oldOrder returns the statements that give v0.1.0 one more of bob's orders, in amy's drop that is paid in some way.
// payment holds the state, intent, refund and refund_failure of its row at Stripe, or is empty.
func oldOrder(n int, way, state string, owed bool, payment string, causes ...string) []string {
	statements := []string{
		fmt.Sprintf(`INSERT INTO drops (id, seller_id, amount, currency, payment, pay_within, starts_at, ends_at,
			followers_only, min_account_age, has_codes)
			SELECT %d, id, %[1]d, 'USD', '%s', 1, 1, 2, FALSE, 0, FALSE FROM members WHERE username = 'amy'`, n, way),
		fmt.Sprintf(`INSERT INTO drop_texts VALUES (%d, 'Old', 'UTC', 0, 0, '', '', '', '')`, n),
		fmt.Sprintf(`INSERT INTO orders (id, drop_id, buyer_id, state, owed, created_at, expires_at, code, note)
			SELECT %d + 1, %[1]d, id, '%s', %t, 1, 2, '', '' FROM members WHERE username = 'bob'`, n, state, owed),
	}
	for i, cause := range causes {
		statements = append(statements,
			fmt.Sprintf(`INSERT INTO order_changes VALUES (%d, %d, %d, '%s', '%s', %[1]d)`,
				n+2+i, n+1, i, state, cause))
	}
	if payment != "" {
		statements = append(statements, fmt.Sprintf(`INSERT INTO payments (order_id, checkout, url, check_at,
			state, intent, refund, refund_failure) VALUES (%d, 'cs', 'https://example.com/', 0, %s)`, n+1, payment))
	}
	return statements
}

func TestTheMoneyOfOldOrdersIsCarriedIntoTheLedger(t *testing.T) {
	t.Parallel()
	s := upgrade(t, "testdata/v0.1.0", slices.Concat(
		oldOrder(100, "manual", "refunded", false, "", "placed", "paid", "refunded"),
		oldOrder(200, "manual", "expired", true, "", "placed", "lapsed", "paid_too_late"),
		oldOrder(300, "stripe", "refunded", false, `'made', 'pi', 're', ''`, "paid", "refund_started", "refunded"),
		oldOrder(400, "stripe", "refunding", true, `'made', 'pi', '', ''`, "paid", "refund_started"),
		oldOrder(500, "stripe", "refunding", true, `'made', 'pi', 're', ''`, "paid", "refund_started"),
		oldOrder(600, "stripe", "refunding", true, `'made', 'pi', '', 'lost_card'`, "paid", "refund_started"),
		oldOrder(700, "stripe", "expired", false, `'open', '', '', ''`, "placed", "lapsed"),
		oldOrder(800, "free", "refunded", false, "", "placed", "taken_back"),
	)...)
	amy := s.as("amy")
	apptest.Are(t, "the ledger", apptest.Pluck(amy.Ledger(), func(e apptest.LedgerEntry) string {
		return fmt.Sprint(e.Type, " ", e.Method, " ", e.Amount.Amount)
	}), "payment stripe 9900", "payment manual 9900", "payment stripe 600", "payment stripe 500", "payment stripe 400",
		"refund stripe -300", "payment stripe 300", "payment manual 200", "refund manual -100", "payment manual 100")
	apptest.Are(t, "refunds that are due", apptest.Pluck(apptest.All[apptest.Payment](amy, "/me/refunds-due"),
		func(p apptest.Payment) string {
			return fmt.Sprint(p.Amount.Amount, " ", p.Refund, " ", p.RefundFailure)
		}),
		"600 owed lost_card", "500 pending ", "400 requested ", "200 owed ")
	apptest.Equal(t, "payments that Stripe is asked about",
		s.Rows("stripe_checks WHERE target = 'payment' AND due_at > 0"), 5)
	apptest.Equal(t, "checkouts likewise",
		s.Rows("stripe_checks k JOIN checkouts c ON c.id = k.id AND c.purchase_id = 701"), 1)
	apptest.Equal(t, "sellers who may use Stripe", s.Rows("stripe_sellers"), 1)

	apptest.Equal(t, "an old debt, once repaid", amy.Act(apptest.Order{ID: "201"}, "refund").State, "refunded")
	apptest.Contains(t, amy.Get("/me/income").Body, `"net":{"amount":1500,"currency":"USD"}`, true)
}
