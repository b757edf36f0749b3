package mathml_test

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/microcosm-cc/bluemonday"

	"plaza/internal/core/fault"
	"plaza/internal/core/mathml"
)

var policy = sync.OnceValue(func() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	mathml.Allow(p)
	return p
})

var childCounts = map[string]int{
	"semantics": 2, "mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "munder": 2, "mover": 2, "msubsup": 3,
	"munderover": 3,
}

// checkOutput holds what is true of every formula that converts.
func checkOutput(t *testing.T, out string) {
	t.Helper()
	if len(out) > mathml.MaxOutput {
		t.Errorf("%d bytes", len(out))
	}
	sanitised := policy().Sanitize(out)
	if sanitised != out {
		t.Errorf("the sanitiser changed\n%s\nto\n%s", out, sanitised)
	}
	var walk func(n tree)
	walk = func(n tree) {
		count, isFixed := childCounts[n.XMLName.Local]
		if isFixed && len(n.Kids) != count {
			t.Errorf("<%s> has %d children in %s", n.XMLName.Local, len(n.Kids), out)
		}
		seen := map[string]bool{}
		for _, a := range n.Attrs {
			if seen[a.Name.Local] {
				t.Errorf("%s is given twice in %s", a.Name.Local, out)
			}
			seen[a.Name.Local] = true
		}
		for _, kid := range n.Kids {
			walk(kid)
		}
	}
	walk(parse(t, out))
}

// checkAny reports whether the source converted.
func checkAny(t *testing.T, tex string, display bool) bool {
	t.Helper()
	out, err := new(mathml.Converter).Convert(tex, display)
	if err == nil {
		checkOutput(t, out.MathML)
		return true
	}
	_, isFault := errors.AsType[*fault.Error](err)
	if !isFault || out != (mathml.Formula{}) {
		t.Errorf("%q gave %q and %v", tex, out, err)
	}
	return false
}

func FuzzConvert(f *testing.F) {
	for i, tex := range linesOf(f, "formulas.txt") {
		f.Add(tex, i%2 == 0)
	}
	f.Add("\\text{\x00\xff\uffff</math><script>}", true)
	f.Fuzz(func(t *testing.T, tex string, display bool) { checkAny(t, tex, display) })
}

// Whole commands in a new order reach combinations that changing single bytes seldom does.
func TestShuffledCommandsGiveSoundOutput(t *testing.T) {
	t.Parallel()
	formulas := linesOf(t, "formulas.txt")
	pieces := regexp.MustCompile(`\\(begin|end)\{.*?\}|\\[a-zA-Z]+|\\?.`).FindAllString(strings.Join(formulas, ""), -1)
	wrappers := strings.Fields(`\overset{a}{%} \underset{a}{%}\limits_b \mathop{%}\limits^a \mathrel{%} \not{%} {%}'
		\textcolor{red}{%} \boldsymbol{%}_a \text{$%$} \tiny{%}\Huge{%} \smash{%} \mathclap{%} \raise2em{%} \bbox{%}
		\left|%\right| \operatorname*{%}_a \xcancel{%} \widetilde{%} \overrightarrow{%} \mathop{%}\tag{$%$}`)
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	converted := 0
	for i := range 3000 {
		tex := pick(pieces)
		for range random.IntN(5) {
			switch random.IntN(4) {
			case 0:
				tex += " " + pick(pieces)
			case 1:
				tex += " " + pick(formulas)
			default:
				tex = strings.ReplaceAll(pick(wrappers), "%", tex+" ")
			}
		}
		if checkAny(t, tex, i%2 == 0) {
			converted++
		}
	}
	if converted < 1000 {
		t.Errorf("only %d converted, so little was checked", converted)
	}
}

func TestPolicyAllowsNothingActive(t *testing.T) {
	t.Parallel()
	got := policy().Sanitize(`<math href="x" style="top:0" class="tex-red">` +
		`<mi id="a" onclick="b" class="button">x</mi><maction><mglyph src="x"></mglyph></maction>` +
		`<annotation-xml></annotation-xml><mspace width="999em"></mspace></math>`)
	const want = `<math><mi>x</mi><mspace></mspace></math>`
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
