package newsletter_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"plaza/internal/apptest"
)

// importFile returns the report like "2 imported, 1 skipped; row 5 unreadable_address".
func importFile(c *apptest.Client, file string) string {
	report := apptest.As[struct {
		Imported, Skipped int
		Errors            []struct {
			Row  int
			Code string
		}
	}](c.Do("POST", "/me/subscribers/import", file).Want(http.StatusOK))
	parts := []string{fmt.Sprintf("%d imported, %d skipped", report.Imported, report.Skipped)}
	for _, e := range report.Errors {
		parts = append(parts, fmt.Sprintf("row %d %s", e.Row, e.Code))
	}
	return strings.Join(parts, "; ")
}

func TestExportsAreReadAsTheirProgramsMeanThem(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ file, report string }{
		"Ghost": {"id,email,name,note,subscribed_to_emails,complimentary_plan,stripe_customer_id,created_at," +
			"deleted_at,labels,tiers\n" +
			"1,in@example.com,In,\"two\nlines\",true,false,,2023-05-01T10:00:00.000Z,,\"a,b\",\n" +
			"2,out@example.com,Out,,false,true,cus_1,2023-05-02T10:00:00.000Z,,,Gold\n",
			"1 imported, 1 skipped"},
		"Substack": {"email,active_subscription,expiry,plan,email_disabled,created_at,first_payment_at\n" +
			"in@example.com,false,,,false,2023-05-01T10:00:00.000Z,\n" +
			"out@example.com,true,2024-01-01T00:00:00.000Z,yearly,true,not a date,\n" +
			"123@deletion-request.substack.com,false,,,false,2023-05-01T10:00:00.000Z,\n",
			"1 imported, 2 skipped"},
		"Mailchimp": {"Email Address,OPTIN_TIME,CLEAN_TIME\nin@example.com,2023-05-01 10:00:00,\n" +
			"out@example.com,2023-05-01 10:00:00,2024-01-01 10:00:00\n",
			"1 imported, 1 skipped"},
		"a German Excel": {"\ufeffMeine Leser;;\r\nE-Mail;email_disabled;created_at\r\n" +
			" in@example。com ;FALSCH;25.05.2023 10:00\r\n;;\r\nout@example.com;WAHR;01.02.2023\r\n",
			"1 imported, 1 skipped"},
		"an address book": {"邮箱,状态\nIn <in@example.com>,\nout@example.com,已订阅\nout@example.com,已退订\n" +
			"nobody,\nodd@example.com,maybe\n",
			"1 imported, 2 skipped; row 5 unreadable_address; row 6 unreadable_status"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := start(t)
			apptest.Equal(t, "the report", importFile(p.amy, c.file), c.report)
			apptest.Contains(t, importFile(p.amy, c.file), "0 imported", true)
			apptest.Are(t, "the list", p.list(), "in@example.com subscribed", "out@example.com unsubscribed")
			p.mail("News")
			apptest.Are(t, "mails", p.inbox.Empty(), "in@example.com")
		})
	}
}

func TestAFileThatCannotBeReadIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	p := start(t)
	for code, file := range map[string]string{
		"no_email_column": "name\nLi\n", "duplicate_column": "email,Email\na@example.com,b@example.com\n",
		"not_csv": "PK\x03\x04",
	} {
		p.amy.Do("POST", "/me/subscribers/import", file).Problem(http.StatusUnprocessableEntity, code)
	}
	const gbk = "email,name\nli@example.com,\xc0\xee\n"
	p.amy.Do("POST", "/me/subscribers/import", gbk).Want(http.StatusUnprocessableEntity)
	importFile(p.amy.WithHeader("Content-Type", "text/csv; charset=gbk"), gbk)
	apptest.Equal(t, "the name", p.subscribers()[0].Name, "李")
	for _, other := range []*apptest.Client{p.Member("bob"), p.Moderator("mod")} {
		other.Do("POST", "/me/subscribers/import", "email\na@example.com").
			Problem(http.StatusForbidden, "import_not_allowed")
	}
}

func TestWhoeverUnsubscribedStaysSoAfterRemovalAndImport(t *testing.T) {
	t.Parallel()
	p := start(t)
	all := []string{"before@example.com", "after@example.com", "stays@example.com"}
	p.amy.AddSubscribers(all...)
	p.mail("News")
	browser := p.Visitor().Browser()
	browser.Do("POST", p.inbox.One("before@example.com").Link(), nil).Want(http.StatusOK)
	for _, s := range p.subscribers() {
		p.root.Do("DELETE", "/me/subscribers/"+s.ID, nil).Want(http.StatusNotFound)
		p.amy.Delete("/me/subscribers/" + s.ID)
	}
	browser.Do("POST", p.inbox.One("after@example.com").Link(), nil).Want(http.StatusOK)
	apptest.Equal(t, "the report", importFile(p.amy, strings.ToUpper("email\n"+strings.Join(all, "\n"))),
		"1 imported, 2 skipped")
	apptest.Are(t, "the list", p.list(), "STAYS@EXAMPLE.COM subscribed")

	p.request("before@example.com")
	browser.Do("POST", p.inbox.One("before@example.com").Link(), nil).Want(http.StatusOK)
	importFile(p.amy, "email,email_disabled\nbefore@example.com,true\nstays@example.com,true")
	apptest.Are(t, "the list after their own choice", p.list(),
		"STAYS@EXAMPLE.COM unsubscribed", "before@example.com subscribed")
}

func TestAnExportIsSafeInASpreadsheetAndImportsFaithfully(t *testing.T) {
	t.Parallel()
	p := start(t)
	importFile(p.amy, "email,name,subscribed_to_emails,created_at,language\n"+
		"+tag@example.com,=1+1,true,2023-05-01 10:00,zh\nout@example.com,\"O'Neil, 李\",false,2023-05-02,\n")
	p.amy.AddSubscribers(addresses(150)...)
	exported := p.amy.Get("/me/subscribers/export").Want(http.StatusOK).Body
	apptest.Contains(t, exported, "\n'+tag@example.com,'=1+1,true,2023-05-01T10:00:00Z,,zh,false\n", true)
	apptest.Equal(t, "the report", importFile(p.root, exported), "151 imported, 1 skipped")
	apptest.Are(t, "the second export", slices.Sorted(strings.Lines(p.root.Get("/me/subscribers/export").Body)),
		slices.Sorted(strings.Lines(exported))...)
	found := apptest.As[apptest.List[subscriber]](p.amy.Get("/me/subscribers?q=DER014"))
	apptest.Equal(t, "found", len(found.Items), 10)
}
