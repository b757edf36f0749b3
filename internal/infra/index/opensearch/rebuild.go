package opensearch

import (
	"context"
	"net/http"

	"plaza/internal/infra/index"
)

// Rebuild implements index.Index. Of two at once, the earlier ends with index.ErrReplaced.
func (x *Index) Rebuild(ctx context.Context, fill func() error) error {
	name, err := x.begin(ctx)
	if err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	if err := x.finish(ctx, name); !isMissing(err) {
		return err
	}
	return index.ErrReplaced
}

// begin clears away an unfinished rebuild, and makes the index to fill.
func (x *Index) begin(ctx context.Context) (name string, err error) {
	c, err := x.catalogue(ctx)
	if err != nil {
		return "", err
	}
	switch c.next {
	case "":
	case c.live:
		err = x.changeAliases(ctx, object{"remove": object{"index": c.next, "alias": x.next}})
	default:
		err = x.call(ctx, http.MethodDelete, "/"+c.next, nil, nil)
	}
	if err != nil {
		return "", err
	}
	if c.live == "" {
		return x.create(ctx, x.live, x.next)
	}
	return x.create(ctx, x.next)
}

// finish moves the alias and drops what it replaces, in one step.
func (x *Index) finish(ctx context.Context, name string) error {
	c, err := x.catalogue(ctx)
	if err != nil {
		return err
	}
	if c.next != name {
		return index.ErrReplaced
	}
	if err := x.note(ctx, x.next, completeNote, object{"index": name}); err != nil {
		return err
	}
	actions := []object{
		{"remove": object{"index": name, "alias": x.next, "must_exist": true}},
		{"add": object{"index": name, "alias": x.live, "is_write_index": true}},
	}
	for _, old := range append(c.outdated, c.live) {
		if old != "" && old != name {
			actions = append(actions, object{"remove_index": object{"index": old}})
		}
	}
	if err := x.changeAliases(ctx, actions...); err != nil {
		return err
	}
	return x.note(ctx, x.live, editionNote, object{})
}

func (x *Index) changeAliases(ctx context.Context, actions ...object) error {
	return x.call(ctx, http.MethodPost, "/_aliases", object{"actions": actions}, nil)
}
