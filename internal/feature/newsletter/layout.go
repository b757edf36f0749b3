package newsletter

import (
	"cmp"
	"errors"
	"net/mail"
	"strings"
	"time"

	"plaza/internal/core/email"
	"plaza/internal/core/fault"
	"plaza/internal/core/lang"
	"plaza/internal/core/sheet"
	"plaza/internal/core/text"
)

// The columns: what an export can say of a subscriber.
const (
	colEmail = iota
	colName
	colLanguage
	colSince
	colSubscribed // true or false
	colDisabled   // the opposite
	colStatus     // a word
	colUntil      // any date in it means that they left
	colDeleted    // likewise
	columns
)

// names are what Ghost, Substack, Mailchimp, Plaza and people call each column, as sheet.Name reduces them. If a file
// has several, the first here wins. Substack's active_subscription is not among them: it says who pays.
var names = [columns][]string{
	colEmail: {
		"email", "emailaddress", "subscriberemail", "emails", "mail", "邮箱", "电子邮箱", "电子邮件", "邮箱地址", "邮件地址",
	},
	colName:       {"name", "fullname", "姓名", "昵称"},
	colLanguage:   {"language"},
	colSince:      {"createdat", "subscribedat", "subscriptiondate", "startdate", "optintime", "订阅时间"},
	colSubscribed: {"subscribedtoemails", "subscribed", "是否订阅"},
	colDisabled:   {"emaildisabled", "unsubscribed", "已退订"},
	colStatus:     {"status", "状态"},
	colUntil:      {"unsubscribedat", "unsubtime"},
	colDeleted:    {"deletedat", "cleantime"},
}

// statuses says whether each word means that someone gets mail.
var statuses = map[string]bool{
	"": true, "subscribed": true, "active": true, "enabled": true, "confirmed": true, "free": true, "paid": true,
	"comped": true, "已订阅": true, "订阅": true,
	"unsubscribed": false, "inactive": false, "disabled": false, "unconfirmed": false, "pending": false,
	"cancelled": false, "canceled": false, "cleaned": false, "bounced": false, "complained": false,
	"blocklisted": false, "已退订": false, "退订": false,
}

const (
	maxName = 200
	// substackDeleted is the domain that Substack gives the address of someone who had their account deleted.
	substackDeleted = "deletion-request.substack.com"
)

var (
	errNoEmailColumn = fault.New(fault.Invalid, "no_email_column",
		"No column holds the addresses. The file needs a header row with a column named email.")
	errRowAddress = fault.New(fault.Invalid, "unreadable_address",
		"“{value}” is not an email address like name@example.com.")
	errRowStatus = fault.New(fault.Invalid, "unreadable_status",
		"The {column} “{value}” should be subscribed or unsubscribed.")

	// earliest is before any newsletter. An older date is a stand-in for none, such as 1970-01-01.
	earliest = time.Date(1990, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// layout knows where a file has each column.
type layout struct {
	*sheet.Import

	strings *lang.Catalog
	now     time.Time
}

// entry is what a row says. Its address is empty if the row stands for nobody.
type entry struct {
	address        email.Address
	name, language string
	subscribed     bool
	since, until   int64 // 0 if the row does not say
}

func (s *Service) openLayout(file []byte, opts sheet.ImportOptions) (*layout, error) {
	table, err := sheet.OpenImport(file, opts, names[:], colSince, colUntil)
	if errors.Is(err, sheet.ErrNoHeader) {
		return nil, errNoEmailColumn
	}
	if err != nil {
		return nil, err
	}
	table.Nulls = []string{"NULL", "null", `\N`, "N/A", "n/a", "NA", "-"}
	return &layout{Import: table, strings: s.strings, now: s.db.Now()}, nil
}

func (l *layout) read(row sheet.Row) (e entry, err error) {
	c := l.Read(row)
	if c.Err != nil {
		return e, c.Err
	}
	typed := strings.TrimPrefix(c.Text(colEmail), "mailto:")
	e.name = c.Text(colName)
	if named, err := mail.ParseAddress(typed); err == nil && strings.HasSuffix(typed, ">") { // from an address book
		typed, e.name = named.Address, cmp.Or(e.name, named.Name)
	}
	e.address, err = parseAddress(typed)
	if err != nil {
		return e, errRowAddress.With("value", text.Excerpt(typed, 60))
	}
	if strings.EqualFold(e.address.Domain(), substackDeleted) {
		return entry{}, nil
	}
	e.name = text.Excerpt(e.name, maxName)
	if known := l.strings.Find(c.Text(colLanguage)); known != nil {
		e.language = known.Code
	}
	e.subscribed = getsMail(c)
	unclear := c.Err
	e.since, e.until = l.millis(c.Date(colSince)), l.millis(c.Date(colUntil))
	if !e.subscribed {
		return e, unclear // a bad date must not lose the fact that they left
	}
	return e, c.Err
}

// getsMail is false if any column says that the person left.
func getsMail(c *sheet.Cells) bool {
	active, known := statuses[text.Fold(c.Text(colStatus))]
	if !known {
		c.Refuse(errRowStatus, colStatus)
	}
	wanted := c.Text(colSubscribed) == "" || c.On(colSubscribed)
	return wanted && !c.On(colDisabled) && active && c.Text(colUntil) == "" && c.Text(colDeleted) == ""
}

func (l *layout) millis(t time.Time) int64 {
	if t.Before(earliest) {
		return 0
	}
	return min(t.UnixMilli(), l.now.UnixMilli())
}
