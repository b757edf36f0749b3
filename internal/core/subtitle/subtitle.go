// Package subtitle reads WebVTT and SRT files, and writes WebVTT that has only times, words and emphasis.
package subtitle

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/charset"
	"plaza/internal/core/fault"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 512 << 10

// ErrTooLarge refuses a file of more than MaxBytes.
var ErrTooLarge = fault.New(fault.TooLarge, "subtitles_too_large", "A file of subtitles may have at most {max} KB.").
	With("max", MaxBytes>>10)

var (
	errEmpty  = fault.New(fault.Invalid, "subtitles_empty", "The file has no subtitles. Choose a WebVTT or SRT file.")
	errFormat = fault.New(fault.Invalid, "subtitles_format",
		"Line {line} belongs to no subtitle. Choose a WebVTT or SRT file, in which each text follows its times.")
	errTimes = fault.New(fault.Invalid, "subtitles_times",
		"Line {line} should have a subtitle's times, such as 00:01:02,500 --> 00:01:04,000.")
	errBackwards = fault.New(fault.Invalid, "subtitles_backwards",
		"The subtitle on line {line} ends before it starts. Correct its times.")
)

// Track is a file's subtitles, in the order in which they start. They may overlap.
type Track []cue

type cue struct {
	start, end time.Duration
	text       string // as WebVTT
}

// line is a line that is not blank.
type line struct {
	text       string
	number     int
	afterBlank bool
}

var (
	lineBreak = regexp.MustCompile(`\r*\n|\r`)
	counter   = regexp.MustCompile(`^\d+$`)
	// notCue starts a block of WebVTT that viewers do not see.
	notCue = regexp.MustCompile(`^(WEBVTT|NOTE|STYLE|REGION)(\s|$)`)
)

// Parse reads a file. encoding is a label for charset.Decode.
func Parse(file []byte, encoding string) (Track, error) {
	if len(file) > MaxBytes {
		return nil, ErrTooLarge
	}
	decoded, err := charset.Decode(file, encoding)
	if err != nil {
		return nil, err
	}
	track, err := readCues(linesOf(string(decoded)))
	if err != nil {
		return nil, err
	}
	for i := range track {
		track[i].text = clean(track[i].text)
	}
	track = slices.DeleteFunc(track, func(c cue) bool { return c.text == "" })
	if len(track) == 0 {
		return nil, errEmpty
	}
	slices.SortStableFunc(track, func(a, b cue) int { return cmp.Compare(a.start, b.start) })
	return track, nil
}

func linesOf(text string) (lines []line) {
	afterBlank := true
	for i, each := range lineBreak.Split(text, -1) {
		// Files that were joined have marks in the middle, and DOS ended a file with Ctrl-Z.
		each = strings.TrimSpace(strings.Trim(each, charset.ByteOrderMark+"\x1a"))
		if each != "" {
			lines = append(lines, line{text: each, number: i + 1, afterBlank: afterBlank})
		}
		afterBlank = each == ""
	}
	return lines
}

// readCues goes by the lines of times, since people lose and add blank lines and numbers.
func readCues(lines []line) (track Track, err error) {
	isVTT := len(lines) > 0 && strings.HasPrefix(lines[0].text, "WEBVTT")
	var texts [][]string // the lines of each cue
	skipping := false
	for i, l := range lines {
		next := line{number: l.number + 1}
		if i+1 < len(lines) {
			next = lines[i+1]
		}
		if isVTT && l.afterBlank {
			skipping = notCue.MatchString(l.text)
		}
		hasText := len(texts) > 0 && len(texts[len(texts)-1]) > 0
		switch {
		case meantAsTimes.MatchString(l.text):
			c, err := readTimes(l)
			if err != nil {
				return nil, err
			}
			track, texts, skipping = append(track, c), append(texts, nil), false
		case skipping, isLabel(l, next, isVTT):
		case l.afterBlank && counter.MatchString(l.text) && (hasText && !next.afterBlank || len(track) == 0):
			return nil, errTimes.With("line", next.number)
		case len(track) == 0, isVTT && l.afterBlank && hasText:
			return nil, errFormat.With("line", l.number)
		default:
			texts[len(texts)-1] = append(texts[len(texts)-1], l.text)
		}
	}
	for i := range track {
		track[i].text = strings.Join(texts[i], "\n")
	}
	return track, nil
}

// isLabel reports whether a line is the number or the name of the cue that starts on the next.
func isLabel(l, next line, isVTT bool) bool {
	if !meantAsTimes.MatchString(next.text) {
		return false
	}
	if counter.MatchString(l.text) {
		return l.afterBlank || !next.afterBlank
	}
	return isVTT && l.afterBlank && !next.afterBlank
}

// VTT writes the track as a WebVTT file.
func (t Track) VTT() string {
	var file strings.Builder
	file.WriteString("WEBVTT\n")
	for _, c := range t {
		fmt.Fprintf(&file, "\n%s --> %s\n%s\n", timestamp(c.start), timestamp(c.end), c.text)
	}
	return file.String()
}

// Words returns what a viewer reads, as one line.
func (t Track) Words() string {
	var words []string
	for _, c := range t {
		words = append(words, strings.Fields(plain(c.text))...)
	}
	return strings.Join(words, " ")
}
