package passhash

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"plaza/internal/core/fault"
)

func TestConcurrentHashesWaitInABoundedQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := New()
		if cap(h.running) > 4 {
			t.Errorf("%d hashes may run at once", cap(h.running))
		}
		for range cap(h.running) {
			h.running <- struct{}{} // as if these took for ever
		}
		ctx, leave := context.WithCancel(t.Context())
		results := make(chan error, maxHashQueue)
		for range maxHashQueue {
			go func() {
				_, err := h.Hash(ctx, "a password")
				results <- err
			}()
		}
		synctest.Wait()
		if _, err := h.Verify(ctx, "one too many", ""); !errors.Is(err, fault.ErrBusy) {
			t.Errorf("with a full queue: %v, want %v", err, fault.ErrBusy)
		}

		leave()
		for range maxHashQueue {
			if err := <-results; !errors.Is(err, context.Canceled) {
				t.Fatalf("a hash that had to wait ended with %v", err)
			}
		}
		<-h.running
		if _, err := h.Hash(t.Context(), "a password"); err != nil {
			t.Errorf("after the flood: %v", err)
		}
	})
}

func TestDamagedHashIsAnErrorAndNeverAMatch(t *testing.T) {
	t.Parallel()
	for _, hash := range []string{
		"a password",
		"$2b$10$abcdefghijklmnopqrstuv",
		"$argon2id$v=19$m=8,t=1$c2FsdHNhbHQ$aGFzaA",
		"$argon2id$v=19$m=8,t=1,p=1$!$aGFzaA",
		"$argon2id$v=19$m=8,t=0,p=1$c2FsdHNhbHQ$aGFzaA",
		"$argon2id$v=19$m=8,t=1,p=0$c2FsdHNhbHQ$aGFzaA",
	} {
		if right, err := New().Verify(t.Context(), "a password", hash); right || err == nil {
			t.Errorf("%s: %t, %v", hash, right, err)
		}
	}
}
