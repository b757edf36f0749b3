package main

import (
	"os"
	"runtime/debug"
)

// memoryLimit keeps garbage from taking the process past 400 MB. The program's file and SQLite's caches come on top.
const memoryLimit = 280 << 20

// setMemoryLimit gives GOMEMLIMIT its default.
func setMemoryLimit() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit)
	}
}
