package budget_test

import (
	"context"
	"errors"
	"testing"

	"plaza/internal/core/fault"
	"plaza/internal/infra/budget"
)

func TestOnlyALargeReplyTakesAShareAndOnlyOne(t *testing.T) {
	replies := budget.New(budget.ReplyShare, 0)
	var first, second budget.Reply
	one, other := first.Begin(t.Context(), replies), second.Begin(t.Context(), replies)
	expect := func(what string, ctx context.Context, bytes int, want error) {
		t.Helper()
		if err := budget.Expect(ctx, bytes); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", what, err, want)
		}
	}
	expect("a large reply", one, 1<<20, nil)
	expect("more for the same", one, 1<<20, nil)
	expect("a small reply", other, 60<<10, nil)
	expect("one that has grown large", other, 60<<10, fault.ErrBusy)
	expect("no request", t.Context(), 1<<20, nil)
	first.End()
	expect("after its end", one, 1<<20, nil)
	expect("the next in turn", other, 1, nil)
}
