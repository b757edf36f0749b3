package drop

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/drop/internal/store"
)

// The limits on a drop's variants.
const (
	MaxVariants    = 100
	MaxVariantName = 100
)

var (
	errManyVariants = fault.New(fault.Invalid, "too_many_variants", "A drop has at most {max} variants.").On("variants")
	errUnnamed      = fault.New(fault.Invalid, "variant_unnamed", "Variant {number} needs a name.").On("variants")
	errSameVariant  = fault.New(fault.Invalid, "duplicate_variant", "The variant {name} is there twice.").On("variants")
	errVariantStock = fault.New(fault.Invalid, "variant_stock", "The variant {name} needs a stock from 1 to {max}.").
			On("variants")
	errVariantFixed = fault.New(fault.Conflict, "variant_fixed",
		"Once the sale has started, a variant cannot be renamed, removed or given another total. "+
			"You can add variants, and add stock.").On("variants")
	errNoVariant = fault.New(fault.Invalid, "variant_required", "This drop has several variants. Choose one.").
			On("variant_id")
	errVariant = fault.New(fault.Invalid, "unknown_variant", "This drop has no such variant.").On("variant_id")
)

// Variant is one size, colour or edition of what a drop sells.
type Variant struct {
	ID   id.ID
	Name string
	// Units is, in an offer, the total that the variant is to have. 0 leaves that of an existing one as it is.
	Units int64
}

// Stock counts units, of which Free + Held + Sold = Total, and the members who wait for some.
type Stock struct {
	Total, Free, Held, Sold int64
	Waiting                 int64
	// Promised are the free units that the waiting list is about to be given.
	Promised int64
}

// Open counts the units that anyone can order.
func (s Stock) Open() int64 { return s.Free - s.Promised }

func (s Stock) plus(t Stock) Stock {
	return Stock{
		Total: s.Total + t.Total, Free: s.Free + t.Free, Held: s.Held + t.Held, Sold: s.Sold + t.Sold,
		Waiting: s.Waiting + t.Waiting, Promised: s.Promised + t.Promised,
	}
}

// count is where an order in some state has its units.
func (s *Stock) count(state string) *int64 {
	switch state {
	case Held:
		return &s.Held
	case Paid:
		return &s.Sold
	}
	return &s.Free
}

func stockOf(v store.DropVariant) Stock {
	return Stock{Total: v.Total, Free: v.Free, Held: v.Held, Sold: v.Sold, Waiting: v.Waiting, Promised: v.Promised}
}

// VariantStock is a variant with its stock at one moment.
type VariantStock struct {
	ID    id.ID
	Name  string
	Stock Stock
}

// HasVariants reports whether what the drop sells has names, such as sizes.
func (t Terms) HasVariants() bool { return len(t.Variants) > 0 && t.Variants[0].Name != "" }

// Variant returns one of the drop's variants. It has no name if the drop does not know it.
func (t Terms) Variant(wanted id.ID) Variant {
	for _, v := range t.Variants {
		if v.ID == wanted {
			return v
		}
	}
	return Variant{ID: wanted}
}

// choose checks a choice of variant. It may be 0 where there is only one.
func (t Terms) choose(wanted id.ID) (id.ID, error) {
	switch {
	case wanted == 0 && len(t.Variants) == 1:
		return t.Variants[0].ID, nil
	case wanted == 0:
		return 0, errNoVariant
	case !slices.ContainsFunc(t.Variants, func(v Variant) bool { return v.ID == wanted }):
		return 0, errVariant
	}
	return wanted, nil
}

func names(variants []Variant) []string {
	all := make([]string, len(variants))
	for i, v := range variants {
		all[i] = v.Name
	}
	return all
}

// named finds a variant by its name, in any case.
func named(variants []Variant, name string) (Variant, bool) {
	folded := text.Fold(name)
	for _, v := range variants {
		if text.Fold(v.Name) == folded {
			return v, true
		}
	}
	return Variant{}, false
}

// cleanVariants gives a variant without an id that of the old one with its name, if there is one.
func (c *checked) cleanVariants(old *Sale) error {
	switch {
	case len(c.Variants) == 0:
		return fault.Within("stock", 0, 1, MaxStock)
	case len(c.Variants) > MaxVariants:
		return errManyVariants.With("max", MaxVariants)
	}
	var existing Terms
	if old != nil {
		existing = old.Terms
	}
	cleaned := make([]Variant, 0, len(c.Variants))
	for i, v := range c.Variants {
		v, err := cleanVariant(v, existing)
		if err != nil {
			return err
		}
		if v.Name == "" && len(c.Variants) > 1 {
			return errUnnamed.With("number", i+1)
		}
		_, sameName := named(cleaned, v.Name)
		if sameName || v.ID != 0 && slices.ContainsFunc(cleaned, func(other Variant) bool { return other.ID == v.ID }) {
			return errSameVariant.With("name", v.Name)
		}
		cleaned = append(cleaned, v)
	}
	c.Variants = cleaned
	return nil
}

func cleanVariant(v Variant, existing Terms) (_ Variant, err error) {
	v.Name, err = text.Line("variants", v.Name, MaxVariantName)
	if err != nil {
		return v, err
	}
	if same, found := named(existing.Variants, v.Name); v.ID == 0 && found {
		v.ID = same.ID
	}
	if _, err := existing.choose(v.ID); v.ID != 0 && err != nil {
		return v, errVariant.On("variants")
	}
	if v.ID != 0 && v.Units == 0 {
		return v, nil
	}
	err = fault.Within("stock", v.Units, 1, MaxStock)
	if err != nil && v.Name != "" {
		return v, errVariantStock.With("name", v.Name).With("max", MaxStock)
	}
	return v, err
}

// setVariants makes the drop's variants those of an offer. Once the sale has started, it only adds to them.
func (l *locked) setVariants(ctx context.Context, wanted []Variant, started bool) error {
	for _, v := range l.variants {
		i := slices.IndexFunc(wanted, func(w Variant) bool { return w.ID == v.ID })
		switch {
		case started && (i < 0 || wanted[i].Name != v.Name || wanted[i].Units != 0 && wanted[i].Units != v.stock.Total):
			return errVariantFixed
		case i < 0:
			if err := l.q.DeleteVariant(ctx, v.ID); err != nil {
				return fmt.Errorf("delete a variant: %w", err)
			}
		}
	}
	variants := make([]*variant, len(wanted))
	for i, w := range wanted {
		v := &variant{DropVariant: store.DropVariant{ID: l.tx.NewID()}}
		if j := slices.IndexFunc(l.variants, func(old *variant) bool { return old.ID == w.ID }); j >= 0 {
			v = l.variants[j]
		}
		v.Name, variants[i] = w.Name, v
		err := l.q.PutVariant(ctx, store.PutVariantParams{
			ID: v.ID, DropID: l.drop.ID, Position: int64(i), Name: v.Name,
		})
		if err != nil {
			return fmt.Errorf("store a variant: %w", err)
		}
		if w.Units != 0 {
			v.add(w.Units - v.stock.Total)
		}
	}
	l.variants = variants
	return nil
}
