package mathml

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/microcosm-cc/bluemonday"
)

var elements = []string{
	"math", "semantics", "annotation", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "msub",
	"msup", "msubsup", "munder", "mover", "munderover", "mstyle", "mpadded", "mphantom", "mtable", "mtr", "mtd",
}

// classes are those that the converter writes after "tex-", apart from the palette.
const classes = `aligned gathered multline eqnarray array cases small tagged tag pad l r before after above below spaced
	boxed shaded overline underline cancel bcancel xcancel sout rule llap clap rlap back1 back2 back3 prime bold italic
	vec wide1 wide2 wide3 long`

// Allow adds to a policy the elements and attributes that Convert writes, and no others.
func Allow(p *bluemonday.Policy) {
	allow := func(pattern, attributes string, on ...string) {
		p.AllowAttrs(strings.Fields(attributes)...).Matching(regexp.MustCompile(`^(?:` + pattern + `)$`)).
			OnElements(on...)
	}
	const length = `0|\d{1,2}(\.\d{1,2})?em`
	class := `tex-(` + strings.Join(slices.AppendSeq(strings.Fields(classes), maps.Keys(palette)), "|") + `)`

	p.AllowNoAttrs().OnElements(elements...)
	allow(class+`( `+class+`)*`, "class", elements[3:]...)
	allow(`block`, "display", "math")
	allow(`application/x-tex`, "encoding", "annotation")
	allow(`normal`, "mathvariant", "mi")
	allow(`true|false`, "stretchy symmetric movablelimits", "mo")
	allow(length, "lspace rspace minsize maxsize", "mo")
	allow(length, "width height depth", "mspace", "mpadded")
	allow(`-?(`+length+`)`, "voffset", "mpadded")
	allow(`0`, "linethickness", "mfrac")
	allow(`true`, "accent", "mover")
	allow(`true`, "accentunder", "munder")
	allow(`true|false`, "displaystyle", "mstyle", "mtable")
	allow(`[012]`, "scriptlevel", "mstyle", "mtable")
	allow(`[1-4]?\d\d%`, "mathsize", "mstyle")
}
