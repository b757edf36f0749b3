package web_test

import (
	"testing"

	"plaza/internal/apptest"
)

func TestTheSearchPageKeepsItsFilters(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, tentmaker := site.Member("amy"), site.Member("tentmaker")
	amy.Publish("Tent by Amy", apptest.JSON{"section": "tech", "tags": []string{"tents"}})
	tentmaker.Publish("Tent by another", apptest.JSON{"section": "tech"})
	site.Drain()
	got := page(amy.Browser(), "/search?q=tent&author=amy&kind=article&section=tech&after=2020-01-02&before=")
	apptest.Are(t, "found", captures(got, `</mark> by (\w+)`), "Amy")
	apptest.Are(t, "chosen", captures(got, `<option value="(\w+)" selected`), "article", "tech")
	apptest.Are(t, "typed", captures(got, `name="(?:author|after)"[^>]* value="([^"]*)"`), "amy", "2020-01-02")
	apptest.Contains(t, got, `<details class="search-filters" open`, true)

	offered := amy.Browser().Get("/search/suggest?q=tent").Want(200).Body
	apptest.Are(t, "suggested", captures(offered, `"url":"(/[ut][^"]+)"`), "/u/tentmaker", "/tags/tents")
}
