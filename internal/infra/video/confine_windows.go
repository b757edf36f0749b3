package video

import (
	"os/exec"
	"syscall"
)

// runConfined runs cmd at the lowest priority.
func runConfined(cmd *exec.Cmd) error {
	const idlePriorityClass = 0x40
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: idlePriorityClass}
	return cmd.Run()
}
