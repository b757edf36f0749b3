package mathml

import "strings"

// font is an alphabet of Unicode's mathematical letters. MathML Core has no other way to choose one.
type font uint8

const (
	usual font = iota
	upright
	bold
	italic
	boldItalic
	script
	boldScript
	fraktur
	boldFraktur
	doubleStruck
	sans
	boldSans
	italicSans
	monospace
)

// alphabets gives each font's A, Α (alpha) and 0, where it has them.
var alphabets = [...]struct{ latin, greek, digits rune }{
	bold:         {0x1D400, 0x1D6A8, 0x1D7CE},
	italic:       {0x1D434, 0x1D6E2, 0},
	boldItalic:   {0x1D468, 0x1D71C, 0x1D7CE},
	script:       {0x1D49C, 0, 0},
	boldScript:   {0x1D4D0, 0x1D71C, 0x1D7CE},
	fraktur:      {0x1D504, 0, 0},
	boldFraktur:  {0x1D56C, 0x1D71C, 0x1D7CE},
	doubleStruck: {0x1D538, 0, 0x1D7D8},
	sans:         {0x1D5A0, 0, 0x1D7E2},
	boldSans:     {0x1D5D4, 0x1D756, 0x1D7EC},
	italicSans:   {0x1D608, 0, 0x1D7E2},
	monospace:    {0x1D670, 0, 0x1D7F6},
}

// olderLetters were in Unicode before the alphabets, which have holes in their places.
var olderLetters = map[font]map[rune]rune{
	italic: {'h': 'ℎ'},
	script: {
		'B': 'ℬ', 'E': 'ℰ', 'F': 'ℱ', 'H': 'ℋ', 'I': 'ℐ', 'L': 'ℒ', 'M': 'ℳ', 'R': 'ℛ', 'e': 'ℯ', 'g': 'ℊ', 'o': 'ℴ',
	},
	fraktur:      {'C': 'ℭ', 'H': 'ℌ', 'I': 'ℑ', 'R': 'ℜ', 'Z': 'ℨ'},
	doubleStruck: {'C': 'ℂ', 'H': 'ℍ', 'N': 'ℕ', 'P': 'ℙ', 'Q': 'ℚ', 'R': 'ℝ', 'Z': 'ℤ'},
}

// greekVariants gives the places in a Greek alphabet of what is not in Α to Ω or α to ω.
var greekVariants = map[rune]rune{'∇': 25, '∂': 51, 'ϵ': 52, 'ϑ': 53, 'ϰ': 54, 'ϕ': 55, 'ϱ': 56, 'ϖ': 57}

func (f font) apply(text string) string {
	if f == usual || f == upright {
		return text
	}
	return strings.Map(f.letter, text)
}

func (f font) letter(r rune) rune {
	older, ok := olderLetters[f][r]
	a := alphabets[f]
	switch {
	case ok:
		return older
	case 'A' <= r && r <= 'Z':
		return a.latin + r - 'A'
	case 'a' <= r && r <= 'z':
		return a.latin + 26 + r - 'a'
	case '0' <= r && r <= '9' && a.digits != 0:
		return a.digits + r - '0'
	case a.greek == 0:
		return r
	case 'Α' <= r && r <= 'Ω':
		return a.greek + r - 'Α'
	case 'α' <= r && r <= 'ω':
		return a.greek + 26 + r - 'α'
	case greekVariants[r] != 0:
		return a.greek + greekVariants[r]
	}
	return r
}

// inside returns the font that f gives within an outer one: \boldsymbol{\mathcal{L}} is both.
func (f font) inside(outer font) font {
	if outer != boldItalic {
		return f
	}
	switch f {
	case upright:
		return bold
	case italic:
		return boldItalic
	case script:
		return boldScript
	case fraktur:
		return boldFraktur
	case sans:
		return boldSans
	}
	return f
}

var fontCommands = map[token]font{
	`\mathnormal`: usual, `\mathrm`: upright, `\mathup`: upright, `\mathbf`: bold, `\bold`: bold, `\symbf`: bold,
	`\mathit`: italic, `\boldsymbol`: boldItalic, `\bm`: boldItalic, `\pmb`: boldItalic, `\mathbfit`: boldItalic,
	`\mathcal`: script, `\mathscr`: script, `\mathfrak`: fraktur, `\frak`: fraktur, `\mathbb`: doubleStruck,
	`\Bbb`: doubleStruck, `\mathbbm`: doubleStruck, `\mathds`: doubleStruck, `\mathsf`: sans,
	`\mathsfit`: italicSans, `\mathtt`: monospace,
}

var fontSwitches = map[token]font{
	`\rm`: upright, `\bf`: bold, `\it`: italic, `\mit`: usual, `\cal`: script, `\scr`: script, `\sf`: sans,
	`\tt`: monospace, `\boldmath`: boldItalic, `\bfseries`: bold, `\itshape`: italic, `\em`: italic,
}

func (p *parser) fontCommand(name token) *node {
	f, ok := fontCommands[name]
	if !ok {
		return nil
	}
	outer := p.scope.font
	p.scope.font = f.inside(outer)
	content := p.argument(name)
	p.scope.font = outer
	if f == boldItalic {
		return content.unwrapped() // \boldsymbol{=} is still a relation
	}
	return content
}
