package video

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"plaza/internal/core/fault"
)

func TestAChildHasLowPriorityAndNoSecrets(t *testing.T) {
	t.Setenv("PLAZA_SECRET", "hush")
	var out bytes.Buffer
	// The priority drops just after the start, so the child waits for it.
	err := run(t.Context(), time.Minute, &out, "sh", "-c", `until [ "$(nice)" = 19 ]; do :; done; env`)
	if err != nil || !strings.Contains(out.String(), "PATH=") || strings.Contains(out.String(), "hush") {
		t.Errorf("got %v with the environment:\n%s", err, &out)
	}
}

func TestAKilledChildIsNotTheFilesFault(t *testing.T) {
	t.Parallel()
	err := run(t.Context(), time.Minute, io.Discard, "sh", "-c", "kill -KILL $$")
	if err == nil || !errors.Is(fault.From(err), fault.ErrInternal) {
		t.Errorf("got %v", err)
	}
}
