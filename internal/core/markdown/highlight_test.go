package markdown

import (
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/chroma/v2"
)

func TestFencedCodeGetsClasses(t *testing.T) {
	for source, want := range map[string]string{
		"```Go {1}\nreturn \"<\"\n```": "" +
			`<code class="language-go"><span class="k">return</span> <span class="s">&#34;&lt;&#34;</span>` + "\n",
		"```rs\nif\n```":           `<code class="language-rs"><span class="k">if</span>` + "\n",
		"```mermaid\na --> b\n```": `<code class="language-mermaid">a --&gt; b` + "\n",
		"```\npackage main\n```":   "<code>package main\n",
		"```\"><b>\nx\n```":        "<code>x\n",
	} {
		if got := render(t, Options{}, source); got != `<pre class="chroma">`+want+"</code></pre>\n" {
			t.Errorf("%q gives %q", source, got)
		}
	}
}

func stoppedClock() time.Time { return time.Time{} }

func TestEveryListedLanguageIsHighlighted(t *testing.T) {
	for language := range strings.FieldsSeq(highlighted) {
		h := highlighter{now: stoppedClock}
		if _, ok := h.highlight(language, "x = 1\n"); !ok {
			t.Errorf("%s is not highlighted", language)
		}
	}
}

func TestHighlightingStopsAtItsSize(t *testing.T) {
	half := "//" + strings.Repeat("a", MaxHighlightBytes/2) + "\n"
	h := highlighter{now: stoppedClock}
	_, first := h.highlight("go", half)
	_, second := h.highlight("go", half)
	_, small := h.highlight("go", "x\n")
	if !first || second || !small {
		t.Errorf("highlighted: first %t, second %t, small %t", first, second, small)
	}
}

func TestHighlightingStopsAtItsDeadline(t *testing.T) {
	var now time.Time
	h := highlighter{now: func() time.Time {
		now = now.Add(MaxHighlightTime / 20)
		return now
	}}
	_, short := h.highlight("go", "x\n")
	_, long := h.highlight("go", strings.Repeat("x\n", 1000))
	_, later := h.highlight("go", "x\n")
	if !short || long || later || h.spent > 2*MaxHighlightTime {
		t.Errorf("highlighted: short %t, long %t, later %t, in %v", short, long, later, h.spent)
	}
}

func TestTokensThatAlterTheCodeAreNotUsed(t *testing.T) {
	for _, code := range []string{"a", "abc", "ba"} {
		if spans, ok := writeSpans([]chroma.Token{{Type: chroma.Name, Value: "ab"}}, code); ok {
			t.Errorf("%q became %q", code, spans)
		}
	}
}
