package markdown

import (
	"html"
	"strings"
	"unicode/utf8"

	"plaza/internal/core/fault"
)

// HTML may have BaseHTMLBytes, and HTMLBytesPerCharacter for each character of its source. Prose needs one to three
// a character, and a dense table about six.
const (
	BaseHTMLBytes         = 16 << 10
	HTMLBytesPerCharacter = 10
)

// ErrOutputTooLarge refuses a source whose HTML is out of proportion to it.
var ErrOutputTooLarge = fault.New(fault.Invalid, "markdown_output_too_large",
	"The {field} would become more than {max} bytes of HTML, far more than its length needs. "+
		"Repeat long links less often, or use fewer empty table cells.")

func htmlLimit(source []byte) int {
	return BaseHTMLBytes + HTMLBytesPerCharacter*utf8.RuneCount(source)
}

// Cost estimates the most memory, in bytes, that parsing and rendering a source can hold.
func Cost(source string) int64 {
	// A character can be a node of the tree, and a short table row implies all the cells that it leaves out.
	const perCharacter, perCell = 400, 400
	cells := min(strings.Count(source, "|")*strings.Count(source, "\n"), MaxTableCells)
	return 4*BaseHTMLBytes + perCharacter*int64(utf8.RuneCountInString(source)) + perCell*int64(cells)
}

// OrSource returns stored HTML or, if there is none, the source as plain text. Queries leave out HTML that is over 32
// times as long as its source, which only repeated links and empty cells reach. The source must have no notes.
func OrSource(stored, source string) string {
	if stored != "" || strings.TrimSpace(source) == "" {
		return stored
	}
	return "<p>" + html.EscapeString(source) + "</p>\n"
}
