package wordpress

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"plaza/internal/core/charset"
	"plaza/internal/importer/exportdir"
	"plaza/internal/importer/source"
)

var (
	// PHP prints its warnings above the file that it was writing.
	exportStart      = regexp.MustCompile(`^\s*(?:<|(?:PHP )?(?:Warning|Notice|Deprecated|Strict Standards):)`)
	exportSign       = regexp.MustCompile(`<rss\s[^>]*wordpress\.org/export/|<wp:wxr_version|WordPress eXtended RSS`)
	declaredEncoding = regexp.MustCompile(`<\?xml[^>]*encoding=["']([\w.:-]+)`)
	ownNamespace     = regexp.MustCompile(`wordpress\.org/export/[\d.]+/?(excerpt)?/?$|rss/1\.0/modules/(content)/?$`)
)

func isExport(start []byte) bool {
	if !exportStart.Match(start) {
		return false
	}
	sign := exportSign.FindIndex(start)
	return sign != nil && !bytes.Contains(start[:sign[0]], []byte("```")) &&
		(bytes.Contains(start, []byte("<rss")) || bytes.Contains(start[:sign[0]], []byte("<?xml")))
}

var (
	errCut      = errors.New("the file is cut off before </rss>. Export it again")
	errEntities = errors.New("the XML declares entities, which no WordPress export does")
)

// checkEnds refuses what can be told from a file's two ends, and returns the encoding to read it in.
func checkEnds(path, given string) (encoding string, err error) {
	start, err := exportdir.Peek(path, io.SeekStart)
	if err != nil {
		return "", err
	}
	prolog, _, _ := bytes.Cut(start, []byte("<rss"))
	if before, _, found := bytes.Cut(prolog, []byte("<!ENTITY")); found {
		return "", fmt.Errorf("line %d: %w", 1+bytes.Count(before, []byte("\n")), errEntities)
	}
	end, err := exportdir.Peek(path, io.SeekEnd)
	if err != nil {
		return "", err
	}
	if !bytes.Contains(end, []byte("</rss")) {
		return "", exportdir.AtLastLine(path, errCut)
	}
	declared := declaredEncoding.FindSubmatch(prolog)
	if declared == nil || strings.HasPrefix(strings.ToLower(string(declared[1])), "utf") {
		return given, nil
	}
	return cmp.Or(given, string(declared[1])), nil
}

// feed hands a file to the XML decoder. It leaves out the characters that XML forbids and WordPress writes, and cuts a
// text that the decoder would otherwise hold whole, however long.
type feed struct {
	from  charset.Reader
	line  int
	last  byte
	start []byte // of the current token
	size  int
}

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

// maxToken leaves room for a post whose markup is written as entities.
const maxToken = 2 * source.MaxEntryBytes

func (f *feed) startToken() {
	f.start, f.size = f.start[:0], 0
	if f.last == '<' { // the decoder has read ahead
		f.start = append(f.start, '<')
	}
}

func (f *feed) Read([]byte) (int, error) { return 0, errors.ErrUnsupported } // the decoder only calls ReadByte

func (f *feed) ReadByte() (byte, error) {
	for {
		if f.size == maxToken {
			if err := f.skipText(); err != nil {
				return 0, err
			}
		}
		b, err := f.from.ReadByte()
		switch {
		case err != nil:
			return 0, err
		case b == '\n':
			f.line++
		case b < ' ' && b != '\t' && b != '\r', b == 0xEF && f.skipNonCharacter():
			continue
		}
		if len(f.start) < len(cdataStart) {
			f.start = append(f.start, b)
		}
		f.last = b
		f.size++
		return b, nil
	}
}

// skipNonCharacter passes the rest of U+FFFE or U+FFFF.
func (f *feed) skipNonCharacter() bool {
	rest, err := f.from.Peek(2)
	if err != nil || rest[0] != 0xBF || rest[1] < 0xBE {
		return false
	}
	_, err = f.from.Discard(2)
	return err == nil
}

// skipText goes on to what ends the current text.
func (f *feed) skipText() error {
	end := "<"
	if string(f.start) == cdataStart {
		end = cdataEnd
	} else if f.start[0] == '<' {
		return fmt.Errorf("a tag or a comment is longer than %d MiB", maxToken>>20)
	}
	ahead, err := f.from.Peek(1)
	if err != nil {
		return err
	}
	if !utf8.RuneStart(ahead[0]) || f.last == ']' && (ahead[0] == ']' || ahead[0] == '>') {
		f.size-- // not in the middle of a character, or of the end
		return nil
	}
	for {
		ahead, err := f.from.Peek(f.from.Size())
		at := bytes.Index(ahead, []byte(end))
		if at < 0 && err != nil {
			return err
		}
		skip := at
		if at < 0 {
			skip = len(ahead) - len(end)
		}
		f.line += bytes.Count(ahead[:skip], []byte("\n"))
		if _, err := f.from.Discard(skip); err != nil || at >= 0 {
			return err
		}
	}
}

// parser reads elements by their usual names, such as "wp:post_id".
type parser struct {
	feed     *feed
	decoder  *xml.Decoder
	prefixes map[string]string
	depth    int
}

// element is a start tag.
type element struct {
	xml.StartElement
	name string
	line int
}

func (e element) attribute(name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// readChannel calls visit for each child of a file's channel. visit must read that child to its end.
func readChannel(part part, visit func(*parser, element) error) error {
	file, err := os.Open(part.Path)
	if err != nil {
		return fmt.Errorf("open the export: %w", err)
	}
	defer file.Close()
	text, err := charset.NewReader(file, part.encoding)
	if err != nil {
		return err
	}
	p := &parser{feed: &feed{from: text, line: 1}, prefixes: map[string]string{}}
	p.decoder = xml.NewDecoder(p.feed)
	p.decoder.Strict, p.decoder.Entity = false, xml.HTMLEntity
	root, err := p.root()
	if err != nil {
		return err
	}
	return p.children(root, func(channel element) error {
		return p.children(channel, func(e element) error { return visit(p, e) })
	})
}

// root passes whatever stands before <rss>, and learns the file's prefixes.
func (p *parser) root() (element, error) {
	for {
		ahead, err := p.feed.from.Peek(len("<rss "))
		if err != nil {
			return element{}, p.explain(err)
		}
		if string(bytes.TrimRight(ahead, " \t\r\n>")) == "<rss" {
			break
		}
		p.feed.startToken()
		if _, err := p.feed.ReadByte(); err != nil {
			return element{}, p.explain(err)
		}
	}
	token, err := p.token()
	if err != nil {
		return element{}, err
	}
	start, _ := token.(xml.StartElement)
	for _, a := range start.Attr {
		if match := ownNamespace.FindStringSubmatch(a.Value); match != nil && a.Name.Space == "xmlns" {
			p.prefixes[a.Name.Local] = cmp.Or(match[1], match[2], "wp")
		}
	}
	return element{start, "rss", p.feed.line}, nil
}

func (p *parser) token() (xml.Token, error) {
	p.feed.startToken()
	token, err := p.decoder.RawToken()
	if err != nil {
		return nil, p.explain(err)
	}
	if directive, ok := token.(xml.Directive); ok && bytes.Contains(directive, []byte("ENTITY")) {
		return nil, p.explain(errEntities)
	}
	return token, nil
}

func (p *parser) explain(err error) error {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF), isSyntax && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		err = errCut
	case isSyntax && syntax.Msg == "invalid UTF-8":
		return source.WithEncodingHint(charset.ErrUnknown.With("line", p.feed.line))
	case isSyntax:
		err = errors.New("the XML is broken: " + syntax.Msg)
	}
	return fmt.Errorf("line %d: %w", p.feed.line, err)
}

func (p *parser) nameOf(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return cmp.Or(p.prefixes[name.Space], name.Space) + ":" + name.Local
}

// children reads an element to its end, and calls visit for each child, which must do the same.
func (p *parser) children(parent element, visit func(element) error) error {
	return p.read(parent, visit, func([]byte) {})
}

func (p *parser) read(parent element, child func(element) error, text func([]byte)) error {
	const maxDepth = 100
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxDepth {
		return p.explain(fmt.Errorf("the XML nests more than %d levels deep", maxDepth))
	}
	// WordPress 2 wrote HTML into these without escaping it.
	holdsHTML := parent.name == "wp:meta_value"
	for {
		token, err := p.token()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.CharData:
			text(token)
		case xml.StartElement:
			if holdsHTML && token.Name.Space == "" {
				continue
			}
			if err := child(element{token, p.nameOf(token.Name), p.feed.line}); err != nil {
				return err
			}
		case xml.EndElement:
			if token.Name == parent.Name {
				return nil
			}
			if !holdsHTML || token.Name.Space != "" {
				return p.explain(fmt.Errorf("the XML is broken: <%s> of line %d is closed by </%s>",
					parent.name, parent.line, p.nameOf(token.Name)))
			}
		}
	}
}

func (p *parser) skip(e element) error { return p.children(e, p.skip) }

// text reads an element's text. Of one that is longer than source.MaxEntryBytes, it returns just more than that.
func (p *parser) text(e element) (string, error) {
	var text []byte
	var child func(element) error
	add := func(part []byte) {
		if len(text) <= source.MaxEntryBytes {
			text = append(text, part...)
		}
		if p.feed.size >= maxToken && len(text) <= source.MaxEntryBytes { // it was cut
			text = append(text, bytes.Repeat([]byte(" "), source.MaxEntryBytes)...)
		}
	}
	child = func(e element) error { return p.read(e, child, add) }
	if err := child(e); err != nil {
		return "", err
	}
	if err := p.feed.from.Check(text, e.line); err != nil {
		return "", source.WithEncodingHint(err)
	}
	return string(text), nil
}

// fields reads an element's children into the strings that are given for their names. They are trimmed.
func (p *parser) fields(e element, into map[string]*string) error {
	return p.children(e, func(child element) error { return p.field(child, into[child.name]) })
}

// field reads an element into a string, or skips it if that is nil.
func (p *parser) field(e element, into *string) error {
	if into == nil {
		return p.skip(e)
	}
	text, err := p.text(e)
	*into = strings.TrimSpace(text)
	return err
}
