// Package diff finds the words in which two texts differ.
package diff

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Piece is a stretch of a text. Unchanged and changed pieces alternate, and any of them may be empty.
type Piece struct {
	Text    string
	Changed bool
}

// Two changes count as one if fewer characters than this lie between them. Such a match is mostly chance.
const minGap = 3

// maxTokens bounds the memory. What follows so many lines of a text, or words of a passage, is compared as a whole.
const maxTokens = 10_000

// token matches a word or any other single character. Chinese has no spaces, so it is compared by character.
var token = regexp.MustCompile(`(?s)(?:[^\P{L}\p{Han}]|[\pN\pM])+|.`)

// Words cuts both texts into the same number of pieces. To bound its work, it marks more than
// it must where a text has over about 100 changed lines, or a passage over 100 changed words.
func Words(a, b string) (piecesA, piecesB []Piece) {
	var doneA, doneB int
	for _, d := range changes(a, b) {
		piecesA = append(piecesA, Piece{Text: a[doneA:d.Start]}, Piece{Text: a[d.Start:d.End], Changed: true})
		piecesB = append(piecesB, Piece{Text: b[doneB:d.ReplStart]}, Piece{
			Text: b[d.ReplStart:d.ReplEnd], Changed: true,
		})
		doneA, doneB = d.End, d.ReplEnd
	}
	return append(piecesA, Piece{Text: a[doneA:]}), append(piecesB, Piece{Text: b[doneB:]})
}

// changes finds the lines that differ and then the words within them, so that one rewritten
// paragraph does not use up the search for the others.
func changes(a, b string) []lcs.Diff {
	var found []lcs.Diff
	for _, lines := range compare(splitLines(a), splitLines(b), 0, 0) {
		wordsA, wordsB := splitWords(a[lines.Start:lines.End]), splitWords(b[lines.ReplStart:lines.ReplEnd])
		for _, d := range compare(wordsA, wordsB, lines.Start, lines.ReplStart) {
			last := len(found) - 1
			if last >= 0 && isChance(a[found[last].End:d.Start]) {
				found[last].End, found[last].ReplEnd = d.End, d.ReplEnd
			} else {
				found = append(found, d)
			}
		}
	}
	return found
}

func splitLines(text string) []string { return strings.SplitAfterN(text, "\n", maxTokens) }

func splitWords(text string) []string {
	words := token.FindAllString(text, maxTokens)
	rest := text[len(strings.Join(words, "")):]
	return append(words, rest)
}

func isChance(gap string) bool {
	return utf8.RuneCountInString(gap) < minGap && !strings.Contains(gap, "\n")
}

// compare returns where two lists of tokens differ, as byte offsets in texts where they begin at startA and startB.
func compare(a, b []string, startA, startB int) []lcs.Diff {
	atA, atB := offsets(a, startA), offsets(b, startB)
	diffs := lcs.DiffLines(a, b)
	for i, d := range diffs {
		diffs[i] = lcs.Diff{Start: atA[d.Start], End: atA[d.End], ReplStart: atB[d.ReplStart], ReplEnd: atB[d.ReplEnd]}
	}
	return diffs
}

func offsets(tokens []string, start int) []int {
	at := make([]int, len(tokens)+1)
	at[0] = start
	for i, t := range tokens {
		at[i+1] = at[i] + len(t)
	}
	return at
}
