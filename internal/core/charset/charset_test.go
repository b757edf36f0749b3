package charset_test

import (
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"plaza/internal/core/charset"
)

func TestOneShortTitleInATableIsReadRightly(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for _, title := range []string{"Café", "«пи»", "½ °C", "ção", "Ελλάδα", "露营", "😀"} {
		files[title] = title
	}
	for _, title := range []string{"露营", "双十一", "店", "活动 A"} { // the first is valid UTF-8 by accident
		encoded, err := simplifiedchinese.GBK.NewEncoder().String(title)
		if err != nil {
			t.Fatal(err)
		}
		files[encoded] = title
	}
	early := strings.Repeat("url,title\n", 10_000)
	for file, want := range files {
		reader, err := charset.NewTableReader([]byte(early + file + "\n"))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(reader); string(got) != early+want+"\n" {
			t.Errorf("got %q, %v; want %q", got[len(early):], err, want)
		}
	}
}
