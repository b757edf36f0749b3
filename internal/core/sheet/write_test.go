package sheet_test

import (
	"testing"

	"plaza/internal/core/sheet"
)

func TestFormulasAreDefusedAndComeBackWhole(t *testing.T) {
	t.Parallel()
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "+86 138": "'+86 138", "-2": "'-2", "@SUM(A1)": "'@SUM(A1)", "\t=1": "'\t=1", " =1": "' =1",
		"＝1": "'＝1", "'=1": "''=1", "'tis": "'tis", "a=b": "a=b", "": "", "谢谢": "谢谢",
	} {
		if got := sheet.Defuse(cell); got != want || sheet.Restore(got) != cell {
			t.Errorf("%q becomes %q and comes back as %q; want %q", cell, got, sheet.Restore(got), want)
		}
	}
}
