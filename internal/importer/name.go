package importer

import (
	"crypto/sha256"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/post"
	"plaza/internal/importer/source"
)

type digest = [sha256.Size]byte

// name is all that a post can be recognised by.
type name struct {
	key     string
	digests []digest
	title   uint32
	date    int64 // or 0
	page    bool
	lines   []uint32 // a sample of its body

	takenBy id.ID // another post that has had its key so far, or 0
}

func nameOf(p source.Post, withLines bool) name {
	n := name{key: strings.ToValidUTF8(p.Key, "\uFFFD"), title: checksum(p.Title), date: max(p.Date.UnixMilli(), 0)}
	n.page = p.Page
	for _, wording := range p.Wordings {
		n.digests = append(n.digests, digestOf(wording))
	}
	if withLines {
		const sampled = 8
		lines := longLines(p.Wordings[0].Body)
		for i := range min(len(lines), sampled) {
			n.lines = append(n.lines, lines[i*len(lines)/min(len(lines), sampled)])
		}
	}
	return n
}

// digestOf stands for what a post says. Titles repeat, so the body is part of it; dates and tags are not, since they
// change with how a file is read. Every release has stored it, so it must not change.
func digestOf(w source.Wording) digest {
	title, err := text.Line("title", w.Title, post.MaxTitle)
	if err != nil {
		title = w.Title
	}
	body, err := text.Block("body", w.Body, post.MaxBody)
	if err != nil {
		body = w.Body
	}
	both, _ := json.Marshal([]string{title, strings.TrimSpace(body)}) //nolint:errchkjson // strings always encode
	return sha256.Sum256(both)
}

func checksum(s string) uint32 { return crc32.ChecksumIEEE([]byte(strings.TrimSpace(s))) }

// longLines returns the checksums of the lines that are unlikely to be in another text by chance.
func longLines(body string) (sums []uint32) {
	const shortest = 20
	for line := range strings.Lines(body) {
		if len(strings.TrimSpace(line)) >= shortest {
			sums = append(sums, checksum(line))
		}
	}
	return sums
}

// resembles reports whether a body has half of the sampled lines.
func (n name) resembles(body string) bool {
	has := map[uint32]bool{}
	for _, line := range longLines(body) {
		has[line] = true
	}
	shared := 0
	for _, line := range n.lines {
		if has[line] {
			shared++
		}
	}
	return shared > 0 && 2*shared >= len(n.lines)
}

// has reports whether a stored digest is one of the post's.
func (n name) has(stored []byte) bool { return slices.Contains(n.digests, digest(stored)) }
