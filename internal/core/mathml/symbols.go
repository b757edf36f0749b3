package mathml

import "strings"

type symbol struct {
	text   string
	role   role
	limits limits
}

// symbols has each symbol under the names of its commands, and under its own character.
var symbols = indexSymbols()

func indexSymbols() map[token]symbol {
	index := map[token]symbol{}
	add := func(table string, r role, l limits) {
		for entry := range strings.FieldsSeq(table) {
			names := strings.Split(entry, `\`)
			s := symbol{text: names[0], role: r, limits: l}
			_, taken := index[token(s.text)]
			if !taken {
				index[token(s.text)] = s
			}
			for _, name := range names[1:] {
				index[token(`\`+name)] = s
			}
		}
	}
	add(greek+letterLike+ordinaries, ordinary, beside)
	add(binaries, binary, beside)
	add(relations+negatedRelations+arrows, relation, beside)
	add(sums, large, stackedInDisplay)
	add(integrals, large, beside)
	add(openers, opening, beside)
	add(closers, closing, beside)
	add(`, ; :\colon ⋅\cdotp .\ldotp`, punctuation, beside)
	index[`\backslash`] = symbol{text: `\`}
	index[`\textbackslash`] = symbol{text: `\`}
	index["-"] = index["−"]
	index["*"] = index["∗"]
	index["·"] = index["⋅"]
	return index
}

// In these tables a character is followed by its commands. One that is listed twice has its first role when it is
// typed as itself.
const (
	greek = `
α\alpha β\beta γ\gamma δ\delta ϵ\epsilon ε\varepsilon ζ\zeta η\eta θ\theta ϑ\vartheta\thetasym ι\iota κ\kappa
ϰ\varkappa λ\lambda μ\mu ν\nu ξ\xi ο\omicron π\pi ϖ\varpi ρ\rho ϱ\varrho σ\sigma ς\varsigma τ\tau υ\upsilon
ϕ\phi φ\varphi χ\chi ψ\psi ω\omega ϝ\digamma
Α\Alpha Β\Beta Γ\Gamma Δ\Delta Ε\Epsilon Ζ\Zeta Η\Eta Θ\Theta Ι\Iota Κ\Kappa Λ\Lambda Μ\Mu Ν\Nu Ξ\Xi Ο\Omicron
Π\Pi Ρ\Rho Σ\Sigma Τ\Tau Υ\Upsilon Φ\Phi Χ\Chi Ψ\Psi Ω\Omega
𝛤\varGamma 𝛥\varDelta 𝛩\varTheta 𝛬\varLambda 𝛯\varXi 𝛱\varPi 𝛴\varSigma 𝛶\varUpsilon 𝛷\varPhi 𝛹\varPsi
𝛺\varOmega`

	letterLike = `
ℵ\aleph\alef\alefsym ℶ\beth ℷ\gimel ℸ\daleth ℓ\ell ℏ\hbar\hslash ı\imath\i ȷ\jmath\j ℘\wp\weierp ℜ\Re\real
ℑ\Im\image ∂\partial ∇\nabla ð\eth ℧\mho Ⅎ\Finv ⅁\Game 𝕜\Bbbk ∁\complement Å\AA å\aa Æ\AE æ\ae Œ\OE œ\oe
Ø\O ø\o ß\ss Ł\L ł\l`

	ordinaries = `
∞\infty\infin ∀\forall ∃\exists\exist ∄\nexists ∅\emptyset\empty\varnothing ¬\neg\lnot ⊤\top ⊥\bot ∠\angle
∡\measuredangle ∢\sphericalangle △\triangle ▽\triangledown ▲\blacktriangle ▼\blacktriangledown □\square\Box
■\blacksquare ◊\lozenge\Diamond ⧫\blacklozenge ★\bigstar ♣\clubsuit\clubs ♢\diamondsuit\diamonds
♡\heartsuit\hearts ♠\spadesuit\spades ♭\flat ♮\natural ♯\sharp √\surd ′\prime ‵\backprime °\degree\textdegree
✓\checkmark ✠\maltese §\S ¶\P ©\copyright\textcopyright ®\circledR\textregistered Ⓢ\circledS £\pounds
¥\yen €\euro ‰\permil ℃\celsius ™\texttrademark †\dag ‡\ddag ╱\diagup ╲\diagdown ∎\QED ⌀\diameter
|\vert\textbar ‖\Vert\| / . @ " #\# $\$\textdollar %\% &\& _\_\textunderscore ~\textasciitilde
^\textasciicircum –\textendash —\textemdash ‘\lq ’\rq
…\ldots\dots\dotsc\dotso\mathellipsis\textellipsis ⋯\cdots\dotsb\dotsm\dotsi ⋮\vdots ⋱\ddots ⋰\iddots`

	binaries = `
+ −\minus ±\pm\plusmn ∓\mp ×\times ÷\div ⋅\cdot\sdot\centerdot ∗\ast ⋆\star ∘\circ ∙\bullet\bull ∩\cap ∪\cup
⊎\uplus ⊓\sqcap ⊔\sqcup ∨\vee\lor ∧\wedge\land ∖\setminus\smallsetminus ≀\wr ⋄\diamond △\bigtriangleup
▽\bigtriangledown ◃\triangleleft ▹\triangleright ⊕\oplus ⊖\ominus ⊗\otimes ⊘\oslash ⊙\odot ◯\bigcirc †\dagger
‡\ddagger\Dagger ⨿\amalg ∔\dotplus ⋒\Cap\doublecap ⋓\Cup\doublecup ⊼\barwedge ⊻\veebar ⩞\doublebarwedge
⊟\boxminus ⊠\boxtimes ⊡\boxdot ⊞\boxplus ⋇\divideontimes ⋉\ltimes ⋊\rtimes ⋋\leftthreetimes ⋌\rightthreetimes
⋏\curlywedge ⋎\curlyvee ⊝\circleddash ⊛\circledast ⊚\circledcirc ⊺\intercal ⋖\lessdot ⋗\gtrdot &\And`

	relations = `
= <\lt\textless >\gt\textgreater :\ratio ≤\le\leq ≥\ge\geq ≡\equiv ≺\prec ≻\succ
⪯\preceq ⪰\succeq ∼\sim\thicksim ≃\simeq ≪\ll ≫\gg
⋘\lll\llless ⋙\ggg\gggtr ≍\asymp ≈\approx\thickapprox ≊\approxeq ≅\cong ≐\doteq ≑\doteqdot\Doteq ⊂\subset\sub
⊃\supset ⊆\subseteq\sube ⊇\supseteq\supe ⫅\subseteqq ⫆\supseteqq ⋐\Subset ⋑\Supset ⊏\sqsubset ⊐\sqsupset
⊑\sqsubseteq ⊒\sqsupseteq ∈\in\isin ∋\ni\owns ∝\propto\varpropto ⊢\vdash ⊣\dashv ⊨\models\vDash ⊩\Vdash
⊪\Vvdash ⟂\perp ⫫\Perp ∣\mid\shortmid ∥\parallel\shortparallel ⋈\bowtie\Join ⌣\smile\smallsmile
⌢\frown\smallfrown ≦\leqq ≧\geqq ⩽\leqslant ⩾\geqslant ⪕\eqslantless ⪖\eqslantgtr ≲\lesssim ≳\gtrsim
⪅\lessapprox ⪆\gtrapprox ≶\lessgtr ≷\gtrless ⋚\lesseqgtr ⋛\gtreqless ⪋\lesseqqgtr ⪌\gtreqqless ≓\risingdotseq
≒\fallingdotseq ∽\backsim ⋍\backsimeq ≂\eqsim ≼\preccurlyeq ≽\succcurlyeq ⋞\curlyeqprec ⋟\curlyeqsucc
≾\precsim ≿\succsim ⪷\precapprox ⪸\succapprox ⊲\vartriangleleft\lhd ⊳\vartriangleright\rhd △\vartriangle
⊴\trianglelefteq\unlhd ⊵\trianglerighteq\unrhd ◀\blacktriangleleft ▶\blacktriangleright ≏\bumpeq ≎\Bumpeq
≖\eqcirc ≗\circeq ≜\triangleq ≝\eqdef ≟\questeq ≬\between ⋔\pitchfork ∍\backepsilon ∴\therefore ∵\because
≔\coloneqq\coloneq\colonequals ≕\eqqcolon\eqcolon\equalscolon ⩴\Coloneqq ∷\dblcolon`

	negatedRelations = `
≠\ne\neq ∉\notin ∌\notni ≢\nequiv ≮\nless ≯\ngtr ≰\nleq\nleqslant\nleqq ≱\ngeq\ngeqslant\ngeqq ⪇\lneq ⪈\gneq
≨\lneqq\lvertneqq ≩\gneqq\gvertneqq ⋦\lnsim ⋧\gnsim ⪉\lnapprox ⪊\gnapprox ⊀\nprec ⊁\nsucc ⋠\npreceq ⋡\nsucceq
⪵\precneqq ⪶\succneqq ⋨\precnsim ⋩\succnsim ⪹\precnapprox ⪺\succnapprox ≁\nsim ≇\ncong ≉\napprox
∤\nmid\nshortmid ∦\nparallel\nshortparallel ⊬\nvdash ⊭\nvDash ⊮\nVdash ⊯\nVDash ⋪\ntriangleleft
⋫\ntriangleright ⋬\ntrianglelefteq ⋭\ntrianglerighteq ⊄\nsubset ⊅\nsupset ⊈\nsubseteq\nsubseteqq
⊉\nsupseteq\nsupseteqq ⊊\subsetneq\varsubsetneq ⊋\supsetneq\varsupsetneq ⫋\subsetneqq\varsubsetneqq
⫌\supsetneqq\varsupsetneqq`

	arrows = `
←\leftarrow\gets\larr →\rightarrow\to\rarr ↔\leftrightarrow\harr\lrarr ⇐\Leftarrow\lArr\Larr
⇒\Rightarrow\rArr\Rarr ⇔\Leftrightarrow\hArr\Harr\lrArr\Lrarr ⟵\longleftarrow ⟶\longrightarrow
⟷\longleftrightarrow ⟸\Longleftarrow ⟹\Longrightarrow ⟺\Longleftrightarrow ↦\mapsto ⟼\longmapsto ↤\mapsfrom
↩\hookleftarrow ↪\hookrightarrow ↼\leftharpoonup ↽\leftharpoondown ⇀\rightharpoonup ⇁\rightharpoondown
⇌\rightleftharpoons ⇋\leftrightharpoons ↑\uparrow\uarr ↓\downarrow\darr ↕\updownarrow ⇑\Uparrow\uArr\Uarr
⇓\Downarrow\dArr\Darr ⇕\Updownarrow ↗\nearrow ↘\searrow ↙\swarrow ↖\nwarrow ⇝\leadsto\rightsquigarrow
↭\leftrightsquigarrow ⇠\dashleftarrow ⇢\dashrightarrow ⇇\leftleftarrows ⇉\rightrightarrows ⇆\leftrightarrows
⇄\rightleftarrows ⇚\Lleftarrow ⇛\Rrightarrow ↞\twoheadleftarrow ↠\twoheadrightarrow ↢\leftarrowtail
↣\rightarrowtail ↫\looparrowleft ↬\looparrowright ↶\curvearrowleft ↷\curvearrowright ↺\circlearrowleft
↻\circlearrowright ↰\Lsh ↱\Rsh ⇈\upuparrows ⇊\downdownarrows ↿\upharpoonleft ↾\upharpoonright\restriction
⇃\downharpoonleft ⇂\downharpoonright ⊸\multimap ↚\nleftarrow ↛\nrightarrow ↮\nleftrightarrow ⇍\nLeftarrow
⇏\nRightarrow ⇎\nLeftrightarrow`

	sums = `
∑\sum ∏\prod ∐\coprod ⋂\bigcap ⋃\bigcup ⨆\bigsqcup ⨅\bigsqcap ⋁\bigvee ⋀\bigwedge ⨀\bigodot ⨁\bigoplus
⨂\bigotimes ⨄\biguplus ⨉\bigtimes`

	integrals = `∫\int\intop\smallint ∬\iint ∭\iiint ⨌\iiiint ∮\oint ∯\oiint ∰\oiiint`

	openers = `
(\lparen [\lbrack {\{\lbrace\textbraceleft ⟨\langle\lang ⌊\lfloor ⌈\lceil |\lvert ‖\lVert ⟦\llbracket ⟮\lgroup
⎰\lmoustache ⌜\ulcorner ⌞\llcorner`

	closers = `
)\rparen ]\rbrack }\}\rbrace\textbraceright ⟩\rangle\rang ⌋\rfloor ⌉\rceil |\rvert ‖\rVert ⟧\rrbracket ⟯\rgroup
⎱\rmoustache ⌝\urcorner ⌟\lrcorner`
)
