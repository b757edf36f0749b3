//go:build unix && !linux

package video

import (
	"os/exec"
	"syscall"
)

// runConfined runs cmd at the lowest priority.
func runConfined(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	// This fails if the child has already ended or a sandbox forbids it, and neither is a reason to refuse a video.
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, cmd.Process.Pid, 19)
	return cmd.Wait()
}
