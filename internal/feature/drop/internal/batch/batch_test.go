package batch_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"plaza/internal/core/fault"
	"plaza/internal/feature/drop/internal/batch"
)

func TestAPanicFailsItsBatchAndTheQueueGoesOn(t *testing.T) {
	var q batch.Queue[int]
	for range 2 {
		err := q.Do(1, func([]int, func(int) []int) { panic("oops") })
		if err == nil || !strings.Contains(err.Error(), "oops") {
			t.Errorf("got %v, want the panic as an error", err)
		}
	}
}

func TestThoseWhoWaitShareBatchesAndOneTooManyIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q batch.Queue[int]
		var sizes []int
		release := make(chan struct{})
		work := func(items []int, more func(int) []int) {
			<-release
			sizes = append(sizes, len(items)+len(more(batch.MaxSize-len(items))))
		}
		for i := range 1 + batch.MaxWaiting {
			go func() {
				if err := q.Do(i, work); err != nil {
					t.Error(err)
				}
			}()
			synctest.Wait()
		}
		if err := q.Do(-1, work); !errors.Is(err, fault.ErrBusy) {
			t.Errorf("with a full queue: %v", err)
		}
		close(release)
		synctest.Wait()
		if want := []int{128, 128, 128, 128, 1}; !slices.Equal(sizes, want) {
			t.Errorf("the batches had %v items, want %v", sizes, want)
		}
	})
}
