package logging

import (
	"fmt"
	"log/slog"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestOneCauseCannotFloodTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		log := Throttle(slog.New(slog.NewTextHandler(&out, nil))).With("node", 1)
		for i := range 100 {
			log.Error("request", "error", fmt.Errorf("write file-%d: %w", i, syscall.ENOSPC))
			log.Info("access")
		}
		log.Error("request", "error", "another cause")
		time.Sleep(period)
		log.Error("request", "error", fmt.Errorf("write later: %w", syscall.ENOSPC))
		for part, want := range map[string]int{
			"write file-": maxLines, "access": 100, "another cause": 1, "write later": 1, "skipped=90": 1, "skipped": 1,
		} {
			if got := strings.Count(out.String(), part); got != want {
				t.Errorf("%q is logged %d times, want %d", part, got, want)
			}
		}
	})
}
