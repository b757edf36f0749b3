package terms

import (
	_ "embed" // for the table
	"strings"
	"sync"
)

//go:generate go run generate.go

//go:embed simplified.txt
var simplifiedPairs string

// The block that holds nearly all Chinese text.
const firstHan, lastHan = 0x4E00, 0x9FFF

// hanTable maps Traditional characters to Simplified ones.
type hanTable struct {
	common [lastHan - firstHan + 1]rune
	rare   map[rune]rune
}

var loadHanTable = sync.OnceValue(func() *hanTable {
	t := &hanTable{rare: map[rune]rune{}}
	for line := range strings.Lines(simplifiedPairs) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		for field := range strings.FieldsSeq(line) {
			if pair := []rune(field); isCommonHan(pair[0]) {
				t.common[pair[0]-firstHan] = pair[1]
			} else {
				t.rare[pair[0]] = pair[1]
			}
		}
	}
	return t
})

func isCommonHan(r rune) bool { return r >= firstHan && r <= lastHan }

func (t *hanTable) simplify(r rune) rune {
	var to rune
	if isCommonHan(r) {
		to = t.common[r-firstHan]
	} else {
		to = t.rare[r]
	}
	if to == 0 {
		return r
	}
	return to
}
