package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/core/postal"
)

const addressPage = "/me/address"

func beijingAddress(more ...string) url.Values {
	return form(append([]string{
		"address.country", "CN", "address.name", "<前台>", "address.phone", "010-6552 9988", "address.region", "北京",
		"address.line1", "东城区景山前街4号",
	}, more...)...)
}

// addressLabels returns the labels of the inputs that show, in their order.
func addressLabels(body string) []string {
	return captures(body, `data-part="\w+"><label for="[\w.]+">([^<]+)`)
}

func TestTheAddressFormFitsTheCountry(t *testing.T) {
	t.Parallel()
	english := apptest.Start(t).Member("amy").Browser()
	chinese := english.WithHeader("Accept-Language", "zh")
	apptest.Contains(t, page(english, "/settings"), `href="/me/address"`, true)

	china := page(chinese, addressPage)
	apptest.Are(t, "China", addressLabels(china), "收货人", "手机号", "省份", "城市", "区县及详细地址", "邮政编码（选填）")
	apptest.Contains(t, china, `list="address.provinces"`, true)
	apptest.Contains(t, china, `<option value="新疆">`, true)

	const flat = "Apartment, floor or building (optional)"
	for query, want := range map[string][]string{
		"":            {"Street address", flat, "City", "State", "ZIP code"},
		"?country=zz": {"Street address", flat, "City", "State", "ZIP code"},
		"?country=uk": {"Street address", flat, "City", "County (optional)", "Postcode"},
		"?country=DE": {"Street address", flat, "City", "Postal code"},
		"?country=JP": {"Prefecture", "City", "Street address", flat, "Postal code"},
		"?country=HK": {"Area (optional)", "District (optional)", "Street address", flat},
	} {
		apptest.Are(t, query, addressLabels(page(english, addressPage+query))[2:], want...)
	}
	apptest.Equal(t, "countries whose form the script can show",
		len(captures(china, `data-inputs="((?:\d+ ){6}\d+)"`)), len(postal.Countries("zh")))
	apptest.Are(t, "optional inputs", captures(china, `name="address.(\w+)"[^>]* aria-required="false"`),
		"line2", "postal_code")
	apptest.Contains(t, china, "address_label.", false)
}

func TestAnAddressIsSavedAndDeletedWithPlainForms(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy").Browser()
	save := func(next string) string {
		return amy.Do(post, addressPage, beijingAddress("next", next)).Want(http.StatusSeeOther).Header.Get("Location")
	}
	apptest.Contains(t, page(amy, addressPage+"?next=/drops"), `name="next" value="/drops"`, true)
	apptest.Equal(t, "the way back", save("/drops"), "/drops")
	apptest.Equal(t, "the way to another site", save("//example.com/"), addressPage)

	body := page(amy, addressPage+"?country=DE")
	for _, part := range []string{
		`<option value="CN" selected`, `value="东城区景山前街4号"`, "<bdi>&lt;前台&gt;</bdi>", "<bdi>北京</bdi>", ">China</div>",
	} {
		apptest.Contains(t, body, part, true)
	}
	apptest.Contains(t, body, "data-keep", false)

	apptest.Equal(t, "after deleting", send(amy, addressPage+"/delete", "next", "/drops"), addressPage+"?next=%2Fdrops")
	apptest.Contains(t, page(amy, addressPage), "景山前街", false)
}

func TestARefusedAddressIsKeptInTheFormOfItsCountry(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy").Browser()
	typed := beijingAddress("address.country", "DE", "address.city", "Berlin", "next", "/drops")
	body := amy.Do(post, addressPage, typed).Want(http.StatusUnprocessableEntity).Body
	apptest.Are(t, "marked", captures(body, `name="([\w.]+)"[^>]* aria-invalid`), "address.postal_code")
	for _, part := range []string{
		"The postal code may not be blank.", `<option value="DE" selected`, `value="Berlin"`,
		`name="next" value="/drops"`, `data-part="region"><label`, // Germany has no regions, but this one is not empty
	} {
		apptest.Contains(t, body, part, true)
	}
	body = amy.WithHeader("Accept-Language", "zh").Do(post, addressPage, beijingAddress("address.phone", "12")).
		Want(http.StatusUnprocessableEntity).Body
	apptest.Contains(t, body, "电话号码应有 5 到 20 位数字", true)
	apptest.Equal(t, "addresses", site.Rows("addresses"), 0)
}

func TestABannedMemberMayReadAndDeleteTheirAddress(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	admin, member := site.Admin("root"), site.Member("amy")
	member.Browser().Do(post, addressPage, beijingAddress()).Want(http.StatusSeeOther)
	admin.Do("PUT", "/admin/users/amy/ban", apptest.JSON{"reason": "Rules"}).Want(http.StatusNoContent)

	member = member.SignInRestricted()
	apptest.Contains(t, member.Get(addressPage).Want(http.StatusOK).Body, "景山前街", true)
	amy := member.Anonymous().Browser()
	amy.Do(post, "/signin", form("login", "amy", "password", apptest.Password)).Want(http.StatusForbidden)
	body := page(amy, addressPage)
	apptest.Contains(t, body, "景山前街", true)
	apptest.Contains(t, body, "Save address", false)
	amy.Do(post, addressPage, beijingAddress()).Want(http.StatusForbidden)
	apptest.Contains(t, page(amy, send(amy, addressPage+"/delete")), "You have no saved address.", true)
	member.Delete(addressPage).Want(http.StatusNoContent)
}
