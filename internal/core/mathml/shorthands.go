package mathml

import "strings"

// shorthands are the commands that can be said in terms of others.
var shorthands = compile(map[token]string{
	`\iff`:       `\;\Longleftrightarrow\;`,
	`\implies`:   `\;\Longrightarrow\;`,
	`\impliedby`: `\;\Longleftarrow\;`,
	`\bmod`:      `\mathbin{\mathrm{mod}}`,
	`\mod`:       `\mkern12mu\mathrm{mod}\mkern6mu#1`,
	`\pmod`:      `\mkern8mu(\mathrm{mod}\mkern6mu#1)`,
	`\pod`:       `\mkern8mu(#1)`,
	`\idotsint`:  `\int\cdots\int`,

	`\argmax`:     `\operatorname*{arg\,max}`,
	`\argmin`:     `\operatorname*{arg\,min}`,
	`\liminf`:     `\operatorname*{lim\,inf}`,
	`\limsup`:     `\operatorname*{lim\,sup}`,
	`\injlim`:     `\operatorname*{inj\,lim}`,
	`\projlim`:    `\operatorname*{proj\,lim}`,
	`\varliminf`:  `\operatorname*{\underline{lim}}`,
	`\varlimsup`:  `\operatorname*{\overline{lim}}`,
	`\varinjlim`:  `\operatorname*{\underrightarrow{lim}}`,
	`\varprojlim`: `\operatorname*{\underleftarrow{lim}}`,

	`\operatornamewithlimits`: `\operatorname*`,

	`\bra`:    `\mathinner{\langle#1|}`,
	`\ket`:    `\mathinner{|#1\rangle}`,
	`\braket`: `\mathinner{\langle#1\rangle}`,
	`\Bra`:    `\left\langle#1\right|`,
	`\Ket`:    `\left|#1\right\rangle`,
	`\Braket`: `\left\langle#1\right\rangle`,
	`\set`:    `\{#1\}`,
	`\Set`:    `\left\{#1\right\}`,
	`\abs`:    `\left|#1\right|`,
	`\norm`:   `\left\|#1\right\|`,

	`\N`: `\mathbb{N}`, `\natnums`: `\mathbb{N}`, `\Z`: `\mathbb{Z}`, `\Q`: `\mathbb{Q}`,
	`\R`: `\mathbb{R}`, `\reals`: `\mathbb{R}`, `\Reals`: `\mathbb{R}`,
	`\C`: `\mathbb{C}`, `\cnums`: `\mathbb{C}`, `\Complex`: `\mathbb{C}`,

	`\matrix`:       `\begin{matrix}#1\end{matrix}`,
	`\array`:        `\begin{matrix}#1\end{matrix}`,
	`\pmatrix`:      `\begin{pmatrix}#1\end{pmatrix}`,
	`\cases`:        `\begin{cases}#1\end{cases}`,
	`\eqalign`:      `\begin{aligned}#1\end{aligned}`,
	`\displaylines`: `\begin{gathered}#1\end{gathered}`,
	`\substack`:     `\begin{subarray}{c}#1\end{subarray}`,
	`\cr`:           `\\`,
	`\newline`:      `\\`,

	`\sp`:         `^`,
	`\sb`:         `_`,
	`\bgroup`:     `{`,
	`\egroup`:     `}`,
	`\begingroup`: `{`,
	`\endgroup`:   `}`,
	`\ensuremath`: `#1`,
	`\shoveleft`:  `#1`,
	`\shoveright`: `#1`,
	`\mathstrut`:  `\vphantom{(}`,
	`\strut`:      `\vphantom{\big(}`,
	`\prescript`:  `{}^{#1}_{#2}#3`,
	`\sideset`:    `\mathop{{}#1\mathord{#3}#2}`,
	`\cancelto`:   `\cancel{#2}^{#1}`,
	`\nicefrac`:   `{{}^{#1}\!/_{#2}}`,
	`\fbox`:       `\boxed{\text{#1}}`,
	`\llap`:       `\mathllap{\text{#1}}`,
	`\rlap`:       `\mathrlap{\text{#1}}`,
	`\TeX`:        `\text{TeX}`,
	`\LaTeX`:      `\text{LaTeX}`,
	`\KaTeX`:      `\text{KaTeX}`,

	// A formula links to nothing and takes no styles, so these keep only what they show.
	`\href`:    `{#2}`,
	`\class`:   `{#2}`,
	`\style`:   `{#2}`,
	`\cssId`:   `{#2}`,
	`\url`:     `\texttt{#1}`,
	`\vcenter`: `{#1}`,
})

func compile(sources map[token]string) map[token]macro {
	macros := make(map[token]macro, len(sources))
	for name, source := range sources {
		m := macro{body: scan(source)}
		for _, after := range strings.Split(source, "#")[1:] {
			m.params = max(m.params, int(after[0]-'0'))
		}
		macros[name] = m
	}
	return macros
}
