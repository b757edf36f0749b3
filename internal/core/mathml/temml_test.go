package mathml_test

import (
	"encoding/xml"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"plaza/internal/core/mathml"
)

// tree is an element of either converter's output.
type tree struct {
	XMLName xml.Name
	Attrs   []xml.Attr `xml:",any,attr"`
	Text    string     `xml:",chardata"`
	Kids    []tree     `xml:",any"`
}

func parse(t testing.TB, output string) tree {
	t.Helper()
	var root tree
	err := xml.Unmarshal([]byte(output), &root)
	if err != nil {
		t.Fatalf("%v in %s", err, output)
	}
	return root
}

func (n tree) attr(name string) string {
	for _, a := range n.Attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// sameMark drops what cannot be seen, and makes one of the characters that draw the same mark.
var sameMark = strings.NewReplacer(
	" ", "", "\u00a0", "", "\u2009", "", "\u200b", "", "\u2061", "", "\ufe00", "", "\ufe0e", "", "∣", "|",
	"^", "ˆ", "\u0302", "ˆ", "~", "˜", "‾", "¯", "\u20d7", "→", "\u20d6", "←", "\u20e1", "↔", "″", "′′",
)

// outline writes the structure of a formula: its characters in order, inside the elements that arrange them. It
// leaves out wrappers, spacing and styling, and whether a character is in <mi>, <mn>, <mo> or <mtext>.
func outline(n tree) string {
	var kids []string
	for _, kid := range n.Kids {
		kids = append(kids, outline(kid))
	}
	name := n.XMLName.Local
	switch {
	case (name == "mover" || name == "munder") && kids[1] == "":
		return kids[0] // temml gives an arrow's label its least width this way
	case name == "mtable" && len(kids) == 1 && strings.HasPrefix(kids[0], "mtr«mtd«mtable«") &&
		strings.Count(kids[0], "mtable") == 1 && strings.HasSuffix(kids[0], "»»»»»"):
		// And it puts an equation in a table of one cell.
		return strings.TrimSuffix(strings.TrimPrefix(kids[0], "mtr«mtd«"), "»»")
	}
	switch name {
	case "annotation", "mspace":
		return ""
	case "mi", "mn", "mo", "mtext":
		return norm.NFC.String(sameMark.Replace(n.Text)) + strings.Join(kids, "")
	case "math", "semantics", "mrow", "mstyle", "mpadded", "menclose":
		return strings.Join(kids, "")
	case "msqrt", "mphantom", "mtd":
		return name + "«" + strings.Join(kids, "") + "»"
	case "mtr":
		// Both converters centre a tagged line with empty cells.
		cells := strings.Join(kids, "")
		for strings.HasSuffix(cells, "mtd«»") {
			cells = strings.TrimSuffix(cells, "mtd«»")
		}
		return "mtr«" + strings.TrimPrefix(strings.TrimPrefix(cells, "mtd«»"), "mtd«»") + "»"
	case "mfrac":
		if strings.HasPrefix(n.attr("linethickness"), "0") {
			name = "stack"
		}
		fallthrough
	default:
		return fmt.Sprintf("%s«%s»", name, strings.Join(kids, "¦"))
	}
}

func linesOf(t testing.TB, name string) []string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(content)), "\n")
}

// differences are on purpose. As in TeX, a script belongs to a plain closing bracket, and not to all that it closes.
var differences = map[string]string{`(a+b)^n`: `(a+bmsup«)¦n»`}

// testdata/temml.js writes temml.txt, and `make lint-js` fails if that is out of date.
func TestStructureIsTemmls(t *testing.T) {
	t.Parallel()
	formulas, theirs := linesOf(t, "formulas.txt"), linesOf(t, "temml.txt")
	if len(formulas) != len(theirs) {
		t.Fatalf("%d formulas, and %d lines from temml", len(formulas), len(theirs))
	}
	for i, tex := range formulas {
		ours, err := new(mathml.Converter).Convert(tex, true)
		if err != nil {
			t.Errorf("%s: %v", tex, err)
			continue
		}
		got, want := outline(parse(t, ours.MathML)), outline(parse(t, theirs[i]))
		if differences[tex] != "" {
			want = differences[tex]
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", tex, got, want)
		}
	}
}
