package drop

import (
	"strings"
	"testing"
)

func TestAPanicFailsItsBatchAndTheQueueGoesOn(t *testing.T) {
	withoutDatabase, g := new(Service), new(entrance)
	for range 2 {
		if err := withoutDatabase.submit(t.Context(), g, new(bid)); err == nil || !strings.Contains(err.Error(), "panic") {
			t.Errorf("got %v, want the panic as an error", err)
		}
	}
}
