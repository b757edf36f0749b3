package fault

import (
	"errors"
	"fmt"
	"testing"
	"time"
)

func TestRefiningAFaultLeavesTheOriginalAlone(t *testing.T) {
	original := New(Invalid, "too_long", "The {field} has over {max}.").On("title").With("max", 1)
	refined := original.On("display_name").With("max", 2).After(time.Second)
	if original.Error() != "The title has over 1." || original.RetryAfter != 0 {
		t.Errorf("the original is %+v", *original)
	}
	if refined.Error() != "The display name has over 2." || refined.RetryAfter != time.Second {
		t.Errorf("the copy is %+v", *refined)
	}
}

func TestAnArgumentIsNeverTakenForAPlaceholder(t *testing.T) {
	f := ErrChoice.With("choices", "{field}")
	if got := f.Fill("{field}：{choices}", "{choices}"); got != "{choices}：{field}" {
		t.Errorf("got %q", got)
	}
}

func TestFaultsMatchByCodeThroughWrapping(t *testing.T) {
	err := fmt.Errorf("edit: %w", ErrChoice.On("section"))
	if !errors.Is(err, ErrChoice) || errors.Is(err, ErrNotFound) || From(err).Field != "section" {
		t.Errorf("got %+v", *From(err))
	}
}

func TestAnyOtherErrorIsHiddenFromMembers(t *testing.T) {
	if got := From(errors.New("no such table")); got.Kind != Internal || got.Error() != ErrInternal.Error() {
		t.Errorf("got %+v", *got)
	}
}

func TestUnlessPrefersTheRealFailure(t *testing.T) {
	down := errors.New("down")
	with, without := ErrStale.Unless(down), ErrStale.Unless(nil)
	if !errors.Is(with, down) || !errors.Is(without, ErrStale) {
		t.Errorf("got %v and %v", with, without)
	}
}
