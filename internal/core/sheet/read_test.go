package sheet_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"plaza/internal/core/sheet"
)

func FuzzWhatIsWrittenReadsBack(f *testing.F) {
	f.Add("=1+1", "say \"hi\",\r\nthen; go")
	f.Add("'@a", " 周末\t露营 ")
	f.Add("\n\"", "row;left;right")
	f.Add(" '@a", "\n") // trimmed before they are restored, these lose and gain an apostrophe
	header := []string{"row", "left", "right"}
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	f.Fuzz(func(t *testing.T, left, right string) {
		if !utf8.ValidString(left) || !utf8.ValidString(right) || strings.ContainsRune(left+right, 0) {
			t.Skip("the site holds no such text")
		}
		written := [][]string{{"1", left, right}, {"2", right, left}, {"3", "", "end"}}
		var file bytes.Buffer
		w, err := sheet.NewWriter(&file, header...)
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(w.Row(written[0]...), w.Row(written[1]...), w.Row(written[2]...), w.Flush()); err != nil {
			t.Fatal(err)
		}
		table, err := sheet.Open(file.Bytes(), "", func(names []string) int {
			if slices.Equal(names, header) {
				return 1
			}
			return 0
		})
		if err != nil {
			t.Fatal(err)
		}
		rows := slices.Collect(table.Rows)
		if len(rows) != len(written) {
			t.Fatalf("%q has the rows %+v", &file, rows)
		}
		// Reading may only unify line ends, and trim.
		same := func(got, want string) bool {
			return strings.TrimSpace(got) == strings.TrimSpace(lineEnds.Replace(want))
		}
		for i, row := range rows {
			if row.Err != nil || row.Number != i+2 || !slices.EqualFunc(row.Cells, written[i], same) {
				t.Errorf("%q came back as row %d, %q, %v", written[i], row.Number, row.Cells, row.Err)
			}
		}
	})
}
