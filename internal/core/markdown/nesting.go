package markdown

import "slices"

// The writer keeps a stack of the open elements, and writes every end tag from it. It opens an element only where a
// browser would leave it, so the browser never closes one early and takes our end tag for one of the page's.

// openElement is an entry of that stack.
type openElement struct {
	name  string
	typed string // the name in the author's tag, if a tag opened it
	fixed bool   // Markdown's own, which no tag can close
}

// open starts one of Markdown's elements, and returns its place for closeFrom. Attributes are names and values in
// turn, and those without a value are left out.
func (w *htmlWriter) open(name string, attributes ...string) int {
	switch {
	case elements[name] == inline:
		w.startText()
	case parents[name] == nil:
		w.startBlock()
	}
	w.push(openElement{name: name, fixed: true}, attributes...)
	return len(w.stack) - 1
}

func (w *htmlWriter) push(e openElement, attributes ...string) {
	w.startTag(e.name, attributes...)
	w.stack = append(w.stack, e)
}

func (w *htmlWriter) startTag(name string, attributes ...string) {
	w.markup("<", name)
	for pair := range slices.Chunk(attributes, 2) {
		if pair[1] != "" {
			w.attribute(pair[0], pair[1])
		}
	}
	if elements[name] != inline {
		w.inText = false
		w.sourceLine()
	}
	w.markup(">")
}

// closeFrom closes the element at a place in the stack, and all within it.
func (w *htmlWriter) closeFrom(place int) {
	for len(w.stack) > place {
		name := w.top().name
		w.stack = w.stack[:len(w.stack)-1]
		w.markup("</", name, ">")
		w.inText = w.inText && elements[name] == inline
	}
	w.paragraphDepth = min(w.paragraphDepth, len(w.stack))
}

// top returns the innermost open element. The document itself is like a div.
func (w *htmlWriter) top() openElement {
	if len(w.stack) == 0 {
		return openElement{name: "div", fixed: true}
	}
	return w.stack[len(w.stack)-1]
}

func (w *htmlWriter) inLink() bool {
	for _, e := range slices.Backward(w.stack) {
		if e.name == "a" || elements[e.name] != inline {
			return e.name == "a"
		}
	}
	return false
}

// closeInline closes the inline elements that an author left open.
func (w *htmlWriter) closeInline() {
	for !w.top().fixed && elements[w.top().name] == inline {
		w.closeFrom(len(w.stack) - 1)
	}
}

// closeText closes what cannot hold a block. It fails, and closes nothing, within Markdown's emphasis or heading.
func (w *htmlWriter) closeText() bool {
	place := len(w.stack)
	for ; place > 0 && elements[w.stack[place-1].name] != container; place-- {
		if w.stack[place-1].fixed {
			return false
		}
	}
	w.closeFrom(place)
	return true
}

// startBlock makes room for a block, if one may stand here.
func (w *htmlWriter) startBlock() bool {
	if !w.closeText() {
		return false
	}
	w.openImplied("")
	return true
}

// openImplied opens list items, rows and cells until one can hold content, or until the next would be named last.
func (w *htmlWriter) openImplied(last string) {
	for child := impliedChild[w.top().name]; child != "" && child != last; child = impliedChild[child] {
		w.push(openElement{name: child})
	}
}

// startText makes room for inline content. A paragraph's <p> waits for this, since it may hold only tags of blocks.
func (w *htmlWriter) startText() {
	if w.inText {
		return
	}
	w.openImplied("")
	if len(w.stack) <= w.paragraphDepth && elements[w.top().name] == container {
		w.push(openElement{name: "p"})
	}
	w.inText = true
}

// nearest returns the place of the innermost element that matches, or -1 if there is none within Markdown's own.
func (w *htmlWriter) nearest(matches func(openElement) bool) int {
	for place, e := range slices.Backward(w.stack) {
		if e.fixed {
			break
		}
		if matches(e) {
			return place
		}
	}
	return -1
}

// startPart makes room for an element that needs a certain parent, if that is open.
func (w *htmlWriter) startPart(name string) bool {
	parent := w.nearest(func(e openElement) bool { return slices.Contains(parents[name], e.name) })
	if parent < 0 {
		return false
	}
	w.closeFrom(parent + 1)
	switch name {
	case "tr":
		w.openImplied("tr")
	case "td", "th":
		w.openImplied("td")
	}
	return true
}
