package drop_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/audit"
)

func TestCheckFindsWhatIsWrongWithVariantsLimitsWavesAndDraws(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Damaged)
	seller, crowd := site.Seller("sam"), site.Crowd(4)
	d := seller.Sell(5, apptest.Sizes(2, 3), limit(2),
		JSON{"waves": []JSON{{"at": site.Clock.Now().Add(time.Hour), "stock": 1, "variant": "S"}}})
	crowd[0].Buy(d, d.Choose(0, 2))
	drawn := seller.Sell(1, asDraw(site))
	for _, member := range crowd {
		member.Enter(drawn)
	}
	wait(site, time.Minute)
	for _, c := range [][2]string{
		{"UPDATE drops SET max_per_buyer = 1", "live units in drop"},
		{"UPDATE orders SET quantity = 1", `held units of variant "S"`},
		{"UPDATE drop_waves SET at = 9e14", "late waves"},
		{"UPDATE drop_waves SET variant_id = 1", "of no variant"},
		{"UPDATE drops SET entries = 9 WHERE draw <> ''", "entries of draw"},
		{"UPDATE drop_waiters SET position = 9 - position", "out of order"},
		{"UPDATE drop_waiters SET position = 9 - position", ""},
		{"UPDATE drop_entries SET rank = 9 WHERE rank = 1", "out of order"},
	} {
		reports := func(what string) bool {
			found, err := site.Checks.Run(t.Context())
			apptest.Equal(t, "checking", err, nil)
			return slices.ContainsFunc(found, func(m audit.Mismatch) bool { return strings.Contains(m.Count, what) })
		}
		before := c[1] != "" && reports(c[1])
		site.Exec(c[0])
		apptest.Are(t, "reported before and after "+c[0], []bool{before, reports(c[1])}, false, true)
	}
}
