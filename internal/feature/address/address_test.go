package address_test

import (
	"maps"
	"net/http"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/postal"
)

const path = "/me/address"

// museum returns a valid address with some fields changed.
func museum(changes apptest.JSON) apptest.JSON {
	body := apptest.JSON{
		"name": "Front Desk", "phone": "020 7946 0000", "country": "uk", "region": "", "city": "London",
		"line1": " Great Russell Street ", "postal_code": "wc1b3dg",
	}
	maps.Copy(body, changes)
	return body
}

func saved(c *apptest.Client) postal.Address {
	return apptest.As[postal.Address](c.Get(path).Want(http.StatusOK))
}

func TestAMemberSavesReplacesAndDeletesTheirOwnAddress(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Get(path).Problem(http.StatusNotFound, "not_found")
	stored := apptest.As[postal.Address](amy.Do("PUT", path, museum(apptest.JSON{"line2": "Gate 2"})).Want(200))
	apptest.Equal(t, "the reply", stored, postal.Address{
		Name: "Front Desk", Phone: "020 7946 0000", Country: "GB", City: "London", Line1: "Great Russell Street",
		Line2: "Gate 2", PostalCode: "WC1B 3DG",
	})
	apptest.Equal(t, "what is read back", saved(amy), stored)
	bob.Get(path).Want(http.StatusNotFound)
	site.Visitor().Get(path).Want(http.StatusUnauthorized)
	visitors, err := site.Addresses.Saved(t.Context(), access.Viewer{})
	apptest.Equal(t, "a visitor has none", visitors == postal.Address{} && err == nil, true)

	amy.Do("PUT", path, museum(nil)).Want(http.StatusOK)
	apptest.Equal(t, "the second line of its replacement", saved(amy).Line2, "")
	bob.Delete(path).Want(http.StatusNoContent)
	apptest.Equal(t, "addresses", site.Rows("addresses"), 1)
	amy.Delete(path).Want(http.StatusNoContent)
	amy.Get(path).Want(http.StatusNotFound)
}

func TestARefusalNamesItsFieldAndNoFailureLogsTheAddress(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers, apptest.Damaged)
	amy := site.Member("amy")
	amy.Do("PUT", path, museum(nil)).Want(http.StatusOK)
	before := saved(amy)
	for _, c := range []struct {
		field, code string
		value       any
	}{
		{"country", "unknown_country", "Russell"}, {"phone", "invalid_delivery_phone", "Russell"},
		{"postal_code", "invalid_postal_code", "Russell"}, {"city", "blank", " "},
		{"line1", "invalid_field", []string{"Russell"}},
	} {
		refusal := amy.Do("PUT", path, museum(apptest.JSON{c.field: c.value}))
		apptest.Equal(t, "field", refusal.Problem(http.StatusUnprocessableEntity, c.code).Field, c.field)
		apptest.Contains(t, refusal.Body, "Russell", false)
	}
	amy.Do("PUT", path, `{"line1": "Russell"`).Problem(http.StatusBadRequest, "invalid_json")
	apptest.Equal(t, "the address", saved(amy), before)

	site.Exec("ALTER TABLE addresses RENAME COLUMN line2 TO broken")
	amy.Do("PUT", path, museum(nil)).Want(http.StatusInternalServerError)
	site.Exec("ALTER TABLE addresses RENAME COLUMN broken TO line2")
	apptest.Contains(t, site.Log(), "save an address", true)
	for _, part := range []string{"Russell", "Front Desk", "7946 0000", "London"} {
		apptest.Contains(t, site.Log(), part, false)
	}
}

func TestAnAddressIsExportedAndGoesWithTheAccount(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Do("PUT", path, museum(nil)).Want(http.StatusOK)
	bob.Do("PUT", path, museum(apptest.JSON{"name": "Bob"})).Want(http.StatusOK)
	apptest.Contains(t, amy.Exported("address.json"), "Front Desk", true)
	viewer, address := access.Viewer{ID: id.OrNone(amy.Me().ID)}, saved(amy)

	amy.Do("POST", "/me/delete", apptest.JSON{"password": apptest.Password}).Want(http.StatusNoContent)
	site.Drain()
	cached, err := site.Addresses.Saved(t.Context(), viewer)
	apptest.Equal(t, "the cache has none", cached == postal.Address{} && err == nil, true)
	_, err = site.Addresses.Save(t.Context(), viewer, address)
	apptest.Equal(t, "a request that was under way", fault.From(err).Code, "not_found")
	apptest.Equal(t, "addresses", site.Rows("addresses"), 1)
	apptest.Equal(t, "the one that is left", saved(bob).Name, "Bob")
}

func TestSavingIsRateLimited(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t, apptest.RateLimits).Member("amy")
	for range 60 {
		amy.Do("PUT", path, museum(nil)).Want(http.StatusOK)
	}
	amy.Do("PUT", path, museum(nil)).Problem(http.StatusTooManyRequests, "rate_limited")
}
