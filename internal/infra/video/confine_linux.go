package video

import (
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
	// This fails if the child has already ended or a sandbox forbids it, and neither is a reason to refuse a video.
	_ = syscall.Setpriority(syscall.PRIO_PGRP, cmd.Process.Pid, 19)
	return cmd.Wait()
}
