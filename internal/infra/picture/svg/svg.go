// Package svg copies an SVG picture without its scripts, links and metadata.
//
// The copy is a second defence. The first is that SVG is served in a sandbox, and as a download outside an <img>.
package svg

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
)

// Limits of a picture.
const (
	MaxBytes = 5 << 20
	MaxDepth = 256
)

const namespace = "http://www.w3.org/2000/svg"

// ErrNotSVG says that a file is some other XML.
var ErrNotSVG = errors.New("the first element is not <svg>")

// ErrTruncated says that a file ends inside an element.
var ErrTruncated = errors.New("the file ends early")

// Clean writes the copy in UTF-8, and returns the size in pixels at which the picture is shown.
func Clean(w io.Writer, data []byte) (image.Point, error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = charset.NewReaderLabel
	decoder.Entity = entities(data)
	c := copier{out: bufio.NewWriter(w)}
	for {
		token, err := decoder.RawToken()
		syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
		switch {
		case errors.Is(err, io.EOF), isSyntax && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
			return image.Point{}, ErrTruncated
		case err != nil:
			return image.Point{}, fmt.Errorf("read the XML: %w", err)
		}
		err = c.copy(token)
		if err != nil {
			return image.Point{}, err
		}
		if c.size != (image.Point{}) && len(c.open) == 0 {
			return c.size, c.out.Flush()
		}
	}
}

// Illustrator declares its namespaces and styles as entities.
var entityDeclaration = regexp.MustCompile(`<!ENTITY\s+([\w.-]+)\s+"([^"&<%]{0,200})"\s*>`)

// entities returns those that are plain text, unless using them could make the file much larger.
func entities(data []byte) map[string]string {
	found, longest := map[string]string{}, 0
	for _, match := range entityDeclaration.FindAllSubmatch(data[:min(len(data), 64<<10)], -1) {
		found[string(match[1])] = string(match[2])
		longest = max(longest, len(match[2]))
	}
	if longest*bytes.Count(data, []byte("&")) > MaxBytes {
		return nil
	}
	return found
}

// copier writes to a buffer whose Flush reports any error.
type copier struct {
	out      *bufio.Writer
	open     []xml.Name
	skipping int // the depth of the element that is being left out, or 0
	size     image.Point
}

var (
	textEscaper      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	attributeEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;")
)

// copy passes on elements and text. So comments, the DOCTYPE and processing instructions are left out.
func (c *copier) copy(token xml.Token) error {
	switch t := token.(type) {
	case xml.StartElement:
		return c.start(t)
	case xml.EndElement:
		if len(c.open) == 0 || c.open[len(c.open)-1] != t.Name {
			return fmt.Errorf("</%.40s> closes nothing", qualified(t.Name))
		}
		if c.skipping == 0 {
			fmt.Fprintf(c.out, "</%s>", qualified(t.Name))
		}
		if c.skipping == len(c.open) {
			c.skipping = 0
		}
		c.open = c.open[:len(c.open)-1]
	case xml.CharData:
		if c.skipping == 0 && len(c.open) > 0 {
			fmt.Fprint(c.out, textEscaper.Replace(string(t)))
		}
	}
	return nil
}

func (c *copier) start(e xml.StartElement) error {
	if len(c.open) == 0 {
		if e.Name.Local != "svg" || slices.Contains(editors, e.Name.Space) {
			return ErrNotSVG
		}
		c.size = sizeOf(e)
		if attribute(e, "xmlns") == "" && e.Name.Space == "" { // as when it was copied out of a page
			e.Attr = append(e.Attr, xml.Attr{Name: xml.Name{Local: "xmlns"}, Value: namespace})
		}
	}
	c.open = append(c.open, e.Name)
	if len(c.open) > MaxDepth {
		return fmt.Errorf("elements are nested more than %d deep", MaxDepth)
	}
	if c.skipping == 0 && dropsElement(e) {
		c.skipping = len(c.open)
	}
	if c.skipping > 0 {
		return nil
	}
	fmt.Fprint(c.out, "<", qualified(e.Name))
	for _, a := range e.Attr {
		if !dropsAttribute(a) {
			fmt.Fprint(c.out, " ", qualified(a.Name), `="`, attributeEscaper.Replace(a.Value), `"`)
		}
	}
	fmt.Fprint(c.out, ">")
	return nil
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Space == "" && a.Name.Local == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// editors are the prefixes under which drawing programs keep their own data, such as the file's path.
var editors = []string{"sodipodi", "inkscape", "i", "rdf", "x"}

var droppedElements = []string{
	"script", "handler", "iframe", "frame", "embed", "object", "form", "meta", "link", "base", "metadata",
}

func dropsElement(e xml.StartElement) bool {
	// An animation could put back an address or a handler.
	animated := strings.ToLower(attribute(e, "attributeName"))
	return slices.Contains(droppedElements, strings.ToLower(e.Name.Local)) || slices.Contains(editors, e.Name.Space) ||
		strings.HasSuffix(animated, "href") || strings.HasPrefix(animated, "on")
}

func dropsAttribute(a xml.Attr) bool {
	name := strings.ToLower(a.Name.Local)
	switch {
	case a.Name.Space == "xmlns":
		return false
	case name == "href", name == "src":
		value := strings.TrimSpace(a.Value)
		return !strings.HasPrefix(value, "#") && !strings.HasPrefix(value, "data:image/")
	case name == "content": // draw.io's whole source, with its hidden layers and other pages
		return true
	}
	return strings.HasPrefix(name, "on") || slices.Contains(editors, a.Name.Space)
}
