//go:build unix && !linux

package video

import (
	"errors"
	"log/slog"
	"os/exec"
	"syscall"
)

// runConfined runs cmd at the lowest priority.
func runConfined(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := syscall.Setpriority(syscall.PRIO_PROCESS, cmd.Process.Pid, 19); err != nil && !errors.Is(err, syscall.ESRCH) {
		slog.Warn("cannot lower the priority of ffmpeg", "error", err)
	}
	return cmd.Wait()
}
