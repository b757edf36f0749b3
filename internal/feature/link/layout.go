package link

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/sheet"
	"plaza/internal/core/text"
	"plaza/internal/core/when"
)

// column is something that an export can say of a link.
type column int

const (
	colURL column = iota
	colCode
	colShort
	colCustom
	colTitle
	colTags
	colCreated
	colClicks
	colExpires
	colCap
	colForward
	colStatus
	colPassword
	columns
)

// names are what Shlink, Dub, Bitly, YOURLS and Plaza call each column, as sheet.Name
// reduces them. If a file has several, the first here wins.
var names = [columns][]string{
	colURL:      {"longurl", "destinationurl", "originalurl", "targeturl", "destination", "target", "url"},
	colCode:     {"shortcode", "keyword", "code", "slug", "key", "alias"},
	colShort:    {"shorturl", "shortlink", "bitlink", "link"},
	colCustom:   {"customlink", "customlinks", "custombitlink", "custombitlinks"},
	colTitle:    {"title"},
	colTags:     {"tags", "tag"},
	colCreated:  {"createdat", "datecreated", "created", "timestamp", "date"},
	colClicks:   {"clicks", "totalclicks", "visits", "engagements"},
	colExpires:  {"expiresat", "validuntil"},
	colCap:      {"maxclicks", "maxvisits"},
	colForward:  {"forwardquery"},
	colStatus:   {"status"},
	colPassword: {"passwordhash"},
}

var (
	errNoHeader = fault.New(fault.Invalid, "no_url_column",
		"No column holds the links' targets. The file needs a header row with a column named url, longUrl or "+
			"Destination URL.")
	errTwoColumns = fault.New(fault.Invalid, "duplicate_column",
		"Two columns are named {column}. Remove or rename one.")
	errNotCount = fault.New(fault.Invalid, "unreadable_number",
		"The {column} “{value}” cannot be read as a whole number. Write it with digits only.")
	errNotDate = fault.New(fault.Invalid, "unreadable_date",
		"The {column} “{value}” is not a date. Write it like 2024-01-31 15:04.")
	errDateOrder = fault.New(fault.Invalid, "ambiguous_date",
		"The {column} “{value}” may have the day or the month first. Import again with the date order set to "+
			"dmy or mdy.")
	errNotSwitch = fault.New(fault.Invalid, "unreadable_switch", "The {column} “{value}” should be true or false.")
	errNotHash   = fault.New(fault.Invalid, "invalid_password_hash",
		"The password hash is not one that Plaza has exported.")

	// mangled is what a spreadsheet makes of a code that looks like a number or a date.
	mangled = regexp.MustCompile(`^(?:[\d.,/ :+-]+(?:[eE][+-]?\d+)?|(?i:true|false)|\d+-[A-Za-z]{3}|[A-Za-z]{3}-\d+)$`)
)

// ImportOptions settle what a file leaves open.
type ImportOptions struct {
	TimeZone  string // of dates that name none; UTC if empty
	DateOrder string // dmy or mdy; if empty, the file's own dates must show it
	Encoding  string // a WHATWG label such as gbk, for a file that is neither marked nor UTF-8
}

// layout knows where a file has each column.
type layout struct {
	*sheet.Table

	at    [columns]int // -1 if it has none
	zone  *time.Location
	order when.Order
}

func locate(header []string) (at [columns]int, found int) {
	for c, known := range names {
		at[c] = -1
		for _, name := range known {
			at[c] = slices.Index(header, name)
			if at[c] >= 0 {
				found++
				break
			}
		}
	}
	if at[colURL] < 0 {
		return at, 0
	}
	return at, found
}

func openLayout(file []byte, opts ImportOptions) (l *layout, err error) {
	l = &layout{order: when.Order(opts.DateOrder)}
	if l.order != "" && l.order != when.DayFirst && l.order != when.MonthFirst {
		return nil, fault.ErrChoice.On("date_order").With("choices", "dmy, mdy")
	}
	l.zone, err = when.Zone(opts.TimeZone)
	if err != nil {
		return nil, err
	}
	l.Table, err = sheet.Open(file, opts.Encoding, func(header []string) int {
		_, found := locate(header)
		return found
	})
	if errors.Is(err, sheet.ErrNoHeader) {
		return nil, errNoHeader
	} else if err != nil {
		return nil, err
	}
	l.at, _ = locate(l.Header)
	for _, i := range l.at {
		if i >= 0 && slices.Contains(l.Header[i+1:], l.Header[i]) {
			return nil, errTwoColumns.With("column", l.Titles[i])
		}
	}
	if l.order == "" {
		l.order = l.DateOrder(slices.DeleteFunc([]int{l.at[colCreated], l.at[colExpires]}, func(i int) bool {
			return i < 0
		})...)
	}
	return l, nil
}

// entry is what a row says.
type entry struct {
	Settings

	code, passwordHash string
	createdAt          time.Time // zero if it is not given
	clicks             int64
}

// cells reads one row, and keeps the first thing that is wrong with it.
type cells struct {
	*layout

	row []string
	err error
}

func (l *layout) read(row sheet.Row) (entry, error) {
	c := &cells{layout: l, row: row.Cells, err: row.Err}
	tags := c.text(colTags)
	if slices.Contains(l.Header, "shortcode") { // Shlink
		tags = strings.ReplaceAll(tags, "|", ",")
	}
	e := entry{
		Settings: Settings{
			URL: c.text(colURL), Title: strings.Join(strings.Fields(c.text(colTitle)), " "), Tags: []string{tags},
			ExpiresAt: c.date(colExpires), MaxClicks: c.count(colCap), ForwardQuery: c.on(colForward),
			Disabled: slices.Contains([]string{"disabled", "deleted", "inactive", "deactivated", "blocked"},
				strings.ToLower(c.text(colStatus))),
		},
		code: c.code(), passwordHash: c.text(colPassword), createdAt: c.date(colCreated), clicks: c.count(colClicks),
	}
	return e, c.err
}

func (c *cells) text(of column) string {
	if c.at[of] < 0 {
		return ""
	}
	cell := c.row[c.at[of]]
	// as database tools write YOURLS's table
	if (cell == "NULL" || cell == `\N`) && slices.Contains(c.Header, "keyword") {
		return ""
	}
	return cell
}

func (c *cells) refuse(f *fault.Error, of column) {
	if c.err == nil {
		c.err = f.With("column", c.Titles[c.at[of]]).With("value", text.Excerpt(c.text(of), 60))
	}
}

func (c *cells) count(of column) int64 {
	n, err := c.Count(c.text(of))
	if err != nil {
		c.refuse(errNotCount, of)
	}
	return n
}

func (c *cells) date(of column) time.Time {
	cell := c.text(of)
	if cell == "" || strings.HasPrefix(cell, "0000-00-00") { // MySQL's word for none
		return time.Time{}
	}
	date, err := sheet.Date(cell, c.zone, c.order)
	if errors.Is(err, when.ErrAmbiguous) {
		c.refuse(errDateOrder, of)
	} else if err != nil {
		c.refuse(errNotDate, of)
	}
	return date
}

func (c *cells) on(of column) bool {
	cell := strings.ToLower(c.text(of))
	on := slices.Contains([]string{"true", "1", "yes", "wahr", "vrai", "是"}, cell)
	if !on && !slices.Contains([]string{"", "false", "0", "no", "falsch", "faux", "否"}, cell) {
		c.refuse(errNotSwitch, of)
	}
	return on
}

// code prefers a custom link to a generated one, and a short URL to a code that a
// spreadsheet may have turned into a number.
func (c *cells) code() string {
	code, address := c.text(colCode), c.text(colShort)
	custom := strings.FieldsFunc(c.text(colCustom), func(r rune) bool { return strings.ContainsRune(", |;\n", r) })
	if len(custom) > 0 {
		code, address = "", custom[0]
	}
	if address != "" && (code == "" || mangled.MatchString(code)) {
		code = pathOf(address)
	}
	if decoded, err := url.PathUnescape(code); err == nil {
		return decoded
	}
	return code
}

// pathOf returns the code in a short URL, which may lack its scheme.
func pathOf(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	if _, rest, found := strings.Cut(address, "/"); found {
		address = rest
	}
	address, _, _ = strings.Cut(address, "?")
	return strings.TrimPrefix(strings.TrimSuffix(address, "/"), "s/")
}
