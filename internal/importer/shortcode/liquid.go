package shortcode

import (
	"cmp"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/importer/frontmatter"
)

const operandSyntax = `"[^"]*"|'[^']*'|[\w.-]+`

var (
	// expression matches how what stands between {{ and }} starts, if it is no TeX or JSON.
	expression = regexp.MustCompile(`^(?s)(?:"[^"]*"|'[^']*'|[A-Za-z_][\w.-]*)(?:\s*[|(\[].*)?$`)
	// siteVariable matches what is Liquid even in a page that belongs to no site, and siteAddress even in Hugo's.
	siteVariable = regexp.MustCompile(`^(site|page)\.\w`)
	siteAddress  = regexp.MustCompile(`^site\.(base)?url$|\|\s*(relative|absolute)_url`)
	operand      = regexp.MustCompile(operandSyntax)
	firstOperand = regexp.MustCompile(`^\s*(` + operandSyntax + `)\s*`)
	filter       = regexp.MustCompile(`^\|\s*(\w+)\s*(?::((?:\s*(?:` + operandSyntax + `)\s*,?)+))?\s*`)
	urlFor       = regexp.MustCompile(`^(?:full_)?url_for\(\s*(` + operandSyntax + `)\s*\)$`)
	comparison   = regexp.MustCompile(
		`^\s*(` + operandSyntax + `)\s*(?:(==|!=|contains)\s*(` + operandSyntax + `))?\s*$`)
	// builtList matches what a generator works out while it builds the site.
	builtList = regexp.MustCompile(
		`^site\.(posts|pages|data|tags|categories|collections|static_files|time|github)\b|\.(size|first|last)$`)
)

// valueOf returns the value of a literal or a variable. That of a key which the page or the site lacks is "".
func (c *converter) valueOf(operand string) (value string, known bool) {
	scope, name, _ := strings.Cut(operand, ".")
	assigned, isAssigned := c.variables[operand]
	switch {
	case operand[0] == '"' || operand[0] == '\'':
		return operand[1 : len(operand)-1], true
	case isAssigned:
		return assigned, true
	case strings.Trim(operand, "-.0123456789") == "", operand == "true", operand == "false":
		return operand, true
	case operand == "nil", operand == "blank", operand == "empty":
		return "", true
	case operand == "jekyll.environment":
		return "production", true
	case operand == "site.url", operand == "site.github.url":
		return c.Origin, true
	case operand == "config.url":
		return c.Origin + c.Base, true
	case operand == "site.baseurl":
		if strings.HasSuffix(c.Site.Word("baseurl"), "/") {
			return c.Base + "/", true
		}
		return c.Base, true
	case operand == "page.url":
		return strings.TrimPrefix(c.Address, c.Base), c.Address != ""
	case builtList.MatchString(operand):
		return "", false
	case scope == "include":
		return c.included[strings.ToLower(name)], c.included != nil
	case scope == "site", scope == "config":
		return printed(c.Site.Get(name))
	case scope == "page":
		return printed(c.Matter.Get(name))
	case c.Dialect == Hexo && c.Matter.Get(operand) != nil:
		return printed(c.Matter.Get(operand))
	}
	return "", false
}

// printed returns a value as text, unless it is a table or a list of them.
func printed(value any) (string, bool) {
	words := frontmatter.Words(value)
	isTable := func(item any) bool { return len(frontmatter.Table(item)) > 0 }
	return strings.Join(words, ", "), !slices.ContainsFunc(frontmatter.Items(value), isTable)
}

// evaluate works out "value | filter: argument | …".
func (c *converter) evaluate(text string) (value string, known bool) {
	if call := urlFor.FindStringSubmatch(text); call != nil {
		text = call[1] + " | relative_url"
	}
	first := firstOperand.FindStringSubmatch(text)
	if first == nil {
		return "", false
	}
	value, known = c.valueOf(first[1])
	for text = text[len(first[0]):]; known && text != ""; {
		next := filter.FindStringSubmatch(text)
		if next == nil {
			return "", false
		}
		var args [2]string
		for i, typed := range operand.FindAllString(next[2], len(args)) {
			args[i], known = c.valueOf(typed)
			if !known {
				return "", false
			}
		}
		*c.written += len(value) + len(args[0]) + strings.Count(value, args[0])*len(args[1])
		if *c.written > maxWritten {
			return "", false
		}
		value, known = c.applyFilter(next[1], value, args[0], args[1])
		text = text[len(next[0]):]
	}
	return value, known
}

func (c *converter) applyFilter(name, value, first, second string) (result string, known bool) {
	switch name {
	case "relative_url", "absolute_url":
		if remote.MatchString(value) {
			return value, true
		}
		return c.Base + "/" + strings.TrimLeft(value, "/"), true
	case "prepend":
		return first + value, true
	case "append":
		return value + first, true
	case "default":
		return cmp.Or(value, first), true
	case "replace", "remove":
		return strings.ReplaceAll(value, first, second), true
	case "replace_first", "remove_first":
		return strings.Replace(value, first, second, 1), true
	case "downcase", "lower":
		return strings.ToLower(value), true
	case "upcase", "upper":
		return strings.ToUpper(value), true
	case "strip", "trim":
		return strings.TrimSpace(value), true
	case "strip_newlines":
		return strings.ReplaceAll(value, "\n", ""), true
	case "escape", "escape_once", "xml_escape":
		return html.EscapeString(value), true
	case "url_encode", "cgi_escape":
		return url.QueryEscape(value), true
	case "uri_escape":
		return strings.ReplaceAll(value, " ", "%20"), true
	case "markdownify", "smartify", "safe": // Plaza reads Markdown within HTML
		return value, true
	}
	return "", false
}

// variableText returns what {{ … }} prints. It reports a variable that has no value.
func (c call) variableText() string {
	value, known := c.evaluate(c.text)
	isOptional := strings.HasPrefix(c.text, "include.") || strings.HasSuffix(c.text, "url") || c.included != nil
	if !known || value == "" && !isOptional {
		c.lose("{{ %.60s }} has no value here, and is left out", oneLine(c.text))
	}
	return value
}

func (c call) writeVariable(out *output, after string) {
	value := c.variableText()
	if out.inAddress() { // the importer knows the site by its paths, wherever it was
		if rest, found := strings.CutPrefix(value, c.Origin); found && (rest == "" || rest[0] == '/') {
			value = rest
		}
		if strings.HasPrefix(value, "/") {
			value = strings.ReplaceAll(value, " ", "%20")
		}
		if value == "" && strings.HasPrefix(after, ")") {
			value = "/"
		}
	}
	if strings.HasPrefix(after, "/") {
		value = strings.TrimSuffix(value, "/")
	}
	out.WriteString(value)
}

// fillIn replaces the variables in a tag's arguments.
func (c call) fillIn(text string) string {
	var out output
	copied := 0
	for _, t := range scan(text) {
		if t.syntax == variable && out.Len() < maxTagBytes {
			out.WriteString(text[copied:t.start])
			c.tag, copied = t, t.end
			c.writeVariable(&out, text[copied:])
		}
	}
	return out.String() + text[copied:]
}

func writeParam(c call) string {
	name := cmp.Or(c.get("name"), c.word(0))
	value := cmp.Or(c.Matter.Word(name, "params."+name), c.Site.Word("params."+name))
	if value == "" {
		c.lose("the parameter %s has no value, and is left out", name)
	}
	return value
}

func assign(c call) string {
	name, formula, _ := strings.Cut(c.text, "=")
	name = strings.Trim(name, " \"'")
	value, known := c.inner, true
	if !c.paired {
		value, known = c.evaluate(strings.TrimSpace(formula))
	}
	*c.written += len(value)
	c.variables[name] = value
	if !known {
		delete(c.variables, name) // so that its use is reported
	}
	return ""
}

var conjunction = regexp.MustCompile(`\s(and|or)\s`)

// holds works out a condition. Liquid reads "and" and "or" from the right.
func (c *converter) holds(condition string) (holds, known bool) {
	joins := conjunction.FindAllStringSubmatch(condition, -1)
	for i, part := range slices.Backward(conjunction.Split(condition, -1)) {
		this, known := c.compare(part)
		switch {
		case !known:
			return false, false
		case i == len(joins):
			holds = this
		case joins[i][1] == "and":
			holds = holds && this
		default:
			holds = holds || this
		}
	}
	return holds, true
}

func (c *converter) compare(text string) (holds, known bool) {
	part := comparison.FindStringSubmatch(text)
	if part == nil {
		return false, false
	}
	left, known := c.valueOf(part[1])
	if part[2] == "" || !known {
		return left != "" && left != "false", known
	}
	right, known := c.valueOf(part[3])
	if part[2] == "contains" {
		*c.written += len(left)
		return strings.Contains(left, right), known
	}
	return (left == right) == (part[2] == "=="), known
}

// writeRaw keeps its text. Within code, the lines of the tags themselves go.
func writeRaw(c call) string {
	if c.inCode && strings.HasPrefix(c.inner, "\n") {
		return strings.TrimSuffix(strings.TrimRight(c.inner[1:], " \t"), "\n")
	}
	return c.inner
}

// writeComment is for the comments that CommentsToNotes does not see: in an included file, in HTML, or indented.
func writeComment(c call) string {
	if c.inHTML || c.isCode || c.included != nil {
		return ""
	}
	return "<!-- " + oneLine(strings.ReplaceAll(c.inner, "-->", "-- >")) + " -->"
}
