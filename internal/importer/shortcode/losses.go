package shortcode

import (
	"fmt"
	"slices"
	"strings"

	"plaza/internal/importer/source"
)

// maxLosses bounds the report on one page, and the searches for its lines.
const maxLosses = 100

// losses finds the line of each loss by the text that caused it, since conversion moves lines.
type losses struct {
	original source.Original
	code     code
	next     map[string]int // where to look for a text that was found before
	list     []source.Loss
	unlisted int
	passed   int
}

func (l *losses) add(typed, format string, args ...any) { l.record(typed, false, format, args...) }

func (l *losses) addInCode(typed, format string, args ...any) { l.record(typed, true, format, args...) }

// pass skips the next place that has a text, so that a loss with the same text further down gets its own line.
func (l *losses) pass(typed string) {
	if l.passed < maxLosses {
		l.passed++
		l.lineOf(typed, false)
	}
}

func (l *losses) record(typed string, inCode bool, format string, args ...any) {
	if len(l.list) >= maxLosses {
		l.unlisted++
		return
	}
	l.list = append(l.list, source.Loss{Line: l.lineOf(typed, inCode), What: fmt.Sprintf(format, args...)})
}

// lineOf returns the line of the next place, in or outside code, that has the start of a text, or else its first word.
func (l *losses) lineOf(typed string, inCode bool) int {
	if l.next == nil {
		l.next, l.code = map[string]int{}, findCode(l.original.Text)
	}
	typed, _, _ = strings.Cut(typed[:min(len(typed), 80)], "\n")
	word, _, _ := strings.Cut(typed, " ")
	for _, part := range []string{typed, word} {
		for from := l.next[part]; part != ""; {
			at := strings.Index(l.original.Text[from:], part)
			if at < 0 {
				break
			}
			from += at + len(part)
			if in := l.code.at(from - len(part)); in != inComment && (in != inProse) == inCode {
				l.next[part] = from
				return l.original.LineAt(from)
			}
		}
		if strings.Contains(l.original.Text, part) {
			break
		}
	}
	return l.original.LineOf(typed, word)
}

func (l *losses) sorted() []source.Loss {
	slices.SortStableFunc(l.list, func(a, b source.Loss) int { return a.Line - b.Line })
	list := slices.Compact(l.list)
	if l.unlisted > 0 {
		last := list[len(list)-1].Line
		list = append(list, source.Loss{Line: last, What: fmt.Sprintf("%d more losses are not listed", l.unlisted)})
	}
	return list
}
