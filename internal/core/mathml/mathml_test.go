package mathml_test

import (
	"errors"
	"strings"
	"testing"

	"plaza/internal/core/fault"
	"plaza/internal/core/mathml"
)

func convert(t *testing.T, c *mathml.Converter, tex string, display bool) string {
	t.Helper()
	out, err := c.Convert(tex, display)
	if err != nil {
		t.Fatalf("%s: %v", tex, err)
	}
	checkOutput(t, out.MathML)
	return out.MathML
}

func TestFormulaCarriesItsSource(t *testing.T) {
	t.Parallel()
	const content = `<semantics><mrow><mi>a</mi><mo>&lt;</mo><mn>1</mn></mrow>` +
		`<annotation encoding="application/x-tex">a&lt;1</annotation></semantics></math>`
	for display, want := range map[bool]string{false: `<math>` + content, true: `<math display="block">` + content} {
		got := convert(t, new(mathml.Converter), " a<1\r\n", display)
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhatTheOutlineLeavesOut(t *testing.T) {
	t.Parallel()
	for tex, want := range map[string]string{
		`a = -b`:                              `<mo>=</mo><mo lspace="0" rspace="0">−</mo>`,
		`x_{i+1}`:                             `<mo lspace="0" rspace="0">+</mo>`,
		`1{,}000`:                             `<mo lspace="0" rspace="0">,</mo>`,
		`2\sin x`:                             `<mspace width="0.17em"></mspace><mi>sin</mi><mspace width="0.17em">`,
		`\sin(x)`:                             `<mi>sin</mi><mo stretchy="false">(</mo>`,
		`3.14.15`:                             `<mn>3.14</mn><mi>.</mi><mn>15</mn>`,
		`\Gamma\mathrm{d}`:                    `<mi mathvariant="normal">Γ</mi><mi mathvariant="normal">d</mi>`,
		`\mathrm{softmax}`:                    `<mi>softmax</mi>`,
		`\operatorname{top-k}`:                `<mi>top</mi><mtext>-</mtext>`,
		`\boldsymbol{\mathcal{L}}`:            `<mi>𝓛</mi>`,
		`v_{初速}`:                              `<mtext>初速</mtext>`,
		`\textbf{粗体}`:                         `<mtext class="tex-bold">粗体</mtext>`,
		`\text{ caf\'e }`:                     "<mtext>\u00a0café\u00a0</mtext>",
		`\text{a \small b} c`:                 `<mstyle mathsize="90%"><mtext>b</mtext></mstyle></mrow><mi>c</mi>`,
		`\text{<b>}`:                          `<mtext>&lt;b&gt;</mtext>`,
		"a % remark\n b":                      `<mi>a</mi><mi>b</mi>`,
		`50% x`:                               `<mn>50</mn><mi>%</mi><mi>x</mi>`,
		`a \\ b`:                              `class="tex-gathered"`,
		`a &= b \\ &+ c`:                      `<mtd><mrow><mi></mi><mo>+</mo>`,
		`a \\[b]`:                             `<mo stretchy="false">[</mo><mi>b</mi>`,
		`a \\[1ex] b`:                         `<mtr class="tex-spaced">`,
		`\eqalign{a &= b \cr c}`:              `class="tex-aligned"`,
		`\color{red} a + b`:                   `<mo class="tex-red">+</mo><mi class="tex-red">b</mi>`,
		`\color{red}{a} b`:                    `<mi class="tex-red">a</mi><mi>b</mi>`,
		`\color{#00f} a`:                      `tex-blue`,
		`\color[RGB]{0,160,0} a`:              `tex-green`,
		`\color{white} a`:                     `tex-ink`,
		`\color{" onclick="x} a`:              `<mi class="tex-ink">a</mi>`,
		`\href{javascript:x}{a}`:              `<semantics><mi>a</mi><annotation`,
		`\hspace{9999in}`:                     `width="20em"`,
		`\kern-9999em`:                        `<mspace class="tex-back3">`,
		`\rule{999cm}{999cm}`:                 `width="20em" height="4em"`,
		`\raisebox{-999em}{a}`:                `voffset="-4em"`,
		`\Huge a \Huge b`:                     `<mi>a</mi><mstyle mathsize="100%">`,
		`\left(\frac ab\right.`:               `<mrow><mo>(</mo><mfrac>`,
		`\Big(`:                               `minsize="1.8em" maxsize="1.8em"`,
		`\begin{eqnarray}a&=&b\end{eqnarray}`: `<mtd class="tex-r"><mi>a</mi></mtd>`,
		`\begin{array}{|r|l}\hline a&b\\\hline\end{array}`: `<mtr class="tex-above tex-below">` +
			`<mtd class="tex-before tex-r tex-after">`,
		`\begin{aligned}a\tag1\\b\tag2\end{aligned}`: `<mtd class="tex-tag"><mtext>(1)</mtext></mtd></mtr><mtr>`,
	} {
		got := convert(t, new(mathml.Converter), tex, true)
		if !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", tex, got, want)
		}
	}
}

func TestLimitsGoBesideInALineOfText(t *testing.T) {
	t.Parallel()
	for tex, want := range map[string]string{
		`\sum_i`:               `msub«∑¦i»`,
		`\max_i`:               `msub«max¦i»`,
		`\sum\limits_i`:        `munder«∑¦i»`,
		`\displaystyle \sum_i`: `munder«∑¦i»`,
		`x \tag{1}`:            `x(1)`,
	} {
		got := outline(parse(t, convert(t, new(mathml.Converter), tex, false)))
		if got != want {
			t.Errorf("%s: got %s, want %s", tex, got, want)
		}
	}
}

func TestMacrosAndLabelsLastForOneDocument(t *testing.T) {
	t.Parallel()
	var c mathml.Converter
	for _, step := range [][2]string{
		{`\newcommand{\pow}[2][2]{#2^{#1}} \DeclareMathOperator*{\best}{best} \def\pt#1;{(#1)}`, ``},
		{`\pow{x} \pow[n]{y} \best_k`, `msup«x¦2»msup«y¦n»munder«best¦k»`},
		{`\pt ab;`, `(ab)`},
		{`\let\old\phi \renewcommand{\phi}{\varphi\old} \providecommand{\pi}{3}`, ``},
		{`\phi \pi`, `φϕπ`},
		{`a \label{first}`, `mtable«mtr«mtd«a»mtd«(1)»»»`},
		{`b \tag{B} \label{second}`, `mtable«mtr«mtd«b»mtd«(B)»»»`},
		{`\eqref{first} \ref{second} \eqref{later}`, `(1)B(later)`},
	} {
		got := outline(parse(t, convert(t, &c, step[0], true)))
		if got != step[1] {
			t.Errorf("%s: got %s, want %s", step[0], got, step[1])
		}
	}
	_, err := new(mathml.Converter).Convert(`\pow{x}`, true)
	if !errors.Is(err, mathml.ErrUnknownCommand) {
		t.Errorf("another document knows the macro: %v", err)
	}
}

func TestTextIsTheSameWithoutMathML(t *testing.T) {
	t.Parallel()
	for tex, want := range map[string]string{
		`\alpha^2=\frac{a+b}{n}`:    "α² = (a+b)/n",
		`x_i^2 \le \sqrt[3]{y-1}`:   "xᵢ² ≤ ³√(y−1)",
		`\hat{\mathbf v}\phantom x`: "v",
		`\sqrt{2} \sin x^{a+b}`:     "√2 sin x(a+b)",
	} {
		for _, textOnly := range []bool{false, true} {
			c := mathml.Converter{TextOnly: textOnly}
			got, err := c.Convert(tex, false)
			if err != nil || got.Text != want || (got.MathML == "") != textOnly {
				t.Errorf("%s: got %q and %v, want %s", tex, got, err, want)
			}
		}
	}
}

func TestRefusalNamesTheCause(t *testing.T) {
	t.Parallel()
	doubling := `\def\a#1{#1#1}` + strings.Repeat(`\a{`, 30) + "x" + strings.Repeat("}", 30)
	for _, c := range []struct {
		tex   string
		fault *fault.Error
		names string
	}{
		{`a \nosuch b`, mathml.ErrUnknownCommand, `\nosuch`},
		{`\begin{tikzcd}\end{tikzcd}`, mathml.ErrUnknownCommand, `\begin{tikzcd}`},
		{`{a`, mathml.ErrUnbalanced, `{`},
		{`a}`, mathml.ErrUnbalanced, `}`},
		{`\text{a`, mathml.ErrUnbalanced, `{`},
		{`\text{$a}`, mathml.ErrUnbalanced, `$`},
		{`\left( a`, mathml.ErrUnbalanced, `\left`},
		{`a \right)`, mathml.ErrUnbalanced, `\right`},
		{`\begin{matrix} a \end{cases}`, mathml.ErrUnbalanced, `\begin{matrix}`},
		{`\frac{a}`, mathml.ErrArgument, `\frac`},
		{`x^`, mathml.ErrArgument, `^`},
		{`\left x \right)`, mathml.ErrArgument, `\left`},
		{`\hspace{wide}`, mathml.ErrArgument, `\hspace`},
		{`x^a^b`, mathml.ErrDoubleScript, `^`},
		{strings.Repeat("x", mathml.MaxSource+1), mathml.ErrTooLong, "20000"},
		{strings.Repeat("{", 1000), mathml.ErrTooDeep, "60"},
		{strings.Repeat(`\sqrt`, 1000), mathml.ErrTooDeep, "60"},
		{strings.Repeat(`a\over `, 1000), mathml.ErrTooDeep, "60"},
		{strings.Repeat(`\text{`, 1000), mathml.ErrTooDeep, "60"},
		{`\def\a{\a}\a`, mathml.ErrTooComplex, "60000"},
		{`\def\a{x\a}\text{\a}`, mathml.ErrTooComplex, "60000"},
		{doubling, mathml.ErrTooComplex, "60000"},
		{strings.Repeat("&", mathml.MaxColumns), mathml.ErrTooComplex, "100"},
		{strings.Repeat("(", mathml.MaxSource), mathml.ErrTooComplex, "256"},
	} {
		out, err := new(mathml.Converter).Convert(c.tex, true)
		if out != (mathml.Formula{}) || !errors.Is(err, c.fault) || !strings.Contains(err.Error(), c.names) {
			t.Errorf("%.40s: got %v, want %s about %s", c.tex, err, c.fault.Code, c.names)
		}
	}
}

func TestDocumentHasOneBudget(t *testing.T) {
	t.Parallel()
	for tex, most := range map[string]int{
		`\def\a{\a}\a`:            mathml.MaxDocumentSteps/mathml.MaxSteps + 1,
		strings.Repeat("(", 5000): mathml.MaxDocumentOutput / (5000 * len(`<mo>(</mo>`)),
	} {
		var c mathml.Converter
		for range most {
			_, _ = c.Convert(tex, true) // what matters is the formula after these
		}
		_, err := c.Convert("x", true)
		if !errors.Is(err, mathml.ErrTooMany) {
			t.Errorf("after %d of %.20s: %v", most, tex, err)
		}
	}
}

func TestBudgetHoldsALongArticle(t *testing.T) {
	t.Parallel()
	var c mathml.Converter
	formulas := linesOf(t, "formulas.txt")
	for i := range 5000 {
		_, err := c.Convert(formulas[i%len(formulas)], i%2 == 0)
		if err != nil {
			t.Fatalf("formula %d: %v", i, err)
		}
	}
}
