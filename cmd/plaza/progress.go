package main

import (
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress draws a bar on a terminal. In a log, where a bar would be noise, it
// writes a line for each tenth of the work. Failing to draw is no reason to
// stop the work, so the bar's errors are ignored.
type progress struct {
	out         *os.File
	label       string
	done, total int
	bar         *progressbar.ProgressBar // nil unless out is a terminal
}

func newProgress(out *os.File, label string, total int) *progress {
	p := &progress{out: out, label: label, total: max(total, 1)}
	if term.IsTerminal(int(out.Fd())) {
		p.bar = progressbar.NewOptions(p.total, progressbar.OptionSetWriter(out),
			progressbar.OptionSetDescription(label),
			progressbar.OptionShowCount(), progressbar.OptionThrottle(50*time.Millisecond),
			progressbar.OptionClearOnFinish())
	}
	return p
}

func (p *progress) add(n int) {
	before := p.done
	p.done += n
	if p.bar != nil {
		_ = p.bar.Set(min(p.done, p.total))
	} else if p.done*10/p.total > before*10/p.total {
		fmt.Fprintf(p.out, "%s: %d of %d\n", p.label, p.done, max(p.done, p.total))
	}
}

// say prints a line above the bar.
func (p *progress) say(line string) {
	p.finish()
	fmt.Fprintln(p.out, printable(line))
}

// printable keeps a line that quotes a file or a member from sending commands to
// the terminal.
func printable(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, line)
}

func (p *progress) finish() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
