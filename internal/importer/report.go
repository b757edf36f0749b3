package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"plaza/internal/core/id"
)

// Kind is what a line of the report says.
type Kind string

// Each entry gets one of these lines, unless it is here already and unchanged.
const (
	Failed    Kind = "failed"
	Exposed   Kind = "exposed" // left alone, but it has readers that its source leaves out
	LeftAlone Kind = "left_alone"
	Skipped   Kind = "skipped"
	Drafted   Kind = "draft"
	Updated   Kind = "updated"
	Added     Kind = "added"
)

// Lost is a part of a post that did not come along as it was.
const Lost Kind = "lost"

// Kinds lists them, with those first that need the most attention.
var Kinds = []Kind{Failed, Exposed, Lost, LeftAlone, Skipped, Drafted, Updated, Added}

// Note is one line of the report.
type Note struct {
	Kind   Kind
	File   string
	Line   int // or 0
	Title  string
	Detail string
	Post   id.ID // 0 if it is not on the site

	InExport bool // its file holds other posts too
}

// Place names the file and the line.
func (n Note) Place() string {
	if n.Line == 0 {
		return n.File
	}
	return n.File + ":" + strconv.Itoa(n.Line)
}

// Tally counts what became of a source.
type Tally struct {
	// Each entry is one of these. Published has the scheduled and private posts too.
	Published, Drafts, Known, Skipped, Failed int
	// These are among the known ones, and Exposed among those left alone.
	Updated, LeftAlone, Exposed int

	Losses, Lossy              int // and the entries that have them
	Unfetched                  int // the losses that Request.FetchImages may mend
	Files, Comments, Redirects int // that are new
}

func (p *pending) note(kind Kind, detail string) Note {
	e := p.entry
	return Note{Kind: kind, File: e.File, Line: e.Line, Title: e.Post.Title, Detail: detail, InExport: e.Line != 0}
}

// lose notes a loss on a line of the entry's file, or with 0 at its start.
func (p *pending) lose(line int, format string, args ...any) {
	note := p.note(Lost, fmt.Sprintf(format, args...))
	note.Line = cmp.Or(line, note.Line, 1)
	p.losses = append(p.losses, note)
}

// report counts a stored entry, and says what became of it.
func (r *run) report(p *pending) {
	switch p.outcome.Kind {
	case Failed:
		r.tally.Failed++
		p.item.failed, p.losses = true, nil
	case Skipped:
		if p.item.twin != nil || p.item.isCopy {
			r.tally.Known++
		} else {
			r.tally.Skipped++
		}
	case Added:
		r.tally.Published++
	case Drafted:
		r.tally.Drafts++
	case Updated:
		r.tally.Known++
		r.tally.Updated++
	case Exposed:
		r.tally.Exposed++
		fallthrough
	case LeftAlone:
		r.tally.LeftAlone++
		fallthrough
	default:
		r.tally.Known++
	}
	if p.outcome.Kind != "" && !p.reported {
		p.outcome.Post = r.postOf(p.item)
		r.Report(p.outcome)
	}
	slices.SortStableFunc(p.losses, func(a, b Note) int { return a.Line - b.Line })
	for _, loss := range p.losses {
		r.reportLoss(p.item, loss)
	}
}

func (r *run) reportLoss(it *item, loss Note) {
	r.tally.Losses++
	if it != nil {
		loss.Post = r.postOf(it)
		if !it.lossy {
			r.tally.Lossy++
		}
		it.lossy = true
	}
	r.Report(loss)
}

// postOf returns the post that a note about an entry may link to.
func (r *run) postOf(it *item) id.ID {
	if it.deleted() || (it.failed || r.DryRun) && !it.stored() {
		return 0
	}
	return it.post
}
