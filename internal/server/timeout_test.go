package server

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestARequestTimesOutWhetherItWaitsOrOnlyAsks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asking, waiting := withLazyTimeout(t.Context(), time.Minute), withLazyTimeout(t.Context(), time.Minute)
		child, cancel := context.WithCancel(waiting)
		defer cancel()
		time.Sleep(time.Minute - time.Millisecond)
		if err := errors.Join(asking.Err(), child.Err()); err != nil || asking.started.Load() {
			t.Errorf("before the deadline: %v, and a timer: %t", err, asking.started.Load())
		}
		<-child.Done()
		for _, ctx := range []context.Context{asking, waiting, child} {
			if !errors.Is(ctx.Err(), context.DeadlineExceeded) {
				t.Errorf("after the deadline: %v", ctx.Err())
			}
		}
	})
}

func TestARequestEndsWithItsClient(t *testing.T) {
	client, leave := context.WithCancel(t.Context())
	ctx := withLazyTimeout(client, time.Hour)
	defer ctx.stop()
	leave()
	if !errors.Is(ctx.Err(), context.Canceled) {
		t.Errorf("got %v", ctx.Err())
	}
	<-ctx.Done()
}
