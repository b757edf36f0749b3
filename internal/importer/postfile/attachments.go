package postfile

import (
	"regexp"
	"slices"
	"strings"
)

var (
	attachmentMark = regexp.MustCompile(`(?i)\.(pdf|zip)`)
	attachmentName = regexp.MustCompile(`(?i)\.(?:pdf|zip)(?:["'][^{}]*\}\})?(?:\?[^#]*)?(#.*)?$`)
	// linkAddress captures the address of an inline link, an HTML link or a definition.
	linkAddress = regexp.MustCompile(`\]\(\s*` + addressSyntax + `(?:\s+(?:"[^"\n]*"|'[^'\n]*'))?\s*\)` +
		`|(?i:<a\s(?:[^<>]*?\s)?href\s*=\s*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'<>]+)))` +
		`|(?m:^[ \t>]*\[[^\[\]^][^\[\]]*\]:[ \t]*(<[^<>\n]*>|\{\{[^{}\n]*\}\}\S*|\S+))`)
)

// MoveAttachments returns a body in which each link to a local PDF or zip file has the address that move gives it.
// One for which move returns "" stays.
func MoveAttachments(body string, move func(address string) string) string {
	if !attachmentMark.MatchString(body) {
		return body
	}
	return replaceLinks(body, func(address string) string {
		name := attachmentName.FindStringSubmatch(address)
		if name == nil || !isLocal(address) {
			return ""
		}
		moved := move(address)
		if moved == "" {
			return ""
		}
		return moved + name[1] // such as #page=3
	})
}

// replaceLinks changes the addresses outside code for which change returns another.
func replaceLinks(body string, change func(address string) string) string {
	var out strings.Builder
	inert, copied := inertBytes(body), 0
	for _, at := range linkAddress.FindAllStringSubmatchIndex(body, -1) {
		span := at[2+slices.IndexFunc(at[2:], func(offset int) bool { return offset >= 0 }):]
		if inert[at[0]] {
			continue
		}
		address := change(strings.Trim(body[span[0]:span[1]], "<> "))
		if address != "" {
			out.WriteString(body[copied:span[0]] + address)
			copied = span[1]
		}
	}
	return out.String() + body[copied:]
}
