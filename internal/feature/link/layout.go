package link

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"plaza/internal/core/fault"
	"plaza/internal/core/sheet"
)

// The columns: what an export can say of a link.
const (
	colURL = iota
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
	colURL:   {"longurl", "destinationurl", "originalurl", "targeturl", "destination", "target", "url"},
	colCode:  {"shortcode", "keyword", "code", "slug", "key", "alias", "backhalf"},
	colShort: {"shorturl", "shortlink", "bitlink", "link"},
	colCustom: {
		"customlink", "customlinks", "custombitlink", "custombitlinks", "customshorturl", "customshortlink",
		"customurl", "customcode", "customslug", "customalias", "customkeyword", "custombackhalf",
	},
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
	errNotHash = fault.New(fault.Invalid, "invalid_password_hash",
		"The password hash is not one that Plaza has exported.")
)

func openLayout(file []byte, opts sheet.ImportOptions) (*sheet.Import, error) {
	l, err := sheet.OpenImport(file, opts, names[:], colCreated, colExpires)
	if errors.Is(err, sheet.ErrNoHeader) {
		return nil, errNoHeader
	}
	if err != nil {
		return nil, err
	}
	if slices.Contains(l.Header, "keyword") { // as database tools write YOURLS's table
		l.Nulls = []string{"NULL", `\N`}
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

func readEntry(l *sheet.Import, row sheet.Row) (entry, error) {
	c := l.Read(row)
	tags := c.Text(colTags)
	if slices.Contains(l.Header, "shortcode") { // Shlink
		tags = strings.ReplaceAll(tags, "|", ",")
	}
	e := entry{
		Settings: Settings{
			URL: c.Text(colURL), Title: strings.Join(strings.Fields(c.Text(colTitle)), " "), Tags: []string{tags},
			ExpiresAt: c.Date(colExpires), MaxClicks: c.Count(colCap), ForwardQuery: c.On(colForward),
			Disabled: slices.Contains([]string{"disabled", "deleted", "inactive", "deactivated", "blocked"},
				strings.ToLower(c.Text(colStatus))),
		},
		code: codeOf(c), passwordHash: c.Text(colPassword), createdAt: c.Date(colCreated), clicks: c.Count(colClicks),
	}
	return e, c.Err
}

// codeOf prefers a custom link to a generated one, and a short URL to a code that a spreadsheet may have turned
// into a number or a date, in any language.
func codeOf(c *sheet.Cells) string {
	code, address := c.Text(colCode), c.Text(colShort)
	custom := strings.FieldsFunc(c.Text(colCustom), func(r rune) bool { return strings.ContainsRune(", |;\n", r) })
	if len(custom) > 0 {
		code, address = "", custom[0]
	}
	// A short URL may have a folder before its code.
	if path := pathOf(address); path != "" && (code == "" || mayBeMangled(code) && !strings.HasSuffix(path, "/"+code)) {
		code = path
	}
	if decoded, err := url.PathUnescape(code); err == nil {
		return decoded
	}
	return code
}

// mayBeMangled reports whether a code has a digit, as every date and number does, or is in capitals, as TRUE is.
func mayBeMangled(code string) bool {
	return strings.ContainsFunc(code, unicode.IsDigit) || code == strings.ToUpper(code)
}

// pathOf returns the code in a short URL, which may lack its scheme, or its host too.
func pathOf(address string) string {
	_, whole, hasScheme := strings.Cut(address, "://")
	host, rest, found := strings.Cut(cmp.Or(whole, address), "/")
	if hasScheme || found && (host == "" || strings.ContainsAny(host, ".:")) {
		address = rest
	}
	address, _, _ = strings.Cut(address, "?")
	return strings.TrimPrefix(strings.TrimSuffix(address, "/"), "s/")
}
