package drop

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
)

// MaxWaves may be to come in one drop.
const MaxWaves = 200

var (
	errManyWaves = fault.New(fault.Invalid, "too_many_waves", "A drop has at most {max} waves to come.").On("waves")
	errWaveTime  = fault.New(fault.Invalid, "wave_time",
		"Wave {number} must be in the future, after the sale starts and before it ends.").On("waves")
	errWaveStock = fault.New(fault.Invalid, "wave_stock", "Wave {number} needs a stock from 1 to {max}.").On("waves")
	errWaveName  = fault.New(fault.Invalid, "wave_variant", "Wave {number} must name one of the drop's variants.").
			On("waves")
)

// Wave is more stock at a set time.
type Wave struct {
	At      time.Time
	Variant string // its name, which may be left out where there is only one
	Units   int64
}

func (c *checked) cleanWaves(now time.Time, old *Sale) error {
	if len(c.Waves) > MaxWaves {
		return errManyWaves.With("max", MaxWaves)
	}
	cleaned := make([]Wave, len(c.Waves))
	for i, w := range c.Waves {
		w.At = w.At.Truncate(time.Millisecond)
		v, found := c.variantOfWave(strings.TrimSpace(w.Variant), old)
		// A wave that has just come due must not stand in the way of an edit.
		planned := old != nil && slices.ContainsFunc(old.Waves, func(was Wave) bool { return was.At.Equal(w.At) })
		switch {
		case !found:
			return errWaveName.With("number", i+1)
		case w.Units < 1 || w.Units > MaxStock:
			return errWaveStock.With("number", i+1).With("max", MaxStock)
		case !planned && !w.At.After(now), !w.At.After(c.StartsAt), !w.At.Before(c.ClosesAt()), w.At.Sub(now) > maxLead:
			return errWaveTime.With("number", i+1)
		}
		cleaned[i] = Wave{At: w.At, Variant: v.Name, Units: w.Units}
	}
	c.Waves = cleaned
	return nil
}

// variantOfWave finds a variant by its name, or by the one that it had before this edit.
func (c *checked) variantOfWave(name string, old *Sale) (Variant, bool) {
	if name == "" && len(c.Variants) == 1 {
		return c.Variants[0], true
	}
	if v, found := named(c.Variants, name); found || old == nil {
		return v, found
	}
	was, found := named(old.Variants, name)
	i := slices.IndexFunc(c.Variants, func(v Variant) bool { return v.ID == was.ID })
	if !found || i < 0 {
		return Variant{}, false
	}
	return c.Variants[i], true
}

// setWaves replaces the waves that are to come. It follows setVariants.
func (l *locked) setWaves(ctx context.Context, waves []Wave) error {
	old, err := l.takeWaves(ctx, Never().UnixMilli())
	if err != nil {
		return err
	}
	scheduled := map[int64]bool{}
	for _, w := range old {
		scheduled[w.At] = true
	}
	for _, w := range waves {
		v := l.variants[slices.IndexFunc(l.variants, func(v *variant) bool { return v.Name == w.Variant })]
		at := w.At.UnixMilli()
		if at <= l.tx.Now() && !slices.ContainsFunc(old, func(was store.DropWave) bool { return was.At == at }) {
			return fault.ErrStale // it has been released since the offer was read, and must not be again
		}
		err := l.q.InsertWave(ctx, store.InsertWaveParams{
			ID: l.tx.NewID(), DropID: l.drop.ID, VariantID: v.ID, At: at, Units: w.Units,
		})
		if err != nil {
			return fmt.Errorf("insert a wave: %w", err)
		}
		if !scheduled[at] {
			scheduled[at] = true
			err = l.service.outbox.EmitAt(ctx, l.tx, dropDue{Drop: l.drop.ID}, db.Time(at))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *locked) takeWaves(ctx context.Context, until int64) ([]store.DropWave, error) {
	waves, err := l.q.TakeWaves(ctx, store.TakeWavesParams{DropID: l.drop.ID, Until: until})
	if err != nil {
		return nil, fmt.Errorf("take the waves: %w", err)
	}
	return waves, nil
}

// releaseWaves adds the stock of the waves that are due, which goes to the waiting lists first.
func (l *locked) releaseWaves(ctx context.Context) error {
	due, err := l.takeWaves(ctx, l.tx.Now())
	if len(due) == 0 {
		return err
	}
	for _, w := range due {
		v, err := l.variant(w.VariantID)
		if err != nil {
			return err
		}
		v.add(w.Units)
	}
	return l.termsChanged(ctx)
}

func (l *locked) unitsToCome(ctx context.Context) (int64, error) {
	units, err := l.q.UnitsToCome(ctx, l.drop.ID)
	if err != nil {
		return 0, fmt.Errorf("count the units of the waves: %w", err)
	}
	return units, nil
}
