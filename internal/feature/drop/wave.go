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
		v, found := named(c.Variants, strings.TrimSpace(w.Variant))
		if w.Variant == "" && len(c.Variants) == 1 {
			v, found = c.Variants[0], true
		}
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
	return l.nextVersion(ctx) // so that a form that was opened earlier cannot plan them again
}

func (l *locked) unitsToCome(ctx context.Context) (int64, error) {
	units, err := l.q.UnitsToCome(ctx, l.drop.ID)
	if err != nil {
		return 0, fmt.Errorf("count the units of the waves: %w", err)
	}
	return units, nil
}
