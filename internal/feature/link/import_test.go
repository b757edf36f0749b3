package link_test

import (
	"encoding/csv"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/sheet"
	"plaza/internal/infra/db/dbtest"
)

type report struct {
	Imported, Skipped int
	Errors            []struct {
		Row           int
		Code, Message string
	}
}

func (r report) String() string {
	s := fmt.Append(nil, r.Imported, " in, ", r.Skipped, " skipped")
	for _, e := range r.Errors {
		s = fmt.Append(s, ", ", e.Row, " ", e.Code)
	}
	return string(s)
}

func send(member *apptest.Client, file string, query ...string) string {
	return apptest.As[report](member.Do("POST", "/links/import?"+strings.Join(query, "&"), file).Want(200)).String()
}

func links(member *apptest.Client) []string {
	return apptest.Pluck(apptest.All[apptest.Link](member, "/links"), func(l apptest.Link) string {
		return fmt.Sprintf("%s %s %q %q %s %d", l.Code, l.URL, l.Title, l.Tags,
			l.CreatedAt.Format(time.DateTime), l.Clicks)
	})
}

var exports = map[string][2]string{
	"Shlink": {
		"createdAt,domain,shortCode,shortUrl,longUrl,title,tags,visits\n" +
			"2024-01-02T15:04:05+08:00,,%E5%8F%8C11,https://s.test/%E5%8F%8C11,https://example.com/a,\"Sale, " +
			"\"\"big\"\"\",shop|促销,1234\n",
		`双11 https://example.com/a "Sale, \"big\"" ["shop" "促销"] 2024-01-02 07:04:05 1234`,
	},
	"Dub": {
		"Short link,Destination URL,Clicks,Created " +
			"at,Tags,Title\nhttps://dub.sh/aB1,https://example.com/b,7,2024-01-02T15:04:05.000Z,\"a, b\",'=1+1\n",
		`aB1 https://example.com/b "=1+1" ["a" "b"] 2024-01-02 15:04:05 7`,
	},
	"Bitly": {
		"Link,Custom Link,Date created,Title,Destination " +
			"URL,Engagements,Status\nbit.ly/3xYz,bit.ly/my-sale,2024-01-02 15:04:05 " +
			"+0000,Sale,https://example.com/c,9,Active\n",
		`my-sale https://example.com/c "Sale" [] 2024-01-02 15:04:05 9`,
	},
	"older Bitly": {
		"BITLINK,Long URL,Created,Total Clicks\nhttps://bit.ly/3xYz,https://example.com/d,2024-01-02T15:04:05+0000,0\n",
		`3xYz https://example.com/d "" [] 2024-01-02 15:04:05 0`,
	},
	"YOURLS": {
		"\"keyword\",\"url\",\"title\",\"timestamp\",\"ip\",\"clicks\"\n" +
			"\"Oz\",\"https://example.com/e\",NULL,\"2024-01-02 15:04:05\",\"203.0.113.1\",\"3\"\n",
		`Oz https://example.com/e "" [] 2024-01-02 15:04:05 3`,
	},
	"a column of custom short URLs": {
		"URL,Custom short URL,Created\nhttps://example.com/g,spring,2024-01-02\n",
		`spring https://example.com/g "" [] 2024-01-02 00:00:00 0`,
	},
	"a code that a Chinese spreadsheet took for a date": {
		"shortCode,shortUrl,longUrl,createdAt\n11月11日,https://s.test/11-11,https://example.com/h,2024-01-02\n",
		`11-11 https://example.com/h "" [] 2024-01-02 00:00:00 0`,
	},
	"a code that a German spreadsheet took for a date": {
		"shortCode,shortUrl,longUrl,createdAt\n01. Mrz,https://s.test/1-3,https://example.com/i,2024-01-02\n",
		`1-3 https://example.com/i "" [] 2024-01-02 00:00:00 0`,
	},
	"a short URL with a folder": {
		"shortCode,shortUrl,longUrl,createdAt\nv2,https://s.test/go/v2,https://example.com/j,2024-01-02\n",
		`v2 https://example.com/j "" [] 2024-01-02 00:00:00 0`,
	},
	"Dub's code with a slash": {
		"Short link,Destination URL,Clicks,Created at\n" +
			"https://dub.sh/promo/summer,https://example.com/k,n/a,2024-01-02\n",
		`promo/summer https://example.com/k "" [] 2024-01-02 00:00:00 0`,
	},
	"a code that a spreadsheet took for a number": {
		"shortCode,shortUrl,longUrl,createdAt\n7,https://s.test/007,https://example.com/f,45293.5\n",
		`007 https://example.com/f "" [] 2024-01-02 12:00:00 0`,
	},
}

func TestEachShortenersExportComesInOnce(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	for name, export := range exports {
		member := site.Crowd(1)[0]
		apptest.Equal(t, name, send(member, export[0]), "1 in, 0 skipped")
		apptest.Equal(t, name+" again", send(member, export[0]), "0 in, 1 skipped")
		apptest.Are(t, name, links(member), export[1])
		fields := strings.Fields(export[1])
		leadsTo(t, site.Click(apptest.Link{Code: fields[0]}), fields[1])
	}
}

func TestAnImportedCodeWithASlashKeepsItsAddress(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, func(c *apptest.Config) { c.ShortURL = "http://go.test" })
	amy := site.Member("amy")
	apptest.Equal(t, "report", send(amy, "key,url\npromo/summer,"+target+"\na/../b,"+target+"\na//b,"+target),
		"1 in, 0 skipped, 3 invalid_code, 4 invalid_code")
	l := apptest.As[apptest.Link](amy.Get("/links/promo%2Fsummer"))
	apptest.Equal(t, "short URL", l.ShortURL, "http://go.test/promo/summer")
	leadsTo(t, site.Visitor().At("GET", "/s/promo/summer", nil), target)
	leadsTo(t, site.Visitor().WithHeader("Host", "go.test").At("GET", "/promo/summer", nil), target)
	site.Visitor().At("GET", "/promo/summer", nil).Want(404)
	amy.Do("PATCH", l.Path(), JSON{"password": "open"}).Want(200)
	leadsTo(t, site.Visitor().At("GET", "/s/promo/summer", nil), l.Short())
	site.Visitor().At("POST", l.Short(), url.Values{"password": {"open"}}).Want(303)
}

func encode(t *testing.T, to encoding.Encoding, s string) string {
	t.Helper()
	encoded, err := to.NewEncoder().String(s)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestAFileThatASpreadsheetSavedGivesTheSame(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	const clean = "keyword,url,title,timestamp,clicks\na,https://example.com/?x;y,露营,2024-02-01 " +
		"15:04,1234\nb,https://example.com/,,2024-01-31 00:00,0\n"
	tabs := strings.ReplaceAll(clean, ",", "\t")
	with := strings.NewReplacer
	for name, file := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "CRLF": with("\n", "\r\n").Replace(clean),
		"CR": with("\n", "\r").Replace(clean), "tabs": tabs,
		"UTF-16": encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), tabs),
		"semicolons": "sep=;\n" +
			with(",", ";", "https://example.com/?x;y", `"https://example.com/?x;y"`, "1234", "1.234", "2024-02-01",
				"01.02.2024", "2024-01-31", "31.01.2024").Replace(clean),
		"title and blanks": "My links, 2024,,,\n\n,,,,\n" + with("\n", ",\n\n").Replace(clean),
		"American": with("1234", `"1,234.00"`, "2024-02-01 15:04", "2/1/24 3:04 PM", "2024-01-31 00:00",
			"1/31/24").Replace(clean),
		"Chinese": with("1234", "１２３４", "2024-02-01", "2024年2月1日", "2024-01-31", "2024/1/31", "keyword,url",
			" KeyWord , URL").Replace(clean),
	} {
		apptest.Equal(t, name, send(amy, file), "2 in, 0 skipped")
		apptest.Are(t, name, links(amy), `a https://example.com/?x;y "露营" [] 2024-02-01 15:04:00 1234`,
			`b https://example.com/ "" [] 2024-01-31 00:00:00 0`)
		amy.Delete("/links/a")
		amy.Delete("/links/b")
	}
}

func TestAFileInAnotherEncodingComesInOnceThatIsNamed(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	as := func(label string) *apptest.Client { return amy.WithHeader("Content-Type", "text/csv; charset="+label) }
	for _, c := range []struct {
		label, title string
		to           encoding.Encoding
	}{
		{"gbk", "哔哩哔哩", simplifiedchinese.GBK},
		{"GB2312", "周末去露营", simplifiedchinese.GBK},
		{"windows-1252", "Café crème", charmap.Windows1252},
	} {
		file := encode(t, c.to, "code,url,title,created,clicks\na,"+target+","+c.title+",2024-01-02,n/a\n")
		refusal := amy.Do("POST", "/links/import", file)
		refusal.Problem(422, "unknown_encoding")
		apptest.Contains(t, refusal.Body, "charset=", true)
		as("utf-8").Do("POST", "/links/import", file).Problem(422, "invalid_encoding")
		as("klingon").Do("POST", "/links/import", file).Problem(422, "unsupported_encoding")
		apptest.Are(t, "after the refusals", links(amy))

		apptest.Equal(t, c.label, send(as(c.label), file), "1 in, 0 skipped")
		apptest.Are(t, c.label, links(amy), fmt.Sprintf("a %s %q [] 2024-01-02 00:00:00 0", target, c.title))
		amy.Delete("/links/a")
	}
}

func TestABadRowIsReportedByNumberAndTheRestGoIn(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	site.Member("bob").Shorten(target, JSON{"code": "taken"})
	apptest.Equal(t, "report",
		send(amy, "code,url\na,https://example.com/\nb,javascript:alert(1)\nc,https://example.com/\n"),
		"2 in, 0 skipped, 3 url_scheme")

	file := strings.Join([]string{
		"code,url,title,clicks,created_at",
		`d,` + target + `,"two` + "\n" + `lines"`, "",
		"taken," + target, "a," + target, "e?," + target, "f," + target + ",,1.5", "g," + target + ",,,01/02/2024",
		"h," + target + ",,,soon",
		`i,` + target + `,"open`, "j," + target + ",a,1,,b", "k," + target + `,a 5" disk`, "," + target,
		"l," + target + ",,1.000",
	}, "\n")
	apptest.Equal(t, "report", send(amy, file),
		"3 in, 0 skipped, 4 code_taken, 5 code_taken, 6 invalid_code, 7 unreadable_number, "+
			"8 ambiguous_date, 9 unreadable_date, 10 unclosed_quote, 11 too_many_cells, 14 unreadable_number")
	apptest.Contains(t, send(amy, file, "date_order=dmy", "time_zone=Asia/Shanghai"), "1 in, 3 skipped", true)
	apptest.Equal(t, "date", apptest.As[apptest.Link](amy.Get("/links/g")).CreatedAt.Format(time.DateTime),
		"2024-01-31 16:00:00")

	for file, code := range map[string]string{
		"": "no_url_column", "a," + target: "no_url_column", "PK\x03\x04": "not_csv", "url,URL\n": "duplicate_column",
	} {
		amy.Do("POST", "/links/import", file).Problem(422, code)
	}
	amy.Do("POST", "/links/import", "url\n"+strings.Repeat("x\n", sheet.MaxImportRows+1)).Problem(413, "too_many_rows")
	apptest.Equal(t, "a costly hash",
		send(amy, "url,password_hash\n"+target+`,"$argon2id$v=19$m=4000000,t=2,p=1$`+strings.Repeat("A", 22)+"$"+
			strings.Repeat("A", 43)+`"`),
		"0 in, 0 skipped, 2 invalid_password_hash")
}

func TestTheExportComesBackWithoutLossOrFormulas(t *testing.T) {
	t.Parallel()
	old, fresh := apptest.Start(t), apptest.Start(t)
	amy, moved := old.Member("amy"), fresh.Member("amy")
	var many strings.Builder
	for i := range 250 {
		fmt.Fprintf(&many, "%s%d,2024-01-02 00:%02d:%02d\n", target, i, i/60, i%60)
	}
	send(amy, "url,created\n"+many.String())
	for _, code := range []string{"-1", "007", "双十一", "TRUE"} {
		amy.Shorten(target, JSON{"code": code, "title": `=HYPERLINK("x"), '` + code, "tags": []string{"+a", "b|c"}})
		old.Clock.Advance(time.Second)
	}
	amy.Do("PATCH", "/links/007", JSON{
		"title": "'@already", "disabled": true, "forward_query": true, "expires_at": time.Now().Add(time.Hour),
	}).Want(200)
	locked := amy.Shorten(target, JSON{"password": "open", "max_clicks": 2})
	old.Visitor().At("POST", locked.Short(), url.Values{"password": {"open"}}).Want(303)
	amy.Stats(locked)

	file := amy.Get("/links/export").Want(200).Body
	rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	formula := func(cell string) bool { return strings.IndexAny(cell, "=+-@") == 0 }
	if err != nil || slices.ContainsFunc(slices.Concat(rows...), formula) {
		t.Errorf("a cell is a formula, or %v", err)
	}
	apptest.Equal(t, "back home", send(amy, file), "0 in, 255 skipped")
	apptest.Equal(t, "elsewhere", send(moved, file), "255 in, 0 skipped")
	want := apptest.All[apptest.Link](amy, "/links")
	for i := range want {
		want[i].ShortURL = fresh.URL + want[i].Short()
	}
	apptest.Equal(t, "links", apptest.All[apptest.Link](moved, "/links"), want)
	fresh.Visitor().At("POST", locked.Short(), url.Values{"password": {"open"}}).Want(303)
	fresh.Click(locked).Want(410)
}

func FuzzImport(f *testing.F) {
	for _, export := range exports {
		f.Add([]byte(export[0]))
	}
	f.Add([]byte("\xff\xfeu\x00r\x00l\x00\n\x00\"\x00"))
	site := apptest.Start(f)
	amy := site.Member("amy")
	v := access.Viewer{ID: id.OrNone(amy.ID)}
	f.Fuzz(func(t *testing.T, file []byte) {
		report, err := site.Links.Import(t.Context(), v, file, sheet.ImportOptions{})
		if err != nil {
			apptest.Equal(t, "the file is to blame", fault.From(err).Kind != fault.Internal, true)
			return
		}
		last := 1
		for _, problem := range report.Problems {
			if problem.Row <= last {
				t.Errorf("row %d after %d", problem.Row, last)
			}
			last = problem.Row
		}
		for _, l := range apptest.All[apptest.Link](amy.In(t), "/links") {
			if l.Clicks < 0 || strings.ContainsAny(l.Code, "?#% \x00") || path.Clean("/"+l.Code) != "/"+l.Code ||
				!strings.HasPrefix(l.URL, "http") || strings.ContainsAny(l.URL, " \r\n\x00") {
				t.Errorf("%q %q %d", l.Code, l.URL, l.Clicks)
			}
		}
		dbtest.Exec(t, site.DB, "DELETE FROM links") // or a taken code would hide the next file's row
	})
}

func TestShorteningNeverReturnsALinkThatWasImportedDead(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, file := site.Member("amy"), "url,status,max_clicks,clicks\n"+target+",disabled,,\n"+target+",active,2,2\n"
	for range 2 {
		amy.Do("POST", "/links/import", file).Want(200)
		apptest.Equal(t, "links", len(apptest.All[apptest.Link](amy, "/links")), 2)
	}
	leadsTo(t, site.Click(amy.Shorten(target)), target)
	apptest.Equal(t, "the capped one is new",
		amy.Do("POST", "/links", JSON{"url": target, "max_clicks": 2}).Status, 201)
}
