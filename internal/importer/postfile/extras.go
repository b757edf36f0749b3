package postfile

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// readExtras reads the fields that a post can do without. Themes use these keys for other things too, so a value of
// another shape is passed over.
func (f fields) readExtras(p *Post) {
	p.Slug = f.lenient("slug")
	p.Language = cmp.Or(f.lenient("language"), f.lenient("lang"))
	p.Series = distinct(scalars(f["series"]))
	order, err := strconv.Atoi(cmp.Or(f.lenient("series_order"), f.lenient("series_weight")))
	if err == nil {
		p.SeriesOrder = max(order, 0)
	}
	for _, address := range scalars(f["media"]) {
		if path.Ext(address) != "" && isLocal(address) {
			p.Gallery = append(p.Gallery, address)
		}
	}
	node, ok := f[plainKey("file_names")].(*yaml.Node)
	var names map[string]string
	if ok && node.Decode(&names) == nil {
		p.FileNames = names
	}
}

func (f fields) lenient(key string) string {
	s, _ := scalar(f[plainKey(key)])
	return strings.TrimSpace(s)
}

// scalars returns a single value, or the single values of a list.
func scalars(value any) (all []string) {
	items, ok := sequence(value)
	if !ok {
		items = []any{value}
	}
	for _, item := range items {
		s, ok := scalar(item)
		if ok {
			all = append(all, strings.TrimSpace(s))
		}
	}
	return all
}
