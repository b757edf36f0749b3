package budget_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/infra/budget"
)

func TestWorkWaitsForItsShareAndIsThenRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New(100, time.Minute)
		release, err := b.Acquire(t.Context(), 60)
		if err != nil {
			t.Fatal(err)
		}
		_, err = b.Acquire(t.Context(), 41)
		if !errors.Is(err, fault.ErrBusy) {
			t.Errorf("beyond the budget: %v", err)
		}
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = b.Acquire(impatient, 41)
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("after the caller left: %v", err)
		}

		time.AfterFunc(time.Second, release)
		_, err = b.Acquire(t.Context(), 100)
		if err != nil {
			t.Errorf("after a release: %v", err)
		}
		release()
		_, err = b.Acquire(t.Context(), 1)
		if !errors.Is(err, fault.ErrBusy) {
			t.Errorf("after releasing twice: %v", err)
		}
	})
}

func TestWhatCannotFitIsRefusedAtOnce(t *testing.T) {
	b := budget.New(100, time.Hour)
	_, err := b.Acquire(t.Context(), 101)
	if !errors.Is(err, budget.ErrTooLarge) || b.Fits(101) || !b.Fits(100) {
		t.Errorf("got %v", err)
	}
}
