package video

import (
	"errors"
	"log/slog"
	"os/exec"
	"runtime"
	"syscall"
)

// runConfined runs cmd at the lowest priority, and has the kernel kill it if the server dies.
func runConfined(cmd *exec.Cmd) error {
	// The signal is sent when the thread that started the child ends, so that thread must outlast the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	// A priority belongs to one thread; naming the group reaches them all.
	if err := syscall.Setpriority(syscall.PRIO_PGRP, cmd.Process.Pid, 19); err != nil && !errors.Is(err, syscall.ESRCH) {
		slog.Warn("cannot lower the priority of ffmpeg", "error", err)
	}
	return cmd.Wait()
}
